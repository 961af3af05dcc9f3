"""Posteriors under the best policy."""

from collections.abc import Mapping, Sequence

from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.decisions.solution import Outcomes, Solution
from bnengine.inference.result import Result, ResultWithNumbers, make_index
from bnengine.model import Node
from bnengine.numeric.posterior import NumericPosterior
from bnengine.numeric.wording import amount


class UtilityPosterior(NumericPosterior):
    """What one utility comes to under the best policy. Only its mean is worked out before it is asked for."""

    def __init__(self, solution: Solution, node: Node, mean: float) -> None:
        self.mean: float = mean
        self.unit = node.unit
        self._solution = solution
        self._id = node.id
        self._outcomes: Outcomes | None = None

    def worked_out(self, cancel: Cancel = NEVER) -> Outcomes:
        """All but the mean rests on this, which can take far longer than the query did."""
        self._outcomes = self._outcomes or self._solution.distribution(self._id, cancel)
        return self._outcomes

    @property
    def sd(self) -> float | None:  # type: ignore[override]
        return self.worked_out().sd

    @property
    def points(self) -> dict[float, float]:
        return self.worked_out().points

    def _quantile(self, probability: float) -> float:
        return self.worked_out().quantile(probability)

    def _spread_above(self, numbers: Floats) -> Floats:
        return 0.0 * numbers

    def __str__(self) -> str:
        return amount(self.mean, self.unit)


class DecisionResult(ResultWithNumbers):
    """A decision's posterior is how often each option is taken. `solution` holds the policy and its value."""

    def __init__(
        self, found: Result, solution: Solution, ids: Sequence[int], means: Mapping[int, float]
    ) -> None:
        """`found` is about the model that follows the policy, and `means` are those of the utilities."""
        model = solution.network
        nodes = [model.nodes[node_id] for node_id in ids]
        super().__init__(model, make_index(model, ids), found.flat, found.log_evidence, found.method)
        self.estimated = found.estimated
        self.evidence_estimated = found.evidence_estimated
        self.samples = found.samples
        self.effective_samples = found.effective_samples
        self.errors = found.errors
        self.bins = found.bins
        self.accuracy = found.accuracy
        self.solution = solution
        self.warnings = tuple(dict.fromkeys([*solution.warnings, *found.warnings]))
        self.numbers = {
            node.name: UtilityPosterior(solution, node, means[node.id])
            if node.id in means
            else found.quantity(node.name)
            for node in nodes
            if not node.states
        }
        if not solution.exact:
            # The policy and the utilities are approximate, but not what no decision leads to.
            touched = {*means, *model.ids_of(solution.open), *model.descendants(model.ids_of(solution.open))}
            self.estimated |= {node.name for node in nodes if node.id in touched}
