"""Arguments that the commands on case tables share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Container
from pathlib import Path

from bneditor.cli import options
from bneditor.cli.progress import progress_line
from bnengine import ModelError, Network, Project, save
from bnengine.formats import losses
from bnengine.learning import CaseFile, Cases, FitOptions, Matching, match, read_cases


def add_cases(parser: ArgumentParser, matched: bool = True) -> None:
    parser.add_argument(
        "cases", type=Path, metavar="CASES", help="CSV, TSV, spaced text, xlsx or Netica .cas"
    )
    group = parser.add_argument_group("reading the cases, where they are not read rightly as they are")
    group.add_argument("--cases-encoding", metavar="NAME", help="their text encoding")
    group.add_argument("--separator", metavar="S", help="comma, semicolon, tab, space, or a character")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="their decimal mark: . or ,")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    group.add_argument("--header", action="store_true", default=None, help="a row names the columns")
    group.add_argument("--no-header", dest="header", action="store_false", help="no row does")
    group.add_argument("--weight", metavar="COLUMN", help="how many cases each row stands for")
    repeated = [
        ("--missing", "TEXT", "another mark for a missing value"),
        ("--ignore", "COLUMN", "leave it out"),
    ]
    if matched:
        repeated.append(("--column", "COLUMN=VAR", "the node of a column, given by name or number"))
        repeated.append(("--value", "VAR:TEXT=STATE", "the state that a text stands for; none for missing"))
    for flag, metavar, help in repeated:
        group.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{help} (repeatable)")


def add_out(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="OUT", help=help)


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same result"
    )


def add_prior(parser: ArgumentParser) -> None:
    help = "imaginary cases in each row of a table, spread evenly (default %(default)g)"
    parser.add_argument("--prior", type=float, default=FitOptions.prior, metavar="N", help=help)


def add_fitting(parser: ArgumentParser) -> None:
    add_prior(parser)
    help = "imaginary cases in each row that follow its present numbers"
    parser.add_argument("--trust", type=float, default=FitOptions.trust, metavar="N", help=help)
    options.add_repeated(parser, "--fix", metavar="VAR", help="a node that keeps its numbers")
    help = "the most for EM (default %(default)d)"
    parser.add_argument("--iterations", type=int, default=FitOptions.iterations, metavar="N", help=help)
    help = "EM stops at this gain for each case (default %(default)g)"
    parser.add_argument("--tolerance", type=float, default=FitOptions.tolerance, metavar="X", help=help)
    add_seed(parser)


def fit_options(arguments: Namespace, fresh: bool) -> FitOptions:
    given = arguments
    return FitOptions(
        given.prior, given.trust, given.fix, fresh, given.iterations, given.tolerance, given.seed
    )


def open_cases(arguments: Namespace, network: Network | None = None) -> CaseFile:
    return CaseFile(
        arguments.cases,
        network or (),
        encoding=arguments.cases_encoding,
        separator=arguments.separator,
        header=arguments.header,
        sheet=arguments.sheet,
        decimal=arguments.decimal,
    )


def matching(arguments: Namespace, network: Network, file: CaseFile) -> Matching:
    columns: dict[str, str | None] = dict.fromkeys(arguments.ignore)
    columns.update(split(text, "=", "COLUMN=VAR", right=network) for text in arguments.column)
    values: dict[str, dict[str, str | None]] = {}
    for text in arguments.value:
        name, rest = split(text, ":", "VAR:TEXT=STATE", left=network)
        value, state = split(rest, "=", "TEXT=STATE", right=network[name].state_names)
        values.setdefault(name, {})[value] = state or None
    given = {"weight": arguments.weight, "missing": arguments.missing}
    return match(network, file, columns=columns, values=values, **given)


def all_cases(arguments: Namespace, network: Network) -> Cases:
    file = open_cases(arguments, network)
    with progress_line("Reading") as progress:
        return read_cases(network, file, matching(arguments, network, file), progress=progress)


def split(
    text: str, sign: str, form: str, left: Container[str] = (), right: Container[str] = ()
) -> tuple[str, str]:
    """Names may hold the sign too, so a place that leaves known names on its sides is preferred."""
    places = [at for at in range(len(text)) if text.startswith(sign, at)]
    if not places:
        raise ModelError(f"Write {text!r} as {form}.")
    readings = [(text[:at].strip(), text[at + len(sign) :].strip()) for at in places]
    return max(readings, key=lambda sides: (sides[0] in left) + (sides[1] in right))


def save_learned(project: Project, out: Path) -> list[str]:
    """Returns what the format left out."""
    warnings = losses(project, out)
    save(project, out)
    return warnings
