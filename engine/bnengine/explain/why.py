"""Why a belief changed: what each finding did to it, along which paths, and by what kind of reasoning."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.errors import ImpossibleEvidenceError, MethodError
from bnengine.explain.reasoning import MEANINGS, Reasoning, colliders_on, combined, kinds_along
from bnengine.explain.scope import require_identified, solver_above, table_warnings
from bnengine.explain.subject import Subject
from bnengine.graph.arguments import AnyEvidence, by_id
from bnengine.graph.path_search import PathSearch, Route
from bnengine.graph.paths import nearest_finding_below
from bnengine.graph.separation import Trails
from bnengine.inference.result import Result
from bnengine.inference.solver import DEFAULT_MEMORY
from bnengine.model import Evidence, Feature, Network, Node
from bnengine.model.evidence import by_name, intervened
from bnengine.model.lowering import refuse
from bnengine.solving.parts import firmest_method, without_idle_kinds
from bnengine.wording import counted, listed, margin, percent

MOST_FINDINGS = 500
PATHS_JUDGED = 12  # the shortest open paths of a finding decide its kind of reasoning
NO_CHANGE = 1e-9  # in log odds


@dataclass(frozen=True)
class Contribution:
    """What one finding does. Probabilities are those of the explained state."""

    node: int
    finding: str
    alone: float | None  # None where that is impossible, which takes an intervention among the rest
    left_out: float | None
    reasoning: Reasoning  # NONE if the belief does not rest on this finding
    routes: tuple[Route, ...]  # open given the other findings, from this one to the target
    more_routes: bool
    explains_away: tuple[int, ...]  # the observed effects that it accounts for
    text: str

    @property
    def tag(self) -> str:
        if self.reasoning is not Reasoning.NONE:
            return self.reasoning.value
        return "no effect" if self.routes else "no open path"

    def other_routes(self, shown: int) -> str:
        return f"and {'over ' * self.more_routes}{counted(len(self.routes) - shown, 'more open path')}"


@dataclass(frozen=True, eq=False)
class Change:
    """A node's prior and posterior, and what each finding has to do with the difference."""

    target: Node
    state: int  # the index of the state explained
    prior: Floats
    posterior: Floats
    reasoning: Reasoning
    meaning: str  # of the reasoning, as a sentence
    contributions: tuple[Contribution, ...]  # the largest effect first
    warnings: tuple[str, ...]
    subject: str  # the explained state, in words
    error: float  # how far a probability may be off, where quantities were binned or sampled

    @property
    def headline(self) -> str:
        before = float(self.prior[self.state])
        after = float(self.posterior[self.state])
        if not (shift := _shift(before, after)):
            return f"{self.subject} stays at {percent(after)}"
        return f"{self.subject} {'rose' if shift > 0 else 'fell'} from {percent(before)} to {percent(after)}"


