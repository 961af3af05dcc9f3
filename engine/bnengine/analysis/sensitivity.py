"""The sensitivity of one posterior to every parameter, from two propagations however many there are."""

import math
from typing import NamedTuple

import numpy as np

from bnengine.analysis.kernels import slopes
from bnengine.analysis.parameters import Parameter
from bnengine.analysis.sensitivity_target import SensitivityTarget
from bnengine.arrays import Floats, Ints
from bnengine.cancel import NEVER, Cancel
from bnengine.display import Listing
from bnengine.errors import ImpossibleEvidenceError, ModelError
from bnengine.inference.junction_tree import JunctionTree
from bnengine.inference.live_tree import LiveTree
from bnengine.inference.parameter_layout import ParameterLayout
from bnengine.inference.pruned import OverBudgetError
from bnengine.model import Network
from bnengine.model.evidence import NamedEvidence, intervened, resolve
from bnengine.solving.solver import Solver

DEFAULT_SPREAD = 0.25
NOISE = 1e-12  # a derivative this small beside the terms that it is the difference of is rounding
SPARE = 2  # times as many parameters are solved again as are asked for, since a derivative can mislead


class Bar(NamedTuple):
    """The posterior is `at_low` with the parameter at `low`, and `at_high` with it at `high`."""

    parameter: Parameter
    value: float
    derivative: float
    low: float
    high: float
    at_low: float
    at_high: float


class Change(NamedTuple):
    """A new value for one parameter."""

    parameter: Parameter
    old: float
    new: float


