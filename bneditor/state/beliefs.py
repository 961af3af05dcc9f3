"""Posteriors that follow the document, computed in the background."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import QObject, QTimer, Signal

from bneditor.runtime.worker import Job, JobRunner
from bneditor.state.document import Document
from bneditor.state.memory import MemoryBudget
from bneditor.state.notation import notation_choice
from bnengine.arrays import Floats
from bnengine.errors import BnError, ModelError
from bnengine.model import Finding, Network, Node, Project
from bnengine.model.evidence import Kind, by_name
from bnengine.model.steps import in_time

if TYPE_CHECKING:
    from bnengine.decisions.solution import Solution
    from bnengine.inference.result import Result, Unidentified
    from bnengine.temporal.course import Course
    from bnengine.temporal.result import TimeResult

STALE_AFTER_MS = 100  # a quicker answer would only flicker
IMPROVE_AFTER_MS = 700
# Updating the solver of a large network holds the GIL, so the worker waits until the edit is painted.
LARGE = 200  # nodes
HEAD_START = 0.3  # seconds


@dataclass(frozen=True, eq=False)
class Outcome:
    """What inference said about one project: a result, or the error in its place. With a broken formula
    it holds both, and the result lacks the nodes that the formula touches."""

    project: Project
    result: "Result | None" = None
    error: BnError | None = None
    refining: bool = False  # the result is an early, rough one, and a better one is on its way
    step: int = 0  # at which the nodes in time are read

    def __post_init__(self) -> None:
        if self.result is not None and self.project.network.timings:
            step = min(self.step, self.project.network.horizon.steps - 1)
            object.__setattr__(self, "result", cast("TimeResult", self.result).at(step))

    @property
    def solution(self) -> "Solution | None":
        """None unless the model has decisions or utilities, and was solved."""
        return getattr(self.result, "solution", None)

    def course(self, node: Node) -> "Course | None":
        """The node's posteriors at every step, in a dynamic network."""
        known = self.project.network.timings and self.name_of(node)
        return cast("TimeResult", self.result).course(node.id) if known else None

    def name_of(self, node: Node) -> str | None:
        """The node's name in the result. None unless the result knows it with its present type and states."""
        known = self.project.network.nodes.get(node.id)
        if self.result is None or known is None or known.name not in self.result:
            return None
        if known.name in self.result.unidentified:
            return None
        if known.state_ids != node.state_ids or known.type is not node.type:
            return None
        return known.name

    def unidentified(self, node: Node) -> "Unidentified | None":
        """Why an intervention leaves the node without a posterior, if it does."""
        known = self.project.network.nodes.get(node.id)
        return None if self.result is None or known is None else self.result.unidentified.get(known.name)

    def answer(self, node: Node) -> Any:
        """`result[name]`, of whatever type the solver's backend gives for such a node; or None."""
        name = self.name_of(node)
        return None if self.result is None or name is None else self.result[name]

    def vector(self, node: Node) -> Floats | None:
        """The posterior of a node with states."""
        name = self.name_of(node) if node.states else None
        return None if self.result is None or name is None else self.result.vector(name)

    def errors(self, node: Node) -> Floats | None:
        """The standard errors of `vector`, if this node was sampled."""
        if self.result is None or not self.result.estimated or (name := self.name_of(node)) is None:
            return None
        return self.result.error(name) if name in self.result.estimated else None


