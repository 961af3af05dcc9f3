"""Arguments that several commands share, and the findings that they spell."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from bnengine import Do, Likelihood, ModelError, Network, Node, RuledOut
from bnengine.inference.solver import DEFAULT_MEMORY
from bnengine.model.evidence import Given


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def _size(text: str) -> float:
    with suppress(ValueError):
        if 0 < (size := float(text)) < math.inf:
            return size
    raise ArgumentTypeError(f"{text!r} is not a number above zero")


def add_file(parser: ArgumentParser, shown_as: str = "FILE") -> None:
    parser.add_argument(
        "file", type=Path, metavar=shown_as, help="a network in any format that bneditor reads"
    )
    parser.add_argument("--encoding", metavar="NAME", help="the file's text encoding, if it is misread")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_outputs(parser: ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("-o", "--out", type=Path, metavar="OUT", help="write a .csv or .xlsx file instead")


def add_memory(parser: ArgumentParser) -> None:
    help = "the budget for exact inference"
    parser.add_argument("--memory", type=_size, default=DEFAULT_MEMORY / 1e9, metavar="GB", help=help)


def add_repeated(parser: ArgumentParser, *flags: str, metavar: str, help: str) -> None:
    parser.add_argument(*flags, action="append", default=[], metavar=metavar, help=f"{help} (repeatable)")


def add_targets(parser: ArgumentParser, help: str = "a node to report") -> None:
    add_repeated(parser, "-t", "--target", metavar="VAR", help=help)


def add_evidence(parser: ArgumentParser) -> None:
    add_repeated(
        parser, "-e", "--evidence", metavar="VAR=STATE", help="observe a state; VAR!=STATE rules it out"
    )
    add_repeated(parser, "--do", metavar="VAR=STATE", help="force a state, cutting the arrows into it")
    add_repeated(parser, "--likelihood", metavar="VAR=W:W", help="one weight per state, as in 0.8:0.2")


def read_evidence(network: Network, arguments: Namespace) -> dict[str, Given]:
    evidence: dict[str, Given] = {}

    def add(node: Node, given: Given) -> None:
        before = evidence.get(node.name, given)
        if isinstance(before, RuledOut) and isinstance(given, RuledOut):
            given = RuledOut(*before.states, *given.states)
        elif before != given:
            raise ModelError(f"{node.name} is given two different findings.")
        evidence[node.name] = given

    for text in arguments.evidence:
        node, state, negated = split_assignment(network, text, may_negate=True)
        add(node, RuledOut(state) if negated else state)
    for text in arguments.do:
        node, state, _ = split_assignment(network, text)
        add(node, Do(state))
    for text in arguments.likelihood:
        node, weights, _ = split_assignment(network, text)
        try:
            likelihood = Likelihood([float(weight) for weight in weights.split(":")])
        except ValueError:
            raise ModelError(f"In {text!r}, write the weights as numbers between colons: 0.8:0.2.") from None
        add(node, likelihood)
    return evidence


def split_assignment(network: Network, text: str, may_negate: bool = False) -> tuple[Node, str, bool]:
    """(node, value, whether the sign was "!="). Names and states may hold "=" too, as in CO2=>=7.5."""
    readings = [(text[:at], text[at + 1 :], False) for at, sign in enumerate(text) if sign == "="]
    if not readings:
        raise ModelError(f"Write {text!r} as VAR=STATE.")
    if may_negate:
        readings += [(name[:-1], value, True) for name, value, _ in readings if name.endswith("!")]
    readings += [(name.strip(), value.strip(), negated) for name, value, negated in readings]
    named = [reading for reading in readings if reading[0] in network] or readings
    whole = [each for each in named if each[0] in network and each[1] in network[each[0]].state_names]
    name, value, negated = (whole or named)[0]
    return network[name], value, negated
