"""The answer to a query."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib import import_module
from itertools import count, islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from bnengine.arrays import Floats
from bnengine.display import Displayed
from bnengine.errors import ModelError, unknown_name
from bnengine.model import Network, Node
from bnengine.model.evidence import NamedEvidence, to_finding
from bnengine.numeric.piecewise import Piecewise
from bnengine.numeric.posterior import NumericPosterior
from bnengine.wording import counted, from_log, margin, percent

if TYPE_CHECKING:
    from bnengine.inference.credible import Credible

MOST_PRINTED_NODES = 30
MOST_PRINTED_STATES = 12

# By node name: where its states lie in a flat array, each state with its place, and a dict of those states.
Index = dict[str, tuple[slice, tuple[tuple[str, int], ...], dict[str, float]]]


def make_index(network: Network, ids: Iterable[int]) -> Index:
    index = {}
    blanks: dict[tuple[str, ...], dict[str, float]] = {}
    start = 0
    for node_id in ids:
        node = network.nodes[node_id]
        names = node.state_names
        blank = blanks.get(names) or blanks.setdefault(names, dict.fromkeys(names, 0.0))
        index[node.name] = slice(start, start + len(names)), tuple(zip(names, count(start))), blank
        start += len(names)
    return index


class Unidentified(NamedTuple):
    """Why the cases behind a model's numbers cannot support a posterior under an intervention."""

    reason: str
    bounds: Mapping[str, tuple[float, float]] | None = None  # for each state, where they give any


class Result(Displayed, Mapping[str, dict[str, float]]):
    """`result[node][state]` is a posterior. Later queries and edits never change a result.

    `estimated` names the nodes whose posteriors were sampled or binned; all the others are exact.
    """

    warnings: tuple[str, ...] = ()
    estimated: frozenset[str] = frozenset()
    unidentified: Mapping[str, Unidentified] = {}  # their numbers are not to be trusted
    evidence_estimated = False  # whether `log_evidence` was sampled
    evidence_is_density = False  # a number was observed on a quantity, so it is the log of a density
    credible: "Credible | None" = None  # only if they were asked for
    samples: int | None = None
    effective_samples: float | None = None
    bins: int | None = None  # about how many each quantity had, if they were binned
    accuracy: float | None = None  # of bins: the largest error of a probability, or in sds; None while rough
    errors: Floats | None = None  # standard errors, laid out like `flat`; zero for exact nodes
    evidence: NamedEvidence = {}  # kept only where a number may narrow an interval  # noqa: RUF012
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
        """Whether no posterior was sampled or binned."""
        return not self.estimated

    def __getitem__(self, name: str) -> dict[str, float]:
        listed = self._listed
        if listed is None:
            listed = self._listed = self.flat.tolist()
        try:
            _, places, blank = self._index[name]
        except KeyError:
            raise unknown_name(f"This result has no posterior of {name!r}", name, self._index) from None
        # Reading out is most of a small click, and either way takes under half the time of dict(zip(…)).
        if len(places) == 2:
            (first, at), (second, then) = places
            return {first: listed[at], second: listed[then]}
        posterior = blank.copy()
        for state, at in places:
            posterior[state] = listed[at]
        return posterior

    def __iter__(self) -> Iterator[str]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)

    def __contains__(self, name: object) -> bool:
        return name in self._index

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        """The rows of `to_frame`, so that `pandas.DataFrame(result)` holds more than the names."""
        return import_module("bnengine.notebook.views").result_records(self)

    def __repr__(self) -> str:
        names = list(islice(self, MOST_PRINTED_NODES))
        width = max(map(len, names), default=0)
        quality = (
            "Exact"
            if self.exact
            else f"{len(self.estimated)} of {len(self)} {'binned' if self.bins else 'sampled'}"
        )
        lines = [f"{quality} ({self.method}). {self.evidence_text()}"]
        lines += [f"{name:{width}}  {self._describe(name)}" for name in names]
        if len(names) < len(self):
            lines.append(f"… and {counted(len(self) - len(names), 'more node')}")
        return "\n".join(lines)

    def evidence_text(self) -> str:
        """'P(evidence) = 5.21%'. A density is no probability, so it shows as a log."""
        relation = "≈" if self.evidence_estimated else "="
        if self.evidence_is_density:
            return f"Log density of the evidence {relation} {self.log_evidence:.4g}".replace("-", "−")
        return f"P(evidence) {relation} {from_log(self.log_evidence)}"

    def _describe(self, name: str) -> str:
        if name in self.unidentified:
            return f"not identifiable: {self.unidentified[name].reason}"
        parts = [f"{state} {percent(value)}" for state, value in self[name].items()]
        if name in self.estimated and (errors := self.error(name)) is not None:
            parts = [f"{part} ± {margin(error)}" for part, error in zip(parts, errors, strict=True)]
        if len(parts) > MOST_PRINTED_STATES:
            parts[MOST_PRINTED_STATES:] = ["…"]
        return ", ".join(parts)

    @cached_property
    def quantities(self) -> dict[str, NumericPosterior]:
        """The mean, sd and quantiles of each node that stands for a number, by name."""
        nodes = map(self.network.__getitem__, self._index)
        return {node.name: self._numeric(node) for node in nodes if node.is_numeric}

    def quantity(self, node: int | str) -> NumericPosterior:
        """The distribution of a quantity, or of the number behind a node with intervals or values."""
        wanted = self.network.node(node)
        if wanted.name not in self:
            raise unknown_name(f"This result has no posterior of {wanted.name!r}", wanted.name, self._index)
        if not wanted.is_numeric:
            raise ModelError(f"{wanted.name} has no intervals or values, so it has no mean.")
        return self._numeric(wanted)

    def _numeric(self, node: Node) -> NumericPosterior:
        given = self.evidence.get(node.name)
        known = None if given is None else to_finding(node, given).numbers
        posterior = Piecewise.of_states(self.vector(node.name), node.values, node.intervals, known)
        posterior.unit = node.unit
        if posterior.mean is not None and (errors := self.error(node.name)) is not None:
            middles = node.values or np.convolve(node.intervals, [0.5, 0.5], "valid")
            posterior.error = float(
                np.abs(np.nan_to_num(middles, posinf=0, neginf=0) - posterior.mean) @ errors
            )
        return posterior

    def vector(self, node: int | str) -> Floats:
        """The posterior of a node, given by id or name, in the order of its states."""
        return self.flat[self._place(node)]

    def error(self, node: int | str) -> Floats | None:
        """The standard errors of `vector`, zero for an exact node; None when the whole result is exact."""
        return None if self.errors is None else self.errors[self._place(node)]

    def _place(self, node: int | str) -> slice:
        return self._index[node if isinstance(node, str) else self.network.nodes[node].name][0]


class ResultWithNumbers(Result):
    """A result that also holds the posteriors of nodes without states, such as quantities and utilities."""

    numbers: dict[str, NumericPosterior]  # by name

    def __getitem__(self, name: str) -> Any:
        return self.numbers[name] if name in self.numbers else super().__getitem__(name)

    def _numeric(self, node: Node) -> NumericPosterior:
        return super()._numeric(node) if node.states else self.numbers[node.name]

    def _describe(self, name: str) -> str:
        return str(self.numbers[name]) if name in self.numbers else super()._describe(name)
