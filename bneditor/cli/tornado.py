"""`bneditor tornado`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from bneditor.cli import asking, options
from bnengine.analysis import Bar, Change, Sensitivity, sheets
from bnengine.analysis.sensitivity import DEFAULT_SPREAD
from bnengine.editing.typed import parse_probability


def configure(parser: ArgumentParser) -> None:
    asking.configure(parser)
    parser.add_argument("-t", "--target", required=True, metavar="VAR=STATE", help="the posterior to study")
    parser.add_argument(
        "--top", type=options.positive, default=20, metavar="N", help="how many numbers to list"
    )
    parser.add_argument(
        "--spread",
        default=str(DEFAULT_SPREAD),
        metavar="S",
        help="each number moves this share of the way to 0 or 1",
    )
    parser.add_argument("--zeros", action="store_true", help="vary numbers that are 0 or 1 too")
    parser.add_argument("--want", metavar="P", help="list the smallest changes that bring the posterior to P")


def run(arguments: Namespace) -> None:
    asked = asking.Asking(arguments)
    node, state, _ = options.split_assignment(asked.network, arguments.target)
    analysis = Sensitivity(asked.solver, node.name, state, asked.evidence, zeros=arguments.zeros)
    found: Sequence[Bar | Change]
    if arguments.want is None:
        found = bars = analysis.tornado(arguments.top, parse_probability(arguments.spread))
        key, sheet = "bars", sheets.tornado(analysis, bars)
    else:
        wanted = parse_probability(arguments.want)
        found = changes = analysis.changes(wanted, arguments.top)
        key, sheet = "changes", sheets.changes(analysis, wanted, changes)
    listed = [
        each._asdict()
        | {
            "parameter": each.parameter.describe(asked.network),
            "node": asked.network.nodes[each.parameter.node].name,
        }
        for each in found
    ]
    data = {"posterior": analysis.posterior, key: listed}
    asked.answer(sheet, data, asked.solver.warnings(asked.evidence, [node.name]))