class Sensitivity:
    """P(target = state | evidence) as an exact function of each parameter in turn, those of gates included.

    The rest of a parameter's row varies in proportion. Those that are exactly 0 or 1 count as logic and
    stay, unless `zeros` is set, which takes longer.

    For a numeric target, `state` may name a statistic instead: "mean", "> 30", "sd" or "p95". `posterior`
    is then its value. The numbers in formulas are not varied; `unvaried` lists the nodes that have them.
    """

    def __init__(
        self,
        solver: Solver,
        target: str,
        state: str,
        evidence: NamedEvidence | None = None,
        *,
        zeros: bool = False,
        cancel: Cancel = NEVER,
    ) -> None:
        self.network = solver.network
        self._cancel = cancel
        evidence = solver.as_likelihoods(evidence or {}, cancel)
        self.target = self.network.node(target)
        followed = self.followed = SensitivityTarget(solver, self.target, state, evidence, cancel)
        live = _tree_for(followed.solver, followed.node.name, followed.evidence, zeros, cancel)
        live.enter(followed.evidence)
        tree = live.tree
        self._mean, by_yes, by_no = self._gradients(tree, zeros, cancel)
        self.posterior = followed.value(self._mean)
        layout = self._layout = live.derived(ParameterLayout)
        self._cells = layout.values(tree.sources[: len(by_yes)])
        by_yes = layout.gradient(by_yes)
        by_no = layout.gradient(by_no)
        found = np.zeros((3, len(self._cells)))
        blocks = layout.blocks
        # A forced node's parameters play no part, and a table that was derived from another kind has none.
        derived = _derived(self.network, live.network)
        fixed = [*intervened(resolve(self.network, evidence)), *derived]
        if fixed:
            blocks = blocks[~np.isin(layout.owners[:, 0], fixed)]
        own = [self.network.nodes[key] for key in derived if key in self.network.nodes]
        self.unvaried = [node for node in own if node.distribution.parameters or not node.states]
        slopes.slopes.pick(tree.plain, cancel)(blocks, self._cells, by_yes, by_no, zeros, found)
        self._yes, self._no, self._listed = found

    @property
    def needs_solving(self) -> bool:
        """Whether the derivatives give the ends of a bar to first order only."""
        return self.followed.nonlinear

    @property
    def first_order(self) -> bool:
        """Whether the ends of a bar are only estimated, since solving again for each would take too long."""
        return self.needs_solving and self.followed.binned

    def describe(self, parameter: Parameter) -> str:
        return parameter.describe(self.network)

    def changed(self, parameter: Parameter, value: float) -> Network:
        return parameter.set(self.network, value)

    def derivative(self, parameter: Parameter) -> float:
        if (at := self._layout.index(parameter)) is None:
            return 0.0
        slope = self.followed.slope(self._mean)
        return slope * float(self._yes[at] * (1 - self._mean) - self._no[at] * self._mean)

    def tornado(self, count: int = 20, spread: float = DEFAULT_SPREAD) -> Listing[Bar]:
        """The parameters that swing the posterior most, widest first. Each moves both ways by `spread` times
        its distance from 0 or 1, whichever is nearer; a 0 or 1 moves inwards by `spread` hundredths."""
        if not 0 < spread <= 1 or count < 1:
            raise ModelError("The spread must be above 0 and at most 1, and the count at least 1.")
        at, derivative = self._influential()
        values = self._cells[at]
        both = 0 if self.needs_solving else self._yes[at] + self._no[at]
        solving = self.needs_solving and not self.first_order
        reach = np.minimum(values, 1 - values)
        reach[reach == 0] = 0.01
        ends = (values + np.multiply.outer((-spread, spread), reach)).clip(0, 1)
        steps = ends - values
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = 1 + both * steps
            # Where an end makes the evidence impossible, the posterior is constant up to that end.
            moves = np.where(scale > NOISE, derivative * steps / scale, 0)
        chosen = _smallest(-np.abs(moves[1] - moves[0]), SPARE * count if solving else count)
        slope = self.followed.slope(self._mean)
        reached = [
            [self.followed.value(self._mean, move) for move in row] for row in moves[:, chosen].tolist()
        ]
        columns = values[chosen], slope * derivative[chosen], *ends[:, chosen]
        bars = list(map(Bar, self._parameters(at[chosen]), *(each.tolist() for each in columns), *reached))
        if self.needs_solving:
            bars = list(map(self._solved_again, bars)) if solving else bars
            bars = sorted(bars, key=lambda bar: -abs(bar.at_high - bar.at_low))[:count]
        return Listing("tornado", bars, self.network)

    def changes(self, wanted: float, count: int = 10) -> Listing[Change]:
        """Single parameters that bring the posterior to `wanted`, smallest change first; [] if none can."""
        change = self.followed.change_for(self._mean, wanted)
        at = self._influential()[0]
        old = self._cells[at]
        yes = self._yes[at]
        both = yes + self._no[at]
        with np.errstate(divide="ignore", invalid="ignore"):
            steps = change / (yes - (self._mean + change) * both)
            able = (old + steps > -NOISE) & (old + steps < 1 + NOISE) & (1 + both * steps > 1e3 * NOISE)
        chosen = np.flatnonzero(able)[_smallest(np.abs(steps[able]), count)]
        new = (old + steps)[chosen].clip(0, 1)
        changes = map(Change, self._parameters(at[chosen]), old[chosen].tolist(), new.tolist())
        return Listing("changes", changes, self.network)

    def _solved_again(self, bar: Bar) -> Bar:
        edited = [self.changed(bar.parameter, end) for end in (bar.low, bar.high)]
        at_low, at_high = (self.followed.solved_again(each, self._cancel) for each in edited)
        return bar._replace(at_low=at_low, at_high=at_high)

    def _parameters(self, indices: Ints) -> list[Parameter]:
        return [Parameter(*place) for place in self._layout.places(indices)]

    def _influential(self) -> tuple[Ints, Floats]:
        """(the listed parameters that the posterior depends on, their derivatives)."""
        at = np.flatnonzero(self._listed)
        up = self._yes[at] * (1 - self._mean)
        down = self._no[at] * self._mean
        derivative = up - down
        real = np.abs(derivative) > NOISE * (np.abs(up) + np.abs(down) + self._mean * (1 - self._mean))
        return at[real], derivative[real]

    def _gradients(self, tree: JunctionTree, zeros: bool, cancel: Cancel) -> tuple[float, Floats, Floats]:
        """(the weights' mean m; the gradients of m P(e) and of (1 − m) P(e), each over P(e))."""
        variable = tree.factors.variable[self.followed.node.id]
        start = tree.source_offsets[len(tree.sizes) + variable]
        given = tree.sources[start : start + len(self.followed.weights)].copy()
        sides: list[tuple[Floats, float] | None] = []
        try:
            for side in (self.followed.weights, 1 - self.followed.weights):
                tree.set_likelihood(variable, given * side)
                try:
                    sides.append(tree.gradient(cancel))
                except ImpossibleEvidenceError:
                    sides.append(None)
        finally:
            tree.set_likelihood(variable, given)
        yes, no = sides
        if yes and no:
            total = float(np.logaddexp(yes[1], no[1]))
            posterior = math.exp(yes[1] - total)
            for gradient, log_evidence in (yes, no):
                gradient *= math.exp(log_evidence - total)
            return posterior, yes[0], no[0]
        if not (certain := yes or no):
            raise ImpossibleEvidenceError
        other = tree.gradient(cancel)[0] - certain[0] if zeros else np.zeros_like(certain[0])
        other[np.abs(other) < NOISE * certain[0]] = 0
        return (1.0, certain[0], other) if yes else (0.0, other, certain[0])


def _tree_for(solver: Solver, target: str, evidence: NamedEvidence, zeros: bool, cancel: Cancel) -> LiveTree:
    core = solver.discrete()
    if not zeros and (live := core.live_tree(cancel)):
        return live
    network = solver.network
    smaller = Solver(network.ancestral([target, *evidence]), memory=solver.memory, quick=solver.quick)
    if not (live := smaller.live_tree(cancel)):
        raise OverBudgetError(smaller.plan(), solver.memory)
    if zeros:
        live.tree.admit_zeros()
    return live


def _derived(model: Network, solved: Network) -> list[int]:
    """The nodes whose tables in the solved network are not their definitions in the model."""
    if not model.special:
        return []
    own = {node.id: node.distribution for node in model}
    return [node.id for node in solved if node.distribution is not own.get(node.id)]


def _smallest(keys: Floats, count: int) -> Ints:
    chosen = np.argpartition(keys, count)[:count] if count < len(keys) else np.arange(len(keys))
    return chosen[np.lexsort((chosen, keys[chosen]))]
