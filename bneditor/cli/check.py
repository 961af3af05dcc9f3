"""`bneditor check`. The exit status is 1 when a check fails."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bneditor.cli import asking
from bnengine import ModelError, load
from bnengine.analysis import run_checks, sheets
from bnengine.analysis.checks import mark


def configure(parser: ArgumentParser) -> None:
    asking.configure(parser, evidence=False)
    parser.add_argument(
        "--key", type=Path, metavar="FILE", help="run this file's checks instead, matched by name"
    )


def run(arguments: Namespace) -> int:
    asked = asking.Asking(arguments)
    if arguments.key:
        verdicts = mark(asked.solver, load(arguments.key))
    else:
        verdicts = run_checks(asked.project, solver=asked.solver)
    if not verdicts:  # a script would take silence for a pass
        empty = arguments.key or arguments.file
        raise ModelError(f"{empty} holds no checks. Add some in the window's Checks panel.")
    passed = all(each.passed for each in verdicts)
    listed = [{"passed": each.passed, "expected": each.claim, "found": each.found} for each in verdicts]
    asked.answer(sheets.checks(verdicts), {"passed": passed, "checks": listed}, asked.solver.warnings({}))
    return 0 if passed else 1
