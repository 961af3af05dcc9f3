"""The answer to a query."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Self

import numpy as np

from bnengine.errors import unknown_name
from bnengine.model import Network
from bnengine.model.distributions import Floats

# By node name: where its states lie in a flat array, and their names.
Index = dict[str, tuple[slice, tuple[str, ...]]]


def make_index(network: Network, ids: Iterable[int]) -> Index:
    index, start = {}, 0
    for node_id in ids:
        node = network.nodes[node_id]
        index[node.name] = slice(start, start := start + len(node.states)), node.state_names
    return index


class Result(Mapping[str, dict[str, float]]):
    """`result[node][state]` is a posterior. Later queries and edits never change a result."""

    warnings: tuple[str, ...] = ()
    samples: int | None = None
    effective_samples: float | None = None
    errors: Floats | None = None  # standard errors, laid out like `flat`
    _listed: list[float] | None = None

    def __init__(
        self, network: Network, index: Index, flat: Floats, log_evidence: float, method: str
    ) -> None:
        self.network = network
        self.flat = flat
        self.log_evidence = log_evidence
        self.method = method
        self._index = index

    @classmethod
    def from_vectors(
        cls, network: Network, vectors: Mapping[int, Floats], log_evidence: float, method: str
    ) -> Self:
        flat = np.concatenate([np.empty(0), *vectors.values()])
        return cls(network, make_index(network, vectors), flat, log_evidence, method)

    @property
    def exact(self) -> bool:
        return self.errors is None

    def __getitem__(self, name: str) -> dict[str, float]:
        listed = self._listed
        if listed is None:
            listed = self._listed = self.flat.tolist()
        try:
            place, states = self._index[name]
        except KeyError:
            raise unknown_name(f"This result has no posterior of {name!r}", name, self._index) from None
        if len(states) == 2:  # most nodes, and three times quicker
            return {states[0]: listed[place.start], states[1]: listed[place.start + 1]}
        return dict(zip(states, listed[place]))  # noqa: B905 (`strict` costs a third more)

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def __contains__(self, name: object) -> bool:
        return name in self._index

    def __repr__(self) -> str:
        return f"<Result of {self.method}: {len(self)} {'exact' if self.exact else 'approximate'} posteriors>"

    def vector(self, node: int | str) -> Floats:
        """The posterior of a node, given by id or name, in the order of its states."""
        return self.flat[self._place(node)]

    def error(self, node: int | str) -> Floats | None:
        """The standard errors of `vector`, or None when it is exact."""
        return None if self.errors is None else self.errors[self._place(node)]

    def _place(self, node: int | str) -> slice:
        return self._index[node if isinstance(node, str) else self.network.nodes[node].name][0]
