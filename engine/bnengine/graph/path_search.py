"""Finding simple paths between two sets of nodes, of which there can be exponentially many."""

import heapq
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from itertools import count, pairwise

from bnengine.cancel import Cancel
from bnengine.graph.separation import Arrival, Trails
from bnengine.model.node import Arrow

Route = tuple[int, ...]

LISTING_STEPS = 30_000
STEPS_PER_PATH = 100
COLOURING_STEPS = 1_500_000


class PathSearch:
    """Paths start in xs, end in ys and touch neither set in between. Without `prune`, the search is
    not kept to `arrows`, those on some path, which is quicker for a few open paths."""

    def __init__(
        self, trails: Trails, xs: Collection[int], ys: Collection[int], cancel: Cancel, prune: bool = True
    ) -> None:
        self._trails = trails
        self._xs = set(xs)
        self._ys = set(ys)
        self._cancel = cancel
        self._prune = prune
        self._spent = 0

    @cached_property
    def _any_steps(self) -> dict[Arrival, list[Arrival]]:
        steps: dict[Arrival, list[Arrival]] = {}
        for parent, child in sorted(self.arrows):
            for from_parent in (False, True):
                steps.setdefault((parent, from_parent), []).append((child, True))
                steps.setdefault((child, from_parent), []).append((parent, False))
        return steps

    @cached_property
    def _open_steps(self) -> dict[Arrival, list[Arrival]]:
        """From each arrival that an open trail can reach, starting at either set."""
        queue = [(end, False) for end in sorted(self._xs | self._ys)]
        steps: dict[Arrival, list[Arrival]] = {}
        for arrival in queue:
            if arrival not in steps:
                onward = list(self._trails.onward(arrival))
                if self._prune:
                    onward = [step for step in onward if self._arrow(arrival[0], step) in self.arrows]
                steps[arrival] = onward
                queue += onward
        return steps

    def shortest(self, most: int, open_only: bool) -> tuple[list[Route], bool]:
        """Up to `most` paths, shortest first, and whether that is all of them. An A* search over prefixes."""
        steps = self._open_steps if open_only else self._any_steps
        distance = self._distances(steps, self._ys - self._trails.fixed if open_only else self._ys)
        starts = [(x, False) for x in sorted(self._xs) if (x, False) in distance]
        heap: list[tuple[int, int, Route, Arrival]] = [(distance[at], 0, at[:1], at) for at in starts]
        heapq.heapify(heap)
        found: list[Route] = []
        # len(steps) is added so that even the longest shortest path can be finished.
        for _ in range(LISTING_STEPS + STEPS_PER_PATH * most + len(steps)):
            if not heap:
                return found, True
            _, _, route, arrival = heapq.heappop(heap)
            if arrival[0] in self._ys:
                if len(found) == most:
                    break
                found.append(route)
                self._cancel.check()
                continue
            for step in steps[arrival]:
                if step in distance and step[0] not in self._xs and step[0] not in route:
                    heapq.heappush(heap, (len(route) + distance[step], -len(route), (*route, step[0]), step))
        return found, False

    def open_arrows(self, known: Iterable[Arrow]) -> tuple[set[Arrow], set[Arrow]]:
        """(arrows on an open simple path, `known` ones included; arrows undecided at the limit of effort).

        An arrow is open when open trails lead to its two ends from the two sets without meeting. If the
        shortest two meet, one of them must give up the shared node, and both choices are tried.
        """
        confirmed = set(known)
        sides = (self._xs - self._trails.fixed, self._ys - self._trails.fixed)
        unhindered = [self._trail_finder(side, frozenset()) for side in sides]
        pending = sorted(self.arrows)
        # Each round triples the allowance. It gives up the last shared node first (-1), then the first (0),
        # as each of these rules is slow on some graphs.
        tries = ((2 * 3**round_, rule) for round_ in count() for rule in (-1, 0))
        while pending and self._spent < COLOURING_STEPS:  # easy arrows first: their paths settle others
            allowance, rule = next(tries)
            undecided = []
            for arrow in pending:
                if arrow not in confirmed:
                    route = self._route_through(arrow, sides, unhindered, allowance, rule)
                    if route is None:
                        undecided.append(arrow)
                    else:
                        confirmed.update(self._arrows_on(route))
            pending = undecided
        return confirmed, set(pending) - confirmed

    def _route_through(
        self,
        arrow: Arrow,
        sides: tuple[set[int], set[int]],
        unhindered: list[Callable[[Arrival, Arrival], Route]],
        allowance: int,
        rule: int,
    ) -> Route | None:
        """An open path through the arrow; () when there is none; None when the allowance runs out."""
        tail = (arrow[0], False)
        head = (arrow[1], True)
        nothing: frozenset[int] = frozenset()
        choices = [
            (ends, [unhindered[side](ends[side], ends[1 - side]) for side in (0, 1)], (nothing, nothing))
            for ends in ((tail, head), (head, tail))
        ]
        while choices:
            ends, halves, banned = choices.pop()
            if not all(halves):
                continue
            shared = set(halves[0]).intersection(halves[1])
            if not shared:
                return (*halves[0], *reversed(halves[1]))
            if not (allowance := allowance - 1) or self._spent > COLOURING_STEPS:
                return None
            self._cancel.check()
            contested = [node_id for node_id in halves[0] if node_id in shared][rule]
            for side in (0, 1):
                if contested != ends[side][0]:
                    ban = banned[side] | {contested, ends[1 - side][0]}
                    half = self._trail_finder(sides[side], ban)(ends[side], ends[1 - side])
                    bans = (banned[0], ban) if side else (ban, banned[1])
                    choices.append((ends, [halves[0], half] if side else [half, halves[1]], bans))
        return ()

    def _trail_finder(self, start: set[int], banned: frozenset[int]) -> Callable[[Arrival, Arrival], Route]:
        """Gives the shortest open trail from `start` to a node that can go on by a given step, or ().
        A shortest open trail never repeats a node."""
        closed = self._xs | self._ys | banned
        previous: dict[Arrival, Arrival | None] = {(node_id, False): None for node_id in start - banned}
        queue = list(previous)
        for arrival in queue:
            for step in self._open_steps.get(arrival, ()):
                if step not in previous and step[0] not in closed:
                    previous[step] = arrival
                    queue.append(step)
        self._spent += len(queue) + 1

        def trail(end: Arrival, then: Arrival) -> Route:
            routes = []
            for arrival in ((end[0], False), (end[0], True)):
                if arrival in previous and then in self._open_steps[arrival]:
                    route = []
                    at = arrival
                    while (before := previous[at]) is not None:
                        route.append(at[0])
                        at = before
                    routes.append((at[0], *reversed(route)))
            return min(routes, key=len, default=())

        return trail

    def _distances(self, steps: dict[Arrival, list[Arrival]], goals: set[int]) -> dict[Arrival, int]:
        before: dict[Arrival, list[Arrival]] = {}
        for arrival, onward in steps.items():
            if arrival[0] not in self._ys:
                for step in onward:
                    if step[0] not in self._xs:
                        before.setdefault(step, []).append(arrival)
        distance = {(goal, from_parent): 0 for goal in goals for from_parent in (False, True)}
        queue = list(distance)
        for arrival in queue:
            for earlier in before.get(arrival, ()):
                if earlier not in distance:
                    distance[earlier] = distance[arrival] + 1
                    queue.append(earlier)
        return distance

    @cached_property
    def arrows(self) -> set[Arrow]:
        """The arrows on any simple path: those that share a cycle with an added edge from xs to ys."""
        merged = {**dict.fromkeys(self._xs, -1), **dict.fromkeys(self._ys, -2)}
        ends = [(merged.get(a, a), merged.get(b, b)) for a, b in self._trails.network.arrows]
        block = _block_of(-1, -2, ends)
        pairs = zip(self._trails.network.arrows, ends, strict=True)
        return {arrow for arrow, (a, b) in pairs if a != b and a in block and b in block}

    def _arrows_on(self, route: Route) -> list[Arrow]:
        return [(a, b) if (a, b) in self.arrows else (b, a) for a, b in pairwise(route)]

    @staticmethod
    def _arrow(origin: int, step: Arrival) -> Arrow:
        return (origin, step[0]) if step[1] else (step[0], origin)


def _block_of(first: int, second: int, edges: Iterable[Arrow]) -> set[int]:
    """The biconnected component of an added edge (Hopcroft and Tarjan 1973). Importing networkx for it
    would take longer than all the rest of a search."""
    around: dict[int, list[int]] = {second: []}
    for a, b in edges:
        around.setdefault(a, []).append(b)
        around.setdefault(b, []).append(a)
    depth = {first: 0, second: 1}
    low = {second: 0}  # the least depth that a node's subtree has an edge to
    above = {}
    stack = [(second, iter(around[second]))]
    while stack:
        node_id, others = stack[-1]
        for other in others:
            if other not in depth:
                depth[other] = low[other] = len(stack) + 1
                above[other] = node_id
                stack.append((other, iter(around[other])))
                break
            low[node_id] = min(low[node_id], depth[other])
        else:
            stack.pop()
            if stack:
                low[above[node_id]] = min(low[above[node_id]], low[node_id])
    block = {first, second}
    for node_id, parent in above.items():
        if parent in block and low[node_id] < depth[parent]:
            block.add(node_id)
    return block
