"""The backend for models with decisions or utilities."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any

from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.decisions.diagram import Diagram
from bnengine.decisions.forgetting import Forgetting
from bnengine.decisions.optimiser import Optimiser
from bnengine.decisions.program import Allowance
from bnengine.decisions.recall import Recall
from bnengine.decisions.result import DecisionResult
from bnengine.decisions.solution import Solution
from bnengine.errors import BnError, CancelledError, ImpossibleEvidenceError, ModelError, UnsupportedError
from bnengine.inference.plan import Plan
from bnengine.inference.result import Result
from bnengine.model import Network, Node, NodeType
from bnengine.model.evidence import NamedEvidence, by_name, resolve
from bnengine.model.problems import row_problems
from bnengine.solving.backend import Backend, Settings, leading_feature, make_backend
from bnengine.solving.diagrams import BINS, Lowering
from bnengine.solving.following import under_policy
from bnengine.wording import listed

FEWER_BINS = 32, 64  # two, since one can agree by luck
LOCAL_OPTIMUM = (
    "This policy is a local optimum: no change to one decision improves it, "
    "but there are too many policies to try them all."
)


class DecisionBackend:
    """Searches for the best policy; posteriors then come from the plain network that follows that policy."""

    def __init__(self, network: Network, settings: Settings, bins: int = BINS) -> None:
        self._bins = bins
        self._settings = settings
        self._allowance = Allowance(settings.memory, settings.quick)
        self._follower: tuple[Network, Backend] | None = None
        self.update(network)

    def update(self, network: Network) -> None:
        self.network = network
        self._lowering = Lowering(network, self._settings, self._bins)
        self._optimisers: dict[bool, Optimiser] = {}
        self._problems = [(node.id, problem.message) for node in network for problem in row_problems(node)]

    def optimiser(
        self,
        evidence: NamedEvidence | None,
        forgetting: bool | None = None,
        cancel: Cancel = NEVER,
        spread: bool = False,
    ) -> Optimiser:
        """With this evidence entered. It serves until the next call of any method.

        With `spread`, the utilities have their full distributions, and not just the right means.
        """
        diagram, findings = self._lowering.given(resolve(self.network, evidence or {}), spread, cancel)
        forgets = self.network.decider.forgetting if forgetting is None else forgetting
        optimiser = self._optimisers.get(forgets)
        if optimiser is None or optimiser.diagram is not diagram:
            optimiser = self._optimisers[forgets] = (Forgetting if forgets else Recall)(
                diagram, self._allowance
            )
        optimiser.enter(diagram.findings(findings), cancel)
        return optimiser

    def decide(
        self,
        evidence: NamedEvidence | None = None,
        *,
        forgetting: bool | None = None,
        every_option: bool = False,
        valued: Collection[str] = (),
        cancel: Cancel = NEVER,
    ) -> Solution:
        """The options are valued for the first open decision, and for those named in `valued`."""
        optimiser = self.optimiser(evidence, forgetting, cancel)
        solution = solved(optimiser, cancel)
        diagram = optimiser.diagram
        for at, decision in enumerate(solution.choices):
            node = diagram.node(decision)
            if every_option or at == 0 or node.name in valued:
                solution.options[node.name] = _by_option(node, optimiser.option_values(decision, cancel))
        for decision in solution.findings.forced & diagram.observes.keys():
            node = diagram.node(decision)
            if (every_option or node.name in valued) and (values := optimiser.alternatives(decision, cancel)):
                solution.alternatives[node.name] = _by_option(node, values)
        arguments = self.network, self._settings, dict(evidence or {}), solution.forgetting
        if not diagram.exact:
            solution.coarser = partial(_coarser, *arguments, list(solution.options))
        if diagram.means_only:
            solution.with_spread = partial(_with_spread, *arguments)
        solution.warnings = (
            *self.warnings(evidence or {}),
            *([LOCAL_OPTIMUM] if solution.local_optimum else []),
            *self._other_memory(solution, evidence, cancel),
        )
        return solution

    def _other_memory(self, solution: Solution, evidence: NamedEvidence | None, cancel: Cancel) -> list[str]:
        """What the tool that the file came from would say, if that differs."""
        decider = self.network.decider
        if not decider.tool or decider.tool_forgets == solution.forgetting or len(solution.order) < 2:
            return []
        try:
            theirs = solved(self.optimiser(evidence, decider.tool_forgets, cancel), cancel).expected_utility
        except CancelledError:
            raise
        except BnError:
            return []
        if math.isclose(theirs, solution.expected_utility, rel_tol=1e-6, abs_tol=solution.diagram.tie):
            return []
        ways = "remembers all that went before", "knows only what the arrows say"
        return [
            f"Here each decision {ways[solution.forgetting]}, which gives {solution.expected_utility:,.6g}. "
            f"In {decider.tool} it {ways[decider.tool_forgets]}, which gives {theirs:,.6g}."
        ]

    def query(
        self,
        evidence: NamedEvidence | None = None,
        targets: Iterable[str] | None = None,
        *,
        cancel: Cancel = NEVER,
        progress: Callable[[Result], None] | None = None,
        valued: Collection[str] = (),
        **method: Any,
    ) -> Result:
        ids = self.network.ids_or_all(targets)
        solution = self.decide(evidence, every_option=targets is None, valued=valued, cancel=cancel)
        for name in solution.open:
            if (targets is None or name in valued) and solution.best(name) is None:
                solution.policy(name, cancel)  # a card will say what it depends on
        utilities = [node_id for node_id in ids if self.network.nodes[node_id].type is NodeType.UTILITY]
        means = dict(zip(utilities, solution.means(utilities, cancel), strict=True))
        follower, findings = self._following(solution, evidence)

        def lifted(found: Result) -> Result:
            return DecisionResult(found, solution, ids, means)

        names = [self.network.nodes[key].name for key in ids if key not in means]
        early = progress and (lambda found: progress(lifted(found)))
        return lifted(follower.query(findings, names, cancel=cancel, progress=early, **method))

    def _following(self, solution: Solution, evidence: NamedEvidence | None) -> tuple[Backend, NamedEvidence]:
        """The backend of the model in which each decision follows its policy, and the evidence for it."""
        before, follower = self._follower or (None, None)
        network, findings = under_policy(solution, resolve(self.network, evidence or {}), before)
        self._follower = None  # never reuse one that an error left half updated
        if follower is None or before is None or leading_feature(before) is not leading_feature(network):
            follower = make_backend(network, self._settings)
        else:
            follower.update(network)
        self._follower = network, follower
        return follower, by_name(network, findings)

    def joint(
        self, names: Sequence[str], evidence: NamedEvidence | None = None, cancel: Cancel = NEVER
    ) -> Floats:
        if stateless := [name for name in names if not self.network[name].states]:
            raise UnsupportedError(f"A joint posterior needs nodes with states, unlike {listed(stateless)}.")
        follower, findings = self._following(self.decide(evidence, cancel=cancel), evidence)
        return follower.joint(names, findings, cancel)

    def plan(self, cancel: Cancel = NEVER) -> Plan | None:
        return self._following(self.decide(cancel=cancel), {})[0].plan(cancel)

    def improve(self, cancel: Cancel = NEVER) -> None:
        """The policy, and with it the network that is solved, changes from click to click."""

    def warnings(self, evidence: NamedEvidence, targets: Iterable[str] | None = None) -> tuple[str, ...]:
        if not self._problems:
            return ()
        utilities = [node.id for node in self.network.special if node.type is NodeType.UTILITY]
        asked = self.network.ids_or_all(targets)
        relevant = self.network.ancestors([*utilities, *evidence, *asked])
        return tuple(message for node_id, message in self._problems if node_id in relevant)


def solved(optimiser: Optimiser, cancel: Cancel = NEVER, check_order: bool = True) -> Solution:
    """The best policy under the optimiser's present tables, without the values of options."""
    value = optimiser.solve(cancel)
    if optimiser.log_evidence == -math.inf:
        raise ImpossibleEvidenceError
    if value == -math.inf:
        raise ModelError(_why_forbidden(optimiser.diagram, optimiser))
    if check_order and isinstance(optimiser, Recall):
        optimiser.check_order()
    return Solution(optimiser, value, isinstance(optimiser, Forgetting))


