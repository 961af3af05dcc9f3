"""What a question is put to."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from bnengine.cancel import NEVER, Cancel
from bnengine.model import Evidence, Project
from bnengine.model.evidence import NamedEvidence, by_name, is_belief, resolve
from bnengine.model.steps import in_time
from bnengine.model.time import at_step

if TYPE_CHECKING:
    from bnengine.solving.solver import Solver


class QueryContext:
    """A project under its evidence, with the memory budget in bytes and the flag that cancels the work.

    A `solver` that is passed in must follow the project's network; the budget is then its own. Where a
    dynamic network is unrolled, a node's bare name stands for its copy at `step`, by default the last.
    """

    def __init__(
        self,
        project: Project,
        *,
        memory: float | None = None,
        cancel: Cancel = NEVER,
        solver: "Solver | None" = None,
        step: int | None = None,
    ) -> None:
        from bnengine.inference.solver import DEFAULT_MEMORY

        self.project = project
        self.network = project.network
        self.findings: Evidence = project.evidence  # by node id
        self.evidence: NamedEvidence = by_name(project.network, project.evidence)
        self.memory = solver.memory if solver else memory or DEFAULT_MEMORY
        self.cancel = cancel
        self.step = project.network.horizon.steps - 1 if step is None else step
        if solver:
            self.solver = solver

    @cached_property
    def solver(self) -> "Solver":
        from bnengine.solving.solver import Solver

        return Solver(self.network, memory=self.memory, quick=True)

    def with_likelihoods(self) -> "QueryContext":
        """With each belief as the likelihood that gives it under the present evidence."""
        if not any(map(is_belief, self.evidence.values())):
            return self
        findings = resolve(self.network, self.solver.as_likelihoods(self.evidence, self.cancel))
        return QueryContext(replace(self.project, evidence=findings), cancel=self.cancel, solver=self.solver)

    def name_of_copy(self, name: object) -> object:
        """In the unrolled network. Anything but the name or id of a node in time stays as it is."""
        node_id = self.network.ids.get(name) if isinstance(name, str) else name
        if isinstance(node_id, int) and in_time(self.network, node_id):
            return at_step(self.network.nodes[node_id].name, self.step)
        return name

    @cached_property
    def unrolled(self) -> "QueryContext":
        """For a dynamic network, the same question put to an ordinary one."""
        from bnengine.editing.time import unroll

        project = unroll(self.project)
        project = replace(project, network=project.network.having(unrolled_from=self.network))
        return QueryContext(project, memory=self.memory, cancel=self.cancel)


def needs_time(context: QueryContext) -> str:
    return "" if context.network.timings else "This needs nodes in time. Give an arrow a delay first."
