"""`bneditor map`."""

from argparse import ArgumentParser, Namespace

from bneditor.cli import asking, options
from bnengine.analysis import Explanation, most_probable, sheets


def configure(parser: ArgumentParser) -> None:
    asking.configure(parser)
    options.add_targets(parser, "a node to explain; the others are summed out")
    parser.add_argument("-k", "--best", type=int, default=1, metavar="K", help="list the best K")


def run(arguments: Namespace) -> None:
    asked, targets = asking.Asking(arguments), arguments.target or None
    found = most_probable(asked.solver, asked.evidence, targets, count=arguments.best)
    data = _as_json(found[0]) | ({"best": [*map(_as_json, found)]} if arguments.best > 1 else {})
    asked.answer(
        sheets.explanations(asked.network, found), data, asked.solver.warnings(asked.evidence, targets)
    )


def _as_json(found: Explanation) -> dict[str, object]:
    return {
        "assignment": found.assignment,
        "probability": found.probability,
        "log_probability": found.log_probability,
    }