def _with_spread(
    network: Network, settings: Settings, evidence: NamedEvidence, forgetting: bool, cancel: Cancel
) -> Solution:
    optimiser = DecisionBackend(network, settings).optimiser(evidence, forgetting, cancel, spread=True)
    return solved(optimiser, cancel, check_order=False)


def _coarser(
    network: Network, settings: Settings, evidence: NamedEvidence, forgetting: bool, valued: Collection[str]
) -> list[Solution]:
    backends = (DecisionBackend(network, settings, bins) for bins in FEWER_BINS)
    return [each.decide(evidence, forgetting=forgetting, valued=valued) for each in backends]


def _by_option(decision: Node, values: Sequence[float]) -> dict[str, float | None]:
    pairs = zip(decision.state_names, values, strict=True)
    return {name: None if value == -math.inf else value for name, value in pairs}


def _why_forbidden(diagram: Diagram, optimiser: Optimiser) -> str:
    chosen = [
        finding.describe(diagram.node(variable)).removeprefix("do(").removesuffix(")")
        for variable, finding in optimiser.findings.by_variable.items()
        if variable in diagram.observes
    ]
    if chosen:
        return f"With {listed(chosen)}, something forbidden cannot be avoided."
    return "Every policy can lead to a forbidden option or outcome."
