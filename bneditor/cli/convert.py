"""`bneditor convert`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bneditor.cli import options
from bneditor.cli.output import print_json, warn
from bnengine import read, save
from bnengine.formats import losses


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser, "IN")
    parser.add_argument("out", type=Path, metavar="OUT", help="its extension chooses the format")
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    loaded, out = read(arguments.file, encoding=arguments.encoding), arguments.out
    warnings = [*loaded.warnings, *losses(loaded.project, out)]
    save(loaded.project, out)
    if arguments.json:
        print_json({"warnings": warnings})
    else:
        warn(warnings)