class Beliefs(QObject):
    """Asks the solver after each change of the network or its evidence, and holds the latest outcome."""

    changed = Signal()

    def __init__(self, document: Document, runner: JobRunner, budget: MemoryBudget) -> None:
        super().__init__(document)
        self.outcome = Outcome(document.project)
        self.previous: Outcome | None = None  # from before the last change of evidence
        self.stale = False  # the outcome is for an older project, and has been for long enough to show it
        self.method = "auto"
        self.samples: int | None = None
        self.order: tuple[int, ...] = ()
        self.seed = 0
        self.step = 0  # of a dynamic network: where cards read and take evidence
        self.filtering = False
        self.before_solving: Callable[[], object] = lambda: None  # called on the worker
        self._document = document
        self._runner = runner
        self._asked = document.project
        self._settled = True
        self._budget = budget
        self._painted = threading.Event()
        self._painted.set()
        self._staling = QTimer(self, singleShot=True, interval=STALE_AFTER_MS)
        self._staling.timeout.connect(self._go_stale)
        self._idling = QTimer(self, singleShot=True, interval=IMPROVE_AFTER_MS)
        self._idling.timeout.connect(self._improve)
        document.replaced.connect(self._forget)
        document.changed.connect(self._follow)
        budget.changed.connect(self._ask)
        notation_choice.changed.connect(self.changed)

    @property
    def current(self) -> bool:
        """Whether the outcome is the final one for the document as it is now."""
        solved = self.outcome.project
        project = self._document.project
        return self._settled and solved.network is project.network and solved.evidence == project.evidence

    def configure(self, method: str, samples: int | None, order: tuple[int, ...] = (), seed: int = 0) -> None:
        """`order` lists the nodes, by id, that elimination takes first."""
        self.method = method
        self.samples = samples
        self.order = order
        self.seed = seed
        self._ask()

    def go_to(self, step: int) -> None:
        network = self._document.project.network
        step = max(0, min(step, network.horizon.steps - 1))
        if step == self.step:
            return
        self.step = step
        self.outcome = replace(self.outcome, step=step)
        self.previous = self.previous and replace(self.previous, step=step)
        self.changed.emit()
        # What is known so far of a node that is not in time depends on the step too.
        if self.filtering and not all(in_time(network, key) for key in network.nodes):
            self._ask()

    def set_filtering(self, filtering: bool) -> None:
        if filtering != self.filtering:
            self.filtering = filtering
            self._ask()
            self.changed.emit()

    def finding(self, node_id: int) -> Finding | None:
        """The node's finding at the current step."""
        finding = self._document.project.evidence.get(node_id)
        return finding and finding.at(self.step)

    def weights(self, node_id: int, kind: Kind) -> dict[int, float]:
        """Those of the node's finding by state id, if it has one of this kind."""
        finding = self.finding(node_id)
        return dict(finding.weights) if finding and finding.kind is kind else {}

    def edit_findings(self, label: str, edit: Callable[[Project], Project]) -> None:
        """As `Document.apply`, for an edit of the evidence. In time, it acts at the current step."""
        if self._document.project.network.timings:
            from bnengine.editing.time import edit_at_step

            edit = partial(edit_at_step, step=self.step, edit=edit)
        self._document.apply(label, edit)

    def stop(self) -> None:
        self._idling.stop()
        self._runner.cancel()

    def _forget(self) -> None:
        self.outcome = Outcome(Project())
        self.previous = None
        self.order = ()
        self.step = 0
        self._asked = self.outcome.project
        self.changed.emit()

    def _follow(self) -> None:
        project = self._document.project
        if project.network is not self._asked.network or project.evidence != self._asked.evidence:
            self._ask()

    def _ask(self) -> None:
        project = self._document.project
        before = self._asked
        self._asked = project
        step = self.step = min(self.step, project.network.horizon.steps - 1)
        filtering = self.filtering and bool(project.network.timings)
        method = self.method
        samples = self.samples
        seed = self.seed
        nodes = project.network.nodes
        order = [nodes[key].name for key in self.order if key in nodes]
        self._settled = False
        self._idling.stop()
        if not project.network:
            self._runner.cancel()
            self._receive(Outcome(project))
            return
        memory = self._budget.bytes
        shared = self._budget.shared

        if project.network is not before.network and (len(project.network) > LARGE or not before.network):
            self._painted.clear()
            QTimer.singleShot(2, self, self._end_head_start)

        def work(job: Job) -> Outcome:
            self._painted.wait(HEAD_START)
            self.before_solving()
            try:
                return Outcome(project, solve(project.network, job))
            except ModelError as error:
                from bneditor.state.unbroken import unbroken_part

                if (part := unbroken_part(project, error)) is None:
                    raise
                return Outcome(project, solve(part, job), error)

        def solve(network: Network, job: Job) -> "Result":
            evidence = by_name(network, project.evidence)
            with shared.held(job, urgent=True) as kept:
                solver = kept.following(network, memory)
                query = partial(solver.temporal().known_so_far, step=step) if filtering else solver.query
                return query(
                    evidence,
                    method=method,
                    samples=samples,
                    seed=seed,
                    order=[name for name in order if name in network],
                    cancel=job.cancel,
                    progress=job.report,
                )

        if not self._staling.isActive():
            self._staling.start()
        self._runner.submit(
            work,
            self._receive,
            failed=lambda error: self._receive(Outcome(project, error=error)),
            interim=lambda result: self._receive(Outcome(project, result, refining=True)),
        )

    def _end_head_start(self) -> None:
        self._painted.set()

    def _receive(self, outcome: Outcome) -> None:
        outcome = replace(outcome, step=self.step) if self.step else outcome
        if outcome.project.network is not self.outcome.project.network:
            self.previous = None
        elif outcome.project.evidence != self.outcome.project.evidence and self.outcome.result:
            self.previous = self.outcome
        self.outcome = outcome
        self.stale = False
        self._settled = not outcome.refining
        self._staling.stop()
        if outcome.result and not outcome.refining:
            self._idling.start()
        self.changed.emit()

    def _go_stale(self) -> None:
        self.stale = True
        self.changed.emit()

    def _improve(self) -> None:
        shared = self._budget.shared

        def work(job: Job) -> None:
            with shared.held(job) as kept:
                if kept.solver:
                    kept.solver.improve(job.cancel)

        self._runner.submit(work, lambda _: None)
