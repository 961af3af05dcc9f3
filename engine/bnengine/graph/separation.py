"""d-separation (Pearl 1988) under every kind of evidence, in time linear in the arrows."""

from collections.abc import Collection, Container, Iterable, Iterator

from bnengine.model import Evidence, Finding, Network
from bnengine.model.evidence import intervened
from bnengine.model.network import reachable

# A node, and whether the trail came in by an arrow that points at it.
Arrival = tuple[int, bool]


def supposing(network: Network, ids: Iterable[int]) -> dict[int, Finding]:
    """Evidence that observes these nodes, for questions in which the states play no part."""
    return {node_id: Finding.observed(network.nodes[node_id].states[0].id) for node_id in ids}


class Trails:
    """Where information can flow, given the evidence.

    A finding that leaves one state possible blocks chains and forks. Any finding but an intervention
    opens the colliders at and above it. An intervention cuts the arrows into its node.
    """

    def __init__(self, network: Network, evidence: Evidence) -> None:
        self.network = network
        self.evidence = evidence
        self.cut = intervened(evidence)
        self.fixed = {
            node_id
            for node_id, finding in evidence.items()
            if finding.certain_state(network.nodes[node_id]) is not None
        }
        self.informed = reachable(evidence.keys() - self.cut, self.parents) - self.cut

    def parents(self, node_id: int) -> tuple[int, ...]:
        return () if node_id in self.cut else self.network.nodes[node_id].parents

    def onward(self, arrival: Arrival) -> Iterator[Arrival]:
        """The next steps that keep a trail open. A trail starts as if it had come up from a child."""
        node_id, from_parent = arrival
        if node_id not in self.fixed:
            for child in self.network.children[node_id]:
                if child not in self.cut:
                    yield child, True
        if node_id in self.informed if from_parent else node_id not in self.fixed:
            for parent in self.parents(node_id):
                yield parent, False

    def spread(self, start: Iterable[int], avoid: Container[int] = ()) -> dict[Arrival, Arrival | None]:
        """Every arrival of an open trail from `start`, nearest first, with the arrival before it."""
        previous: dict[Arrival, Arrival | None] = {(node_id, False): None for node_id in start}
        queue = list(previous)
        for arrival in queue:
            for step in self.onward(arrival):
                if step not in previous and step[0] not in avoid:
                    previous[step] = arrival
                    queue.append(step)
        return previous

    def connected_to(self, ids: Iterable[int]) -> set[int]:
        """The nodes that may depend on these. A node whose state is certain depends on nothing."""
        return {node_id for node_id, _ in self.spread(ids)} - self.fixed


def d_separated(network: Network, xs: Collection[int], ys: Collection[int], evidence: Evidence) -> bool:
    return Trails(network, evidence).connected_to(xs).isdisjoint(ys)


def independent_of(network: Network, node_id: int, evidence: Evidence) -> set[int]:
    return network.nodes.keys() - Trails(network, evidence).connected_to([node_id]) - {node_id}


def minimal_separator(network: Network, xs: Collection[int], ys: Collection[int]) -> set[int] | None:
    """Nodes whose observation alone d-separates xs from ys, none of them spare (Tian, Paz and Pearl
    1998). An empty set means that nothing need be observed; None, that no set will do."""
    ends = {*xs, *ys}
    ancestors = network.ancestors(ends)
    outside = network.nodes.keys() - ancestors
    separator = ancestors - ends
    if not d_separated(network, xs, ys, supposing(network, separator)):
        return None
    for side in (xs, ys):
        trails = Trails(network, supposing(network, separator))
        trails.informed = ancestors  # which makes trails behave as paths in the moral ancestral graph
        separator &= {node_id for node_id, _ in trails.spread(side, outside)}
    return separator
