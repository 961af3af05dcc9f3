"""`bneditor rank`."""

from argparse import ArgumentParser, Namespace

from bneditor.cli import asking, options
from bnengine import ModelError
from bnengine.analysis import rank_observations, sheets
from bnengine.analysis.ranking import named_costs
from bnengine.editing.typed import read_number


def configure(parser: ArgumentParser) -> None:
    asking.configure(parser)
    parser.add_argument("-t", "--target", required=True, metavar="VAR", help="the node to learn about")
    options.add_repeated(parser, "--cost", metavar="VAR=COST", help="the cost of observing a node")
    parser.add_argument("--top", type=options.positive, metavar="N", help="list only the best N")


def run(arguments: Namespace) -> None:
    asked = asking.Asking(arguments)
    network, costs = asked.network, named_costs(asked.project)
    for text in arguments.cost:
        node, value, _ = options.split_assignment(network, text)
        if (cost := read_number(value)) is None:
            raise ModelError(f"In {text!r}, write the cost as a number above zero.")
        costs[node.name] = cost
    found = rank_observations(asked.solver, arguments.target, asked.evidence, costs=costs)
    states = network[found.target].state_names
    candidates = [
        {
            "node": each.name,
            "bits": each.bits,
            "cost": each.cost,
            "outcomes": {
                state: {"chance": chance, "posterior": dict(zip(states, posterior, strict=True))}
                for state, chance, posterior in zip(
                    network[each.name].state_names, each.chances.tolist(), each.outcomes.tolist(), strict=True
                )
                if chance
            },
        }
        for each in found.candidates[: arguments.top]
    ]
    data = {"target": found.target, "entropy": found.entropy, "candidates": candidates}
    asked.answer(sheets.ranking(network, found, arguments.top), data, asked.solver.warnings(asked.evidence))