def explain_change(
    network: Network,
    target: int | str,
    evidence: AnyEvidence,
    state: int | str | None = None,
    *,
    memory: float = DEFAULT_MEMORY,
    cancel: Cancel = NEVER,
    progress: Callable[[float], object] = float,
) -> Change:
    """Explains `state`: by default the first of two states, or else the one that gained most.
    For a quantity, it explains the chance of lying above the prior median."""
    evidence = by_id(network, evidence)
    target = network.id_of(target)
    network = without_idle_kinds(network, [target, *evidence])
    refuse(network, "Why", Feature.TIME, Feature.DECISIONS)
    require_identified(network, evidence, target)
    if len(evidence) > MOST_FINDINGS:
        raise MethodError(
            f"Up to {MOST_FINDINGS} findings can be explained, and there are {len(evidence):,}."
        )
    solver = solver_above(network, [target, *evidence], memory)
    method = firmest_method(solver.network)

    @cache
    def answer(ids: frozenset[int]) -> Result:
        given = by_name(network, {key: finding for key, finding in evidence.items() if key in ids})
        return solver.query(given, [network.nodes[target].name], method=method, cancel=cancel)

    def ask(ids: Collection[int]) -> Result:
        return answer(frozenset(ids))

    before = ask([])
    subject = Subject(network.nodes[target], before)
    node = subject.shown
    prior, prior_error = subject.read(before)
    posterior, error = subject.read(ask(evidence))
    if np.abs(posterior - prior).max() <= prior_error + error:
        prior = posterior
    if state is None:
        state = 0 if len(prior) == 2 else int(np.argmax((posterior - prior).round(12)))
    elif isinstance(state, str):
        state = node.state_index(state)
    weigher = _Weigher(solver.network, subject, state, evidence, ask, float(posterior[state]), cancel)
    weigher.error = max(prior_error, error)
    # Together, as few messages then change.
    alone = {key: weigher.belief([key], float(prior[state])) for key in evidence}
    left_out = {}
    for done, key in enumerate(evidence):
        progress(done / len(evidence))
        left_out[key] = weigher.belief(evidence.keys() - {key})
    routes = {key: weigher.routes(key, evidence) for key in evidence}
    carrying = weigher.carrying_routes(left_out, routes)
    contributions = [
        weigher.contribution(key, alone[key], left_out[key], routes[key], carrying.get(key))
        for key in evidence
    ]

    def weight(each: Contribution) -> tuple[bool, bool, float]:
        pairs = (each.left_out, posterior[state]), (each.alone, prior[state])
        size = sum(math.inf if a is None else abs(_shift(a, b)) for a, b in pairs)
        return bool(each.explains_away), each.reasoning is not Reasoning.NONE, size

    contributions.sort(key=weight, reverse=True)
    used = [route for each in carrying.values() for route in each]
    reasoning = _overall(network, contributions, used)
    meaning = MEANINGS[reasoning].format(listed(sorted(kinds_along(network, used))))
    if reasoning is Reasoning.NONE and any(each.routes for each in contributions):
        meaning = "Paths are open, but with these numbers no finding changes it."
    warnings = table_warnings(network, [target, *evidence])
    if weigher.error:
        meaning += f" Each probability is approximate, to within {margin(weigher.error)}."
    return Change(
        node,
        state,
        prior,
        posterior,
        reasoning,
        meaning,
        tuple(contributions),
        warnings,
        subject.describe(state),
        weigher.error,
    )


class _OpenRoutes(NamedTuple):
    trails: Trails
    shortest: list[Route]
    complete: bool


