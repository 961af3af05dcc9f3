"""Solving a decision again and again, each time with one of its numbers changed."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np

from bnengine.analysis.decisions.dials import Dial, constant_dials, dials_of, shared_dials
from bnengine.arrays import Bools, Floats
from bnengine.cancel import Cancel
from bnengine.decisions.diagram import final_utilities
from bnengine.decisions.optimiser import Optimiser
from bnengine.decisions.terms import Terms
from bnengine.errors import BnError, CancelledError
from bnengine.model import Feature, Gate, Network, Node, NodeType
from bnengine.model.evidence import NamedEvidence
from bnengine.model.lowering import lower_node
from bnengine.model.unrolling import definition_origin, origin
from bnengine.solving.decisions import DecisionBackend, solved
from bnengine.solving.solver import Solver

MOST_WATCHED = 12  # open decisions
# Work is counted in cells read. These are what the steps that run in Python cost, in that unit.
SOLVE = 60_000
SCHEDULE = 60_000  # for each table of the diagram
BINNING = 60_000_000


class Reading(NamedTuple):
    """At one value of a dial. The utility is NaN where the model has no meaning.

    `weighted` is the utility times the probability of the evidence, relative to that at present. `changed`
    counts the open decisions before the first that acts otherwise, and is infinite if none does.
    """

    utility: float
    weighted: float
    changed: float


class Study:
    """`watched` names the open decisions whose changes are noticed, and `work` counts the cells read."""

    def __init__(
        self, solver: Solver, evidence: NamedEvidence | None, forgetting: bool | None, cancel: Cancel
    ) -> None:
        backend, self._evidence = solver.deciding(evidence)
        self._settings = solver.settings
        self._forgetting = forgetting
        self._cancel = cancel
        self.optimiser = backend.optimiser(self._evidence, forgetting, cancel)
        self.solution = solved(self.optimiser, cancel)
        self.model = backend.network
        self._drawn = solver.drawn
        self.watched = self.solution.open[:MOST_WATCHED]
        self.work = 0.0
        self._schedule = SCHEDULE * len(self.solution.diagram.scopes)
        self._arises = cache(self._situations)
        self._advice: dict[tuple[bytes, ...], str] = {}

    def dials(self) -> Iterator[Dial]:
        """Those nearest the utilities come first."""
        model = self.model
        level = [node.id for node in final_utilities(model)] + model.ids_of(list(self._evidence))
        seen = set(level)
        alike: dict[tuple[int, int], list[Node]] = {}
        for node in model:
            alike.setdefault(definition_origin(self._drawn, node.id), []).append(node)
        yield from constant_dials(model)
        while level:
            for node_id in level:
                copies = alike.pop(definition_origin(self._drawn, node_id), [])
                if len(copies) > 1:
                    yield from shared_dials(self._drawn, model, copies)
                elif copies and origin(self._drawn, node_id)[0] in self._drawn.nodes:  # and so is no discount
                    yield from dials_of(model, copies[0])
            level = sorted({parent for key in level for parent in model.nodes[key].parents} - seen)
            seen.update(level)

    def owner(self, dial: Dial) -> str | None:
        return self._drawn.nodes[origin(self._drawn, dial.nodes[0])[0]].name if dial.nodes else None

    def scale(self, dial: Dial) -> float:
        if dial.kind != "utility":
            return abs(dial.value) or 1.0
        terms = self.solution.diagram.terms[dial.nodes[0]]
        return max(float(np.abs(term.finite).max()) for term in (*terms, *self.solution.diagram.total)) or 1.0

    @contextmanager
    def turned(self, dial: Dial, line: dict[int, Floats] | None, value: float) -> Iterator[Optimiser]:
        """An optimiser for the model with this value. Without a `line`, that takes a new diagram."""
        self.work += SOLVE + self.optimiser.work
        if line is None:
            self.work += 2 * self._schedule + BINNING * (not self.solution.diagram.exact)
            backend = DecisionBackend(dial.turned(value), self._settings)
            yield backend.optimiser(self._evidence, self._forgetting, self._cancel)
            return
        tables = self.solution.tables
        with self.optimiser.supposing(
            {key: tables[key] + (value - dial.value) * slope for key, slope in line.items()}
        ):
            yield self.optimiser

    def read(self, dial: Dial, line: dict[int, Floats] | None, value: float) -> Reading:
        try:
            with self.turned(dial, line, value) as optimiser:
                utility = optimiser.solve(self._cancel)
                weight = math.exp(min(optimiser.log_evidence - self.solution.log_evidence, 700))
                return Reading(utility, utility * weight, self._first_change(optimiser))
        except CancelledError:
            raise
        except BnError:
            return Reading(math.nan, math.nan, math.inf)

    def advice(self, dial: Dial, line: dict[int, Floats] | None, value: float, place: int) -> str:
        """The policy of the watched decision at this place, in a phrase."""
        with self.turned(dial, line, value) as optimiser:
            solution = solved(optimiser, self._cancel, check_order=False)
        key = tuple(each.options.tobytes() for each in list(solution.choices.values())[: place + 1])
        if line is None or key not in self._advice:
            self.work += self._schedule
            phrase = solution.policy(self.watched[place], self._cancel).summary()
            return phrase if line is None else self._advice.setdefault(key, phrase)
        return self._advice[key]

    def _first_change(self, optimiser: Optimiser) -> float:
        present = self.solution
        other = None if optimiser is self.optimiser else solved(optimiser, self._cancel, check_order=False)
        for place, (name, (decision, before)) in enumerate(
            zip(self.watched, present.choices.items(), strict=False)
        ):
            if other and not (present.exact and other.diagram.scopes == present.diagram.scopes):
                # Bins move with the numbers, so over them only the options that are used can be compared.
                self.work += self._schedule
                used = [set(each.policy(name, self._cancel).options.tolist()) for each in (present, other)]
                if used[0] != used[1]:
                    return place
                continue
            now = optimiser.choices(decision)
            if now.scope != before.scope:  # the decisions come in another order
                return place
            differs = now.options != before.options
            if differs.any() and differs[self._arises(decision)].any():
                return place
        return math.inf

    def _situations(self, decision: int) -> Bools:
        """Those that can arise under the present policy."""
        self.work += self._schedule
        return self.solution.following(self.solution.choices[decision].scope).marginal() > 0

    def line(self, dial: Dial) -> dict[int, Floats] | None:
        """How the diagram's tables change with the dial, where that is a straight line."""
        if not dial.nodes:
            return None
        node = self.model.nodes[dial.nodes[0]]
        step = (1 - dial.value) / 2 if dial.kind == "probability" else self.scale(dial)
        if node.type is NodeType.UTILITY:
            after = self._term_tables(dial.turned(dial.value + step), node.id)
        elif self._stands_alone(node):
            turned = dial.turned(dial.value + step)
            after = {
                key: cells for each in dial.nodes for key, cells in self._chance_tables(turned, each).items()
            }
        else:
            after = None
        if after is None:
            return None
        before = self.solution.tables
        finite = {key: np.where(np.isinf(before[key]), 0.0, before[key]) for key in after}
        return {
            key: (cells - finite[key]) / step for key, cells in after.items() if (cells != finite[key]).any()
        }

    def _stands_alone(self, node: Node) -> bool:
        """Whether the diagram holds this node's own numbers, and not bins that are made from them."""
        solved_as = self.solution.diagram.network.nodes[node.id]
        if solved_as.distribution is node.distribution:
            return True
        return solved_as.parents == node.parents and node.distribution.needs is Feature.LOWERING

    def _term_tables(self, turned: Network, utility: int) -> dict[int, Floats] | None:
        diagram = self.solution.diagram
        nodes = dict(diagram.network.nodes)
        if diagram.has_values or not nodes.keys().isdisjoint([utility, *turned.descendants([utility])]):
            return None  # the utility's values may have become states
        terms = Terms(turned, nodes)
        total = [term.finite for node in final_utilities(turned) for term in terms.of(node)]
        return dict(zip(diagram.term_keys, total, strict=True))

    def _chance_tables(self, turned: Network, node_id: int) -> dict[int, Floats]:
        diagram = self.solution.diagram
        node = lower_node(turned, turned.nodes[node_id])
        last = diagram.variable[node_id]
        if isinstance(node.distribution, Gate):
            links = [table for _, table in diagram.factors.gate_links(node, node.distribution)]
        else:
            links = [node.distribution.probabilities]
        tables = dict(enumerate(links, last + 1 - len(links)))
        if last in self.solution.findings.forced:
            return {}
        if finding := self.solution.findings.by_variable.get(last):
            tables[last] = tables[last] * finding.vector(node)
        return tables
