"""Facts about a network's shape."""

import heapq

from bnengine.model import Network


def loop_in(network: Network) -> list[int]:
    """Nodes that form a loop when the arrows' directions are ignored; none in a polytree."""
    came_from: dict[int, int | None] = {}
    for root in network.nodes:
        if root in came_from:
            continue
        came_from[root] = None
        queue = [root]
        for node_id in queue:
            for other in (*network.nodes[node_id].parents, *network.children[node_id]):
                if other not in came_from:
                    came_from[other] = node_id
                    queue.append(other)
                elif other != came_from[node_id]:
                    return _joined(_way_back(came_from, node_id), _way_back(came_from, other))
    return []


def _way_back(came_from: dict[int, int | None], node_id: int) -> list[int]:
    way = [node_id]
    while (before := came_from[way[-1]]) is not None:
        way.append(before)
    return way


def _joined(one: list[int], other: list[int]) -> list[int]:
    shared = len(set(one).intersection(other))
    return [*one[: len(one) - shared + 1], *reversed(other[: len(other) - shared])]


def is_wider_than(network: Network, width: float) -> bool:
    """True only if every junction tree has a clique of more than `width` variables with several states.

    Contracting arrows never raises the treewidth, and that is at least the smallest degree (Gogate and
    Dechter 2004). Parents are not married, so the bound holds with gates in decomposed form too.
    """
    near: dict[int, set[int]] = {node.id: set() for node in network if len(node.states) > 1}
    for parent, child in network.arrows:
        if parent in near and child in near:
            near[parent].add(child)
            near[child].add(parent)
    queue = sorted((len(others), node_id) for node_id, others in near.items())
    while len(near) > width:
        degree, node_id = heapq.heappop(queue)
        if node_id not in near or degree != len(near[node_id]):
            continue
        if degree >= width:
            return True
        others = near.pop(node_id)
        into = min(others, key=lambda other: len(near[other]), default=node_id)
        for other in others:
            near[other].remove(node_id)
            if other != into:
                near[other].add(into)
                near[into].add(other)
        for other in others:
            heapq.heappush(queue, (len(near[other]), other))
    return False
