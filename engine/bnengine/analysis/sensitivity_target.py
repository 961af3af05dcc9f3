"""What a sensitivity analysis follows: the probability of a state, or a statistic of a number.

Each is brought to one form: the posterior mean of weights between 0 and 1 on the states of one node in a
plain network. That is exact for a chance or a mean. An sd or a percentile follows from it to first order,
which finds the parameters that matter; without bins, the network is then solved again for each of those.
"""

import math

import numpy as np

from bnengine.arrays import Floats
from bnengine.cancel import Cancel
from bnengine.errors import ImpossibleEvidenceError, ModelError
from bnengine.model import Feature, Network, Node, make_states
from bnengine.model.evidence import NamedEvidence, by_name, resolve, to_finding
from bnengine.model.lowering import refuse
from bnengine.numeric.piecewise import Piecewise
from bnengine.numeric.ranges import Range
from bnengine.numeric.statistic import Statistic
from bnengine.numeric.wording import amount
from bnengine.solving.solver import Solver
from bnengine.wording import percent

PURPOSE = "The sensitivity of a posterior"
STEP = 1e-5  # for the slope of a quantile function
MOST_CELLS = 1e7  # of the binned tables; each takes some ten numbers of memory


class SensitivityTarget:
    """`weights` lie on the states of `node`, which `solver` solves under `evidence`."""

    def __init__(
        self, solver: Solver, node: Node, state: str, evidence: NamedEvidence, cancel: Cancel
    ) -> None:
        refuse(solver.network, PURPOSE, Feature.TIME, Feature.DECISIONS)
        self.solver = solver
        self.node = node
        self.evidence = evidence
        self.binned = Feature.QUANTITIES in solver.network.features
        self.statistic: Statistic | None = None
        self._unit = node.unit
        self._scale = 1.0
        self._now: float | None = None  # the statistic's value, as a query gives it
        if state in node.state_names or not node.is_numeric:
            index = node.state_index(state)
            self.name = f"P({node.describe_state(index)})"
            self.weights: Floats = np.eye(1, len(node.states), index)[0]
            if self.binned:
                self._now = float(solver.query(evidence, [node.name], cancel=cancel).vector(node.id)[index])
                self._bin(solver.network, cancel)
        else:
            self.statistic = Statistic.parse(state, node.unit)
            self.name = self.statistic.subject(node.label, node.unit)
            self._weigh(self.statistic, cancel)

    @property
    def is_probability(self) -> bool:
        return self.statistic is None or self.statistic.kind == "chance"

    @property
    def nonlinear(self) -> bool:
        return self.statistic is not None and self.statistic.kind in ("sd", "quantile")

    def solved_again(self, edited: Network, cancel: Cancel) -> float:
        """What is followed, in a network with other parameters; its present value if it has none there."""
        original = self.solver.network
        for network in (edited, original):
            self.solver.update(network)
            try:
                result = self.solver.query(
                    self.evidence, [self.node.name], method="junction-tree", cancel=cancel
                )
            except ImpossibleEvidenceError:
                continue
            finally:
                self.solver.update(original)
            if self.statistic is None:
                return float(result.flat @ self.weights)
            if (value := self.statistic.of(result.quantity(self.node.name))) is not None:
                return value
        raise ImpossibleEvidenceError

    def show(self, value: float) -> str:
        return percent(value) if self.is_probability else amount(value, self._unit, self._posterior.sd)

    def value(self, mean: float, change: float = 0.0) -> float:
        """Of what is followed, when the weights' mean moves from `mean` by `change`."""
        now = mean if self._now is None else self._now
        if self.statistic is None or self.statistic.kind == "chance":
            return min(1.0, max(0.0, now + change))
        if self.statistic.kind == "quantile":
            return (
                self._posterior.quantile(min(1 - STEP, max(STEP, self.statistic.level - change)))
                if change
                else now
            )
        if self.statistic.kind == "sd":
            return math.sqrt(max(0.0, now**2 + self._scale * change))
        return now + self._scale * change

    def slope(self, mean: float) -> float:
        """Of `value`, by the weights' mean."""
        if self.nonlinear:
            return (self.value(mean, STEP) - self.value(mean, -STEP)) / (2 * STEP)
        return self._scale

    def change_for(self, mean: float, wanted: float) -> float:
        """The inverse of `value`."""
        now = self.value(mean)
        if self.is_probability and not 0 <= wanted <= 1:
            raise ModelError("The wanted posterior must lie between 0 and 1.")
        if self.nonlinear:
            raise ModelError("Changes are found for a probability or a mean, not for an sd or a percentile.")
        return (wanted - now) / self._scale

    def _weigh(self, statistic: Statistic, cancel: Cancel) -> None:
        node = self.node
        network = self.solver.network
        self._posterior = self.solver.query(self.evidence, [node.name], cancel=cancel).quantity(node.name)
        self._now = statistic.of(self._posterior)
        if self._now is None:
            raise ModelError(f"{self.name} does not exist, or an unbounded interval leaves it unknown.")
        if statistic.kind == "quantile":  # it moves against the chance of lying below where it is now
            statistic = Statistic("chance", numbers=Range(high=self._now))
        if statistic.kind == "chance" and not node.states:
            self.node = _indicator(network, node, statistic.numbers)
            self.weights = np.array([1.0, 0.0])
            self._bin(network.changed([self.node]), cancel)
            return
        given = self.evidence.get(node.name)
        known = to_finding(node, given).numbers if given is not None and node.states else None
        if self.binned:
            self._bin(network, cancel)
        node = self.node
        alone = [
            Piecewise.of_states(row, node.values, node.intervals, known) for row in np.eye(len(node.states))
        ]
        if statistic.kind == "sd":
            centre = self._posterior.mean or 0
            values = [(each.sd or 0) ** 2 + ((each.mean or 0) - centre) ** 2 for each in alone]
        else:  # a state that has no value has no mass either, or there would be no value now
            values = [statistic.of(each) or 0 for each in alone]
        self.weights = np.array(values, float)
        if statistic.kind != "chance":
            self._scale = float(np.ptp(self.weights)) or 1.0
            self.weights = (self.weights - self.weights.min()) / self._scale

    def _bin(self, network: Network, cancel: Cancel) -> None:
        from bnengine.solving.quantities.bins.binned import binned

        memory = self.solver.memory
        plain = binned(
            network, resolve(network, self.evidence), most_cells=MOST_CELLS, memory=memory, cancel=cancel
        )
        self.solver = Solver(plain.network, memory=memory, quick=True)
        self.evidence = by_name(plain.network, plain.evidence)
        self.node = plain.network.nodes[self.node.id]


def _indicator(network: Network, node: Node, numbers: Range) -> Node:
    """A child that says whether a quantity lies among the numbers, so that the bins end where they do."""
    from bnengine.formulas.printing import quote_name
    from bnengine.model.definitions.formula import Formula

    ends = (
        (">" if numbers.open_low else ">=", numbers.low),
        ("<" if numbers.open_high else "<=", numbers.high),
    )
    tests = [f"{quote_name(node.name)} {sign} {float(end)!r}" for sign, end in ends if math.isfinite(end)]
    formula = Formula(f'if({" and ".join(tests)}, "inside", "outside")')
    name = f"{max(network.ids, key=len)} in range"  # longer than any name, and so free
    return Node(network.next_id, name, make_states(["inside", "outside"]), (node.id,), formula)
