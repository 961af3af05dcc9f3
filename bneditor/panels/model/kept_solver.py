"""A solver that one lane keeps from job to job, so that an edit of numbers costs no new plan."""

from typing import TYPE_CHECKING

from bnengine.model import Network

if TYPE_CHECKING:
    from bnengine.inference.solver import Solver


class KeptSolver:
    def __init__(self) -> None:
        self._solver: Solver | None = None

    def of(self, network: Network, memory: float) -> "Solver":
        """On the lane's thread only."""
        from bnengine.inference.solver import Solver

        solver, self._solver = self._solver, None  # never reuse one that an error left half updated
        if solver is None or solver.memory != memory:
            solver = Solver(network, memory=memory, quick=True)
        solver.update(network)
        self._solver = solver
        return solver
