"""The paths between two sets of nodes, each open or blocked, with the node and the rule responsible."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from bnengine.cancel import NEVER, Cancel
from bnengine.errors import ModelError
from bnengine.graph.path_search import Arrow, PathSearch, Route
from bnengine.graph.separation import Trails
from bnengine.model import Evidence, Network
from bnengine.wording import counted, listed

OPEN_PATHS_SHOWN = 5  # at least, if there are that many, however long they are


@dataclass(frozen=True)
class Mark:
    opens: bool
    text: str  # a few words, for a label on the node
    reason: str  # a sentence


@dataclass(frozen=True)
class Path:
    nodes: Route
    open: bool
    reason: str
    marks: Mapping[int, Mark]  # the nodes that block a blocked path, or the colliders of an open one


@dataclass(frozen=True)
class PathReport:
    separated: bool  # always exact
    paths: tuple[Path, ...]
    truncated: bool
    open_arrows: frozenset[Arrow]
    blocked_arrows: frozenset[Arrow]  # on some path, but on no open one
    undecided_arrows: frozenset[Arrow]  # only in very tangled graphs
    verdict: str
    detail: str


def explain_paths(
    network: Network,
    xs: Collection[int],
    ys: Collection[int],
    evidence: Evidence,
    *,
    limit: int = 50,
    colour: bool = True,
    cancel: Cancel = NEVER,
) -> PathReport:
    """Lists up to `limit` paths. Without `colour`, arrows are left undecided, which saves time."""
    if not xs or not ys or not set(xs).isdisjoint(ys):
        raise ModelError("Paths need two different nodes, or two sets with no node in common.")
    trails = Trails(network, evidence)
    separated = not trails.joins(xs, ys)
    # An observed member of a set is no end of an open path, but it can be a collider on one.
    search = PathSearch(trails, set(xs) - trails.fixed or xs, set(ys) - trails.fixed or ys, cancel)
    routes, complete = search.shortest(limit, open_only=False)
    if not complete and not separated:
        wanted, _ = search.shortest(min(limit, OPEN_PATHS_SHOWN), open_only=True)
        others = [route for route in routes if route not in wanted]
        routes = sorted([*wanted, *others[: limit - len(wanted)]], key=len)
    paths = tuple(describe_path(trails, route) for route in routes)
    open_routes = [path.nodes for path in paths if path.open]
    opened: set[Arrow] = set()
    undecided = set() if separated else search.arrows
    if colour and not separated:
        opened, undecided = search.open_arrows(open_routes)
    both = f"{_labels(network, xs, braces=True)} and {_labels(network, ys, braces=True)}"
    return PathReport(
        separated,
        paths,
        not complete,
        frozenset(opened),
        frozenset(search.arrows - opened - undecided),
        frozenset(undecided),
        f"{both} are {'d-separated' if separated else 'd-connected'}",
        _detail(network, evidence, paths, complete, separated),
    )


def route_text(network: Network, nodes: Route) -> str:
    steps = (
        f" {'→' if a in network.nodes[b].parents else '←'} {network.nodes[b].label}"
        for a, b in pairwise(nodes)
    )
    return network.nodes[nodes[0]].label + "".join(steps)


def describe_path(trails: Trails, route: Route) -> Path:
    marks = {node_id: mark for at, node_id in enumerate(route) if (mark := _mark(trails, route, at))}
    blocks = {node_id: mark for node_id, mark in marks.items() if not mark.opens}
    shown = blocks or marks
    reasons = [mark.reason for mark in shown.values()]
    if len(reasons) > 3:
        reasons[2:] = [f"{len(reasons) - 2} more nodes {'block' if blocks else 'open'} it too."]
    plain = (
        "A direct arrow is always open."
        if len(route) == 2
        else "No node on the way is observed or a collider."
    )
    return Path(route, not blocks, " ".join(reasons) or plain, shown)


def _mark(trails: Trails, route: Route, at: int) -> Mark | None:
    node = trails.network.nodes[route[at]]
    arrows_in = sum(other in node.parents for other in route[max(0, at - 1) : at + 2])
    if node.id in trails.cut and arrows_in:
        return Mark(False, "blocks: arrow cut", f"The intervention on {node.label} cuts the arrow into it.")
    known = "fixed" if node.id in trails.cut else "observed"
    if at in (0, len(route) - 1):
        if node.id not in trails.fixed:
            return None
        return Mark(False, f"blocks: {known} end", f"{node.label} is {known}, so nothing can change it.")
    if arrows_in < 2:
        if node.id not in trails.fixed:
            return None
        rule = f"{known} {'chain' if arrows_in else 'fork'}"
        return Mark(False, f"blocks: {rule}", f"{node.label} is {'a' if known == 'fixed' else 'an'} {rule}.")
    if node.id not in trails.informed:
        return Mark(False, "blocks: unobserved collider", f"{node.label} is an unobserved collider.")
    effect = "so one cause can explain the other away"
    if node.id in trails.fixed:
        return Mark(True, "opens: observed collider", f"{node.label} is an observed collider, {effect}.")
    if node.id in trails.evidence:
        return Mark(
            True, "opens: collider with evidence", f"{node.label} is a collider with evidence, {effect}."
        )
    witness = trails.network.nodes[nearest_finding_below(trails, node.id)].label
    reason = f"{node.label} is a collider, opened by evidence on its descendant {witness}."
    return Mark(True, f"opens: collider, by {witness}", reason)


def nearest_finding_below(trails: Trails, collider: int) -> int:
    queue, seen = deque([collider]), {collider}
    while (node_id := queue.popleft()) not in trails.evidence:
        below = [c for c in trails.network.children[node_id] if c in trails.informed and c not in seen]
        seen.update(below)
        queue.extend(below)
    return node_id


def _labels(network: Network, ids: Iterable[int], braces: bool = False) -> str:
    labels = [network.nodes[node_id].label for node_id in ids]
    return f"{{{listed(labels)}}}" if braces and len(labels) > 1 else listed(labels)


def _detail(
    network: Network, evidence: Evidence, paths: tuple[Path, ...], complete: bool, separated: bool
) -> str:
    given = f"given {_labels(network, evidence)}" if evidence else "with no evidence"
    opened = sum(path.open for path in paths)
    if separated:
        count = "every path is blocked" if paths or not complete else "no path joins them"
        return f"{given}: {count}, so they are independent."
    if complete and len(paths) == 1:
        return f"{given}: the only path is open, so they may depend on each other."
    count = f"{opened} of {counted(len(paths), 'path')}{'' if complete else ' listed'}"
    return f"{given}: {count} {'is' if opened == 1 else 'are'} open, so they may depend on each other."
