"""The answer to "what should be done?"."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.decisions.diagram import final_utilities
from bnengine.decisions.optimiser import Optimiser
from bnengine.decisions.policy import Policy
from bnengine.decisions.program import Allowance, DiagramTooLargeError, Program
from bnengine.decisions.schedule import Schedule, Scope
from bnengine.decisions.simulation import simulate
from bnengine.decisions.terms import Term
from bnengine.decisions.totals import Adder
from bnengine.display import Displayed
from bnengine.errors import ModelError
from bnengine.model import NodeType
from bnengine.model.network import reachable
from bnengine.numeric.piecewise import Piecewise
from bnengine.numeric.wording import amount


class Solution(Displayed):
    """The best policy under some evidence. Later queries and edits never change it.

    `expected_utility` is its value; with a risk tolerance, a certainty equivalent.
    `options[decision][option]` is the value of taking that option whatever is seen, or None if that may be
    forbidden. `open` names the decisions that are still to be made, in order.
    """

    warnings: tuple[str, ...] = ()
    with_spread: "Callable[[Cancel], Solution] | None" = None  # solves it again, where only means were kept
    coarser: "Callable[[], Sequence[Solution]] | None" = None  # solves it again with fewer bins

    def __init__(self, optimiser: Optimiser, value: float, forgetting: bool) -> None:
        """`optimiser` has just solved the diagram."""
        self.diagram = optimiser.diagram
        self.network = self.diagram.model
        self.findings = optimiser.findings
        self.expected_utility = value
        self.log_evidence = optimiser.log_evidence
        self.forgetting = forgetting
        self.local_optimum = not optimiser.exact
        self.order = tuple(optimiser.order)
        forced = self.findings.forced
        self.choices = {each: optimiser.choices(each) for each in self.order if each not in forced}
        self.options: dict[str, dict[str, float | None]] = {}
        self.alternatives: dict[str, dict[str, float | None]] = {}  # the same, for decisions already made
        self.tables = dict(optimiser.tables)
        self._memory = optimiser.allowance.memory
        self._spread: Solution | None = None

    @property
    def exact(self) -> bool:
        """False for a local optimum, and where quantities were put into bins."""
        return self.diagram.exact and not self.local_optimum

    @cached_property
    def error(self) -> float:
        """How far bins may have moved the expected utility or an option's value: twice what fewer bins do."""
        gaps = [0.0]
        if self.coarser:
            for other in self.coarser():
                gaps.append(abs(other.expected_utility - self.expected_utility))
                for name in other.options.keys() & self.options.keys():
                    pairs = zip(self.options[name].values(), other.options[name].values(), strict=True)
                    gaps += [
                        abs(ours - theirs)
                        for ours, theirs in pairs
                        if ours is not None and theirs is not None
                    ]
        return 2 * max(gaps)

    @property
    def open(self) -> list[str]:
        return [self.diagram.node(decision).name for decision in self.choices]

    @cached_property
    def unit(self) -> str:
        """That of the utilities, if they agree."""
        units = {node.unit for node in final_utilities(self.network)} - {""}
        return units.pop() if len(units) == 1 else ""

    def variable(self, decision: int | str) -> int:
        node = self.network.node(decision)
        if (variable := self.diagram.variable.get(node.id, -1)) not in self.choices:
            made = node.type is NodeType.DECISION
            raise ModelError(f"{node.label} is {'already decided' if made else 'not a decision'}.")
        return variable

    def best(self, decision: int | str) -> str | None:
        """The option to take, or None if that depends on something not yet seen."""
        node = self.diagram.node(self.variable(decision))
        if node.name not in self.options:
            policy = self.policy(decision)
            return None if policy.observed else policy.option()
        enough = self.expected_utility - self.diagram.negligible
        values = self.options[node.name].items()
        return next((option for option, value in values if value is not None and value >= enough), None)

    @cached_property
    def _policies(self) -> dict[int, Policy]:
        return {}

    def policy(self, decision: int | str, cancel: Cancel = NEVER) -> Policy:
        variable = self.variable(decision)
        if variable not in self._policies:
            scope, options = self.choices[variable]
            reach = self.following(scope, cancel=cancel).marginal() if scope else np.ones(())
            # Read in the order of events; and let an observation explain a choice before a decision does.
            axes = sorted(range(len(scope)), key=lambda axis: self.position(scope[axis]))
            observed = [self.diagram.node(scope[axis]) for axis in axes]
            idle = sorted(range(len(axes)), key=lambda at: scope[axes[at]] not in self.diagram.observes)
            node = self.diagram.node(variable)
            self._policies[variable] = Policy.of(
                node, observed, options.transpose(axes), reach.transpose(axes), idle
            )
        return self._policies[variable]

    @property
    def policies(self) -> dict[str, Policy]:
        return {name: self.policy(name) for name in self.open}

    def position(self, variable: int) -> tuple[int, bool, int]:
        """Sorts decisions and observations into the order in which they become known."""
        observes = self.diagram.observes
        at = next(
            (at for at, each in enumerate(self.order) if variable in (each, *observes[each])), len(self.order)
        )
        return at, variable in observes, variable

    def _scopes(self) -> dict[int, Scope]:
        """Those of the diagram's tables, with each open decision reading what its policy does."""
        policies = {decision: (*choices.scope, decision) for decision, choices in self.choices.items()}
        return dict(enumerate(self.diagram.scopes)) | policies

    def following(
        self,
        kept: Scope = (),
        utilities: Collection[int] = (),
        *,
        more: Mapping[int, tuple[Scope, Floats]] | None = None,
        covering: Collection[int] = (),
        risk_tolerance: float | None = None,
        cancel: Cancel = NEVER,
    ) -> Program:
        """A program, already run, in which every decision follows its policy.

        `more` adds or replaces tables by key. The variables in `covering` are included, needed or not.
        """
        diagram = self.diagram
        sizes = diagram.sizes
        scopes = self._scopes() | {key: scope for key, (scope, _) in (more or {}).items()}
        wanted = [
            *kept,
            *covering,
            *self.findings.by_variable,
            *(each for key in utilities for each in scopes[key]),
        ]
        variables = reachable(wanted, scopes.__getitem__)
        tables = self.tables | {
            decision: choices.as_table(sizes[decision])
            for decision, choices in self.choices.items()
            if decision in variables
        }
        tables |= {key: cells for key, (_, cells) in (more or {}).items()}
        probabilities = {variable: scopes[variable] for variable in sorted(variables)}
        terms = {key: scopes[key] for key in utilities}
        schedule = Schedule(sizes, probabilities, terms, [variables - set(kept)], (), kept, cancel)
        program = Program(schedule, tables, Allowance(self._memory, quick=True), risk_tolerance)
        program.run(cancel)
        return program

    def means(self, utilities: Sequence[int], cancel: Cancel = NEVER) -> list[float]:
        """The expected value of each of these utility nodes, given by id."""
        diagram = self.diagram
        more: dict[int, tuple[Scope, Floats]] = {}
        owned = []
        for node_id in utilities:
            owned.append(dict(enumerate(diagram.terms[node_id], len(diagram.scopes) + len(more))))
            more |= {
                key: (diagram.variables(term.parents), 0 * term.finite) for key, term in owned[-1].items()
            }
        program = self.following((), more, more=more, cancel=cancel)
        means = []
        for terms in owned:
            for key, term in terms.items():
                program.set(key, term.finite)
            means.append(program.run(cancel))
            for key in terms:
                program.set(key, more[key][1])
        return means

    def utility_program(self, utility: int, cancel: Cancel = NEVER) -> Program:
        """One that gives the expected value of a utility node under this policy."""
        diagram = self.diagram
        terms = enumerate(diagram.terms[utility], len(diagram.scopes))
        more = {key: (diagram.variables(term.parents), term.finite) for key, term in terms}
        return self.following((), more, more=more, cancel=cancel)

    def runner_up(self, decision: str) -> tuple[str, float] | None:
        """The best option after the best, or after the best policy, and how far it falls short."""
        best = self.best(decision)
        values = self.options.get(decision, {}).items()
        others = {name: value for name, value in values if name != best and value is not None}
        if not others:
            return None
        name = max(others, key=others.__getitem__)
        gap = self.expected_utility - others[name]
        return name, gap if gap > self.diagram.negligible else 0.0

    def distribution(self, utility: int | str | None = None, cancel: Cancel = NEVER) -> "Outcomes":
        """Of one utility, or of the total, under this policy."""
        if self.with_spread:
            self._spread = self._spread or self.with_spread(cancel)
            return self._spread.distribution(utility, cancel)
        diagram = self.diagram
        terms: list[Term] = diagram.total if utility is None else diagram.terms[self.network.id_of(utility)]
        scopes = self._scopes()
        tables = self.tables | {key: each.as_table(diagram.sizes[key]) for key, each in self.choices.items()}
        addends = [(diagram.variables(term.parents), term.finite) for term in terms]
        wanted = [*self.findings.by_variable, *(variable for scope, _ in addends for variable in scope)]
        factors = [(scopes[key], tables[key]) for key in sorted(reachable(wanted, scopes.__getitem__))]
        adder = Adder(diagram.sizes, self._memory, cancel)
        cases = 0
        try:
            values, masses = adder.distribution(factors, addends)
        except DiagramTooLargeError:
            values, masses, cases = simulate(factors, addends, cancel)
        outcomes = Outcomes(values, values, masses)
        outcomes.rounded = adder.rounded or not diagram.exact or cases > 0
        outcomes.simulated = cases
        outcomes.unit = self.unit if utility is None else self.network.node(utility).unit
        return outcomes

    def show(self, value: float | None, unit: str | None = None) -> str:
        """A value in the utility's unit, with enough digits to tell the options apart."""
        if value is None or not math.isfinite(value):
            return "forbidden"
        rounded = 0.0 if abs(value) <= self.diagram.tie else value
        return (
            amount(rounded, self.unit, self._gap)
            if unit in (None, self.unit)
            else amount(rounded, unit or "")
        )

    def show_gap(self, difference: float) -> str:
        return amount(difference, self.unit)

    @cached_property
    def _gap(self) -> float | None:
        """The least difference between options, where three digits would hide it."""
        values = [
            value
            for each in (*self.options.values(), *self.alternatives.values())
            for value in each.values()
            if value is not None
        ]
        gaps = np.diff(np.unique([*values, self.expected_utility]))
        gaps = gaps[gaps > max(self.diagram.negligible, 1e-6 * abs(self.expected_utility))]
        close = len(gaps) and gaps.min() < abs(self.expected_utility) / 100
        return float(10 * gaps.min()) if close else None

    def __repr__(self) -> str:
        lines = [
            f"Expected utility {self.show(self.expected_utility)}{'' if self.exact else ' (approximate)'}"
        ]
        for name, values in self.options.items():
            lines.append(
                f"{name}: " + ", ".join(f"{option} {self.show(value)}" for option, value in values.items())
            )
        return "\n".join(lines)


class Outcomes(Piecewise):
    """The distribution of a utility: its risk profile. It is `rounded` if it had too many values to keep."""

    rounded = False
    simulated = 0  # the effective number of cases, if it was too large to work out
