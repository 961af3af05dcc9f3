"""Facts about a network's shape."""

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