@dataclass
class _Weigher:
    """Asks for the explained belief under parts of the evidence."""

    network: Network
    subject: Subject
    state: int
    evidence: Evidence
    ask: Callable[[Collection[int]], Result]
    posterior: float
    cancel: Cancel
    error: float = 0.0  # the largest so far

    @property
    def target(self) -> Node:
        return self.subject.shown

    def belief(self, ids: Collection[int], beside: float | None = None) -> float | None:
        """A difference from `beside`, by default the posterior, that the errors could explain is none."""
        beside = self.posterior if beside is None else beside
        try:
            beliefs, error = self.subject.read(self.ask(ids))
        except ImpossibleEvidenceError:
            return None
        self.error = max(self.error, error)
        belief = float(beliefs[self.state])
        return beside if abs(belief - beside) < error + self.error else belief

    def routes(self, key: int, among: Collection[int]) -> _OpenRoutes:
        """From one finding to the target, given the others of these findings."""
        trails = Trails.from_findings(self.network, {other: self.evidence[other] for other in among}, [key])
        if key == self.target.id or not trails.joins([key], [self.target.id]):
            return _OpenRoutes(trails, [], True)
        search = PathSearch(trails, [key], [self.target.id], self.cancel, prune=False)
        return _OpenRoutes(trails, *search.shortest(PATHS_JUDGED, open_only=True))

    def carrying_routes(
        self, left_out: Mapping[int, float | None], routes: Mapping[int, _OpenRoutes]
    ) -> dict[int, list[Route]]:
        """The findings that the belief rests on, with the paths that they take.

        Findings that change nothing are set aside one by one, as two of them can stand in for each other.
        """
        idle = [key for key in self.evidence if self._is_posterior(left_out[key]) and key != self.target.id]
        forced = intervened(self.evidence)
        unconnected = {key for key in idle if not routes[key].shortest and key not in forced}
        needed = self.evidence.keys() - unconnected
        for key in reversed(idle):
            if key in needed and self._is_posterior(self.belief(needed - {key})):
                needed.remove(key)
        if len(needed) + len(unconnected) == len(self.evidence):
            return {key: routes[key].shortest for key in needed}
        return {key: self.routes(key, needed).shortest for key in needed}

    def _is_posterior(self, belief: float | None) -> bool:
        return belief is not None and not _shift(belief, self.posterior)

    def contribution(
        self,
        key: int,
        alone: float | None,
        left_out: float | None,
        routes: _OpenRoutes,
        carrying: list[Route] | None,
    ) -> Contribution:
        reasoning = combined(kinds_along(self.network, carrying or ()))
        effects: tuple[int, ...] = ()
        if key == self.target.id:
            reasoning = Reasoning.DIRECT
        elif reasoning is Reasoning.INTERCAUSAL and left_out is not None and routes.shortest:
            effects = self._explained_away(key, routes.trails, routes.shortest[0], left_out)
        finding = self.evidence[key].describe(self.network.nodes[key])
        text = self._sentence(finding, bool(routes.shortest) or key == self.target.id, effects, left_out)
        shown = tuple(routes.shortest)
        return Contribution(
            key, finding, alone, left_out, reasoning, shown, not routes.complete, effects, text
        )

    def _explained_away(self, key: int, trails: Trails, route: Route, left_out: float) -> tuple[int, ...]:
        """The effect moved the belief one way; the finding makes that effect likelier, and moves it back."""
        colliders = colliders_on(self.network, route)
        if len(colliders) != 1:
            return ()
        effects = self.network.descendants(colliders) & trails.informed & (self.evidence.keys() - {key})
        others = self.evidence.keys() - effects - {key}
        try:
            neither = self.ask(others)
            finding = self.ask({*others, key})
            effect = self.ask(others | effects)
        except ImpossibleEvidenceError:
            return ()
        support = self.ask(self.evidence).log_evidence - finding.log_evidence
        support -= effect.log_evidence - neither.log_evidence
        moved = _shift(self.subject.read(neither)[0][self.state], left_out)
        moved_back = _shift(left_out, self.posterior)
        if support <= NO_CHANGE or not moved * moved_back < 0:
            return ()
        nearest = nearest_finding_below(trails, colliders[0])
        return (
            (nearest,) if nearest == colliders[0] else tuple(key for key in self.evidence if key in effects)
        )

    def _sentence(
        self, finding: str, connected: bool, effects: tuple[int, ...], left_out: float | None
    ) -> str:
        target = self.subject.describe(self.state)
        if left_out is None:
            return "Without this intervention, the other findings would be impossible."
        move = f"from {percent(left_out)} to {percent(self.posterior)}"
        if effects:
            known = listed([self.evidence[key].describe(self.network.nodes[key]) for key in effects])
            verb = "is" if len(effects) == 1 else "are"
            return f"Explaining away: {finding} takes {target} {move} once {known} {verb} known."
        rest = "Given the other findings, it" if len(self.evidence) > 1 else "It"
        if shift := _shift(left_out, self.posterior):
            if not connected:
                return f"It cuts off other evidence, which takes {target} {move}."
            if percent(left_out) == percent(self.posterior):
                return f"{rest} {'raises' if shift > 0 else 'lowers'} {target} by too little to show."
            return f"{rest} takes {target} {move}."
        if not connected:
            return f"{rest} has no open path to {self.target.label}, so it changes nothing."
        how = "by more than the error" if self.error else "with these numbers"
        return f"{rest} does not change {target} {how}."


def _overall(network: Network, contributions: list[Contribution], routes: list[Route]) -> Reasoning:
    """An observed collider is part of the intercausal reasoning that it allows, not a second kind."""
    colliders = {key for route in routes for key in colliders_on(network, route)}
    kinds = {each.reasoning for each in contributions if each.node not in colliders} - {Reasoning.NONE}
    if Reasoning.DIRECT in kinds and len(kinds) > 1:
        kinds.remove(Reasoning.DIRECT)
    return combined(kinds or {each.reasoning for each in contributions} - {Reasoning.NONE})


def _shift(before: float, after: float) -> float:
    """In log odds, so that 0.01% to 1% counts for more than 50% to 51%. Rounding error counts as none."""
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.log([before, after]) - np.log1p([-before, -after])
        shift = float(odds[1] - odds[0])
    return 0.0 if math.isclose(before, after, rel_tol=1e-12) or abs(shift) < NO_CHANGE else shift
