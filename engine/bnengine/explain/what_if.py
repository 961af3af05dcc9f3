"""What other evidence would do to the paths between two sets of nodes."""

from collections.abc import Collection
from dataclasses import dataclass

from bnengine.cancel import NEVER, Cancel
from bnengine.graph.path_search import Arrow
from bnengine.graph.paths import PathReport, describe_path, explain_paths
from bnengine.graph.separation import Trails, d_separated, minimal_separator, supposing
from bnengine.model import Evidence, Network
from bnengine.wording import counted, listed

MOST_TRIED = 24  # nodes; each costs a pass over the graph


def toggled(network: Network, evidence: Evidence, ids: Collection[int]) -> Evidence:
    """The evidence without its findings on these nodes, and with the others of them observed."""
    kept = {key: finding for key, finding in evidence.items() if key not in ids}
    return kept | supposing(network, [key for key in ids if key not in evidence])


@dataclass(frozen=True)
class Preview:
    opened: frozenset[Arrow]
    closed: frozenset[Arrow]
    separated: bool
    text: str  # a few words, for a label on the node


def preview(
    network: Network,
    xs: Collection[int],
    ys: Collection[int],
    evidence: Evidence,
    now: PathReport,
    node_id: int,
    cancel: Cancel = NEVER,
) -> Preview:
    """What observing one more node would open and close. Only listed paths are counted."""
    more = {**evidence, **supposing(network, [node_id])}
    then, trails = explain_paths(network, xs, ys, more, cancel=cancel), Trails(network, more)
    was = Trails(network, evidence)
    routes = {path.nodes for path in (*now.paths, *then.paths)}
    changes = [describe_path(trails, route).open - describe_path(was, route).open for route in routes]
    opened, closed = then.open_arrows & now.blocked_arrows, now.open_arrows & then.blocked_arrows
    at_least = "at least " if now.truncated else ""
    effects = [
        f"{verb} {at_least}{counted(max(1, changes.count(change)), 'path')}"
        for verb, change, arrows in (("opens", 1, opened), ("blocks", -1, closed))
        if arrows or change in changes
    ]
    if then.separated and not now.separated:
        effects = ["d-separates them"]
    nothing = "no arrow changes" if now.truncated else "no change"
    return Preview(opened, closed, then.separated, f"if observed: {', '.join(effects) or nothing}")


def turning_point(
    network: Network, xs: Collection[int], ys: Collection[int], evidence: Evidence, now: PathReport
) -> tuple[int, str] | None:
    """A node whose observation or retraction would turn the verdict, and a sentence that says so."""
    telling = [path for path in now.paths if path.open != now.separated]
    near = [key for path in telling for key in (*path.marks, *path.nodes[1:-1])]
    ends = {*xs, *ys}
    found = [key for key in dict.fromkeys([*near, *evidence]) if key in evidence]
    others = [key for key in dict.fromkeys(near) if key not in evidence and key not in ends]
    for key in (*found[:MOST_TRIED], *others[:MOST_TRIED]):
        if d_separated(network, xs, ys, toggled(network, evidence, [key])) != now.separated:
            outcome = "may depend on each other" if now.separated else "become independent"
            verb = "Retract" if key in evidence else "Observe"
            return key, f"{verb} {network.nodes[key].label} and they {outcome}."
    return None


def separator_advice(
    network: Network, xs: Collection[int], ys: Collection[int]
) -> tuple[set[int] | None, str]:
    separator = minimal_separator(network, xs, ys)
    if separator is None:
        return None, "No set separates them."
    if not separator:
        return separator, "The empty set separates them: nothing need be observed."
    labels = [node.label for node in network if node.id in separator]
    return separator, f"A minimal separating set is {{{listed(labels, 12)}}}."
