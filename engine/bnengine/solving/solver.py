"""The one entry to inference, whatever a model holds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.errors import ModelError
from bnengine.inference.live_tree import LiveTree
from bnengine.inference.plan import Plan
from bnengine.inference.result import Result
from bnengine.inference.solver import DEFAULT_MEMORY, DiscreteSolver
from bnengine.model import Feature, Network
from bnengine.model.evidence import NamedEvidence, is_belief
from bnengine.model.lowering import refuse
from bnengine.model.steps import require_time
from bnengine.solving.backend import Settings, leading_feature, make_backend

if TYPE_CHECKING:
    from bnengine.decisions.solution import Solution
    from bnengine.solving.decisions import DecisionBackend
    from bnengine.solving.temporal import TemporalBackend


class Solver:
    """Plans once and answers many queries. Use it from one thread at a time.

    `memory` is the most, in bytes, that exact inference may allocate. `quick` favours the first answer
    over later ones: the plan search is short, and a small network does not wait for the compiler.
    `slices` runs a dynamic network for that many steps, in place of its own horizon.
    """

    def __init__(
        self,
        network: Network,
        *,
        memory: float = DEFAULT_MEMORY,
        quick: bool = False,
        slices: int | None = None,
    ) -> None:
        if not isinstance(network, Network):
            raise TypeError(
                f"Solver takes a Network, such as project.network, not a {type(network).__name__}."
            )
        if slices is not None:
            require_time(network, "A number of slices")
        self._start(network, Settings(memory, quick, slices))

    def _start(self, network: Network, settings: Settings) -> None:
        self.backend = make_backend(network, settings)
        self.network = network
        self.settings = settings

    def __getstate__(self) -> tuple[Network, Settings]:
        return self.network, self.settings

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._start(*state)

    @property
    def memory(self) -> float:
        return self.settings.memory

    @property
    def quick(self) -> bool:
        return self.settings.quick

    @property
    def drawn(self) -> Network:
        """The network as its author drew it, with the horizon over which it is solved."""
        return self.temporal().network if self.network.timings else self.network.unrolled_from or self.network

    def update(self, network: Network) -> None:
        """Follow an edit. The plan is kept if only numbers or names changed."""
        if leading_feature(network) is leading_feature(self.network):
            self.backend.update(network)
            self.network = network
        else:
            self._start(network, self.settings)

    def query(
        self,
        evidence: NamedEvidence | None = None,
        targets: Iterable[str] | None = None,
        *,
        method: str = "auto",
        samples: int | None = None,
        seed: int = 0,
        order: Sequence[str] = (),
        cancel: Cancel = NEVER,
        progress: Callable[[Result], None] | None = None,
        filtering: bool = False,
    ) -> Result:
        """The posteriors of `targets`, or of every node, given all of `evidence` and nothing else.

        `order` names the nodes that elimination takes first. `progress` is called with early results.
        With `filtering`, a node in time is given only the findings up to its own step.
        """
        if type(evidence) is not dict and evidence is not None:
            check_evidence_type(evidence)
        evidence = evidence and self.as_likelihoods(evidence, cancel)
        query = partial(self.temporal("Filtering").query, filtering=True) if filtering else self.backend.query
        doubtful = bool(evidence) and self.network.causal.in_doubt
        result = query(
            evidence,
            targets,
            method=method,
            samples=samples,
            seed=seed,
            order=order,
            cancel=cancel,
            progress=None if doubtful else progress,  # an early result would lack the marks
        )
        if evidence and doubtful:
            from bnengine.solving.unidentified import mark_unidentified

            mark_unidentified(self.backend, result, evidence, cancel)
        if evidence and self.network.has_intervals:
            result.evidence = dict(evidence)
        return result

    def decide(
        self,
        evidence: NamedEvidence | None = None,
        *,
        forgetting: bool | None = None,
        every_option: bool = False,
        cancel: Cancel = NEVER,
    ) -> "Solution":
        """The best policy and its value. A state of a decision in `evidence` chooses that option.

        `forgetting` overrules the model's setting. The options of the first open decision are valued or,
        with `every_option`, those of all.
        """
        if self.network.timings and Feature.DECISIONS in self.network.features:
            check_evidence_type(evidence or {})
            if solution := self.temporal().decide_by_induction(evidence or {}, forgetting, cancel):
                return solution
        backend, evidence = self.deciding(evidence)
        return backend.decide(evidence, forgetting=forgetting, every_option=every_option, cancel=cancel)

    def deciding(self, evidence: NamedEvidence | None = None) -> "tuple[DecisionBackend, NamedEvidence]":
        """The backend that searches for policies, and the evidence as it names it: a model in time is
        unrolled."""
        check_evidence_type(evidence or {})
        evidence = self.as_likelihoods(evidence or {})
        if Feature.DECISIONS not in self.network.features:
            raise ModelError("The model has no decision and no utility, so there is nothing to decide.")
        if Feature.TIME not in self.network.features:
            return cast("DecisionBackend", self.backend), evidence or {}
        from bnengine.temporal.observations import read_tracks

        temporal = self.temporal()
        unrolled = temporal.unrolled()
        return cast("DecisionBackend", unrolled.backend), unrolled.evidence(
            read_tracks(temporal.network, evidence or {})
        )

    def joint(
        self, names: Sequence[str], evidence: NamedEvidence | None = None, cancel: Cancel = NEVER
    ) -> Floats:
        """The exact joint posterior, with one axis per named node."""
        return self.backend.joint(names, evidence and self.as_likelihoods(evidence, cancel), cancel)

    def as_likelihoods(self, evidence: NamedEvidence, cancel: Cancel = NEVER) -> NamedEvidence:
        """The same evidence, with each `Belief` as the likelihood that has its effect."""
        for given in evidence.values():
            if type(given) is not str and is_belief(given):
                from bnengine.solving import jeffrey

                return jeffrey.as_likelihoods(self.network, self.backend, evidence, cancel)
        return evidence

    def plan(self, cancel: Cancel = NEVER) -> Plan | None:
        """The plan for the whole network, with its cost; None if that is astronomical."""
        return self.backend.plan(cancel)

    def improve(self, cancel: Cancel = NEVER) -> None:
        """Give a `quick` solver the full plan search, for when there is time to spare."""
        self.backend.improve(cancel)

    def warnings(self, evidence: NamedEvidence, targets: Iterable[str] | None = None) -> tuple[str, ...]:
        """The placeholders and unfinished rows that an answer about the targets rests on, and whether it is
        identifiable."""
        if not evidence or not self.network.causal.in_doubt:
            return self.backend.warnings(evidence, targets)
        from bnengine.causal.support import unidentified, unidentified_warnings

        targets = None if targets is None else list(targets)
        doubts = unidentified_warnings(self.network, unidentified(self.network, evidence, targets))
        return (*doubts, *self.backend.warnings(evidence, targets))

    def discrete(self, purpose: str = "This") -> DiscreteSolver:
        """The core's solver, for work on tables and trees. `purpose` names that work in the refusal of a
        model that is more than discrete chance nodes."""
        refuse(self.network, purpose, Feature.TIME, Feature.DECISIONS, Feature.QUANTITIES)
        assert isinstance(self.backend, DiscreteSolver)
        return self.backend

    def temporal(self, purpose: str = "This") -> "TemporalBackend":
        """The backend of a dynamic network. `purpose` names the work in the refusal of any other."""
        require_time(self.network, purpose)
        return cast("TemporalBackend", self.backend)

    def live_tree(self, cancel: Cancel = NEVER) -> LiveTree | None:
        """The junction tree over the whole network, if that fits the memory budget."""
        return self.discrete().live_tree(cancel)


def check_evidence_type(evidence: object) -> None:
    if not isinstance(evidence, Mapping):
        raise TypeError(
            f'Evidence is a mapping such as {{"Smoker": "yes"}}, not a {type(evidence).__name__}.'
        )
