"""Filling the gaps in cases by chance, so that arrows can be scored on complete ones (stochastic EM)."""

import numpy as np

from bnengine.arrays import Floats, Ints
from bnengine.cancel import Cancel
from bnengine.cases.encoded import MISSING, States
from bnengine.learning.kernels import filling
from bnengine.learning.scoring import Graph

MOST_COPIES = 20  # of a row with gaps that stands for many cases, each filled in its own way


class Filled:
    """`states` starts with each gap drawn from its column's known values."""

    def __init__(self, states: States, weights: Floats, sizes: Ints, random: np.random.Generator) -> None:
        copies = np.where((states == MISSING).any(1), weights.clip(1, MOST_COPIES), 1).astype(np.int64)
        rows = np.arange(len(states)).repeat(copies * (weights > 0))  # a resample leaves out a third
        self.states = states.take(rows, 0)
        self.weights: Floats = (weights / copies)[rows]
        self._sizes = sizes
        self._random = random
        self._gaps = np.flatnonzero(self.states == MISSING)
        for column, size in zip(self.states.T, sizes, strict=True):
            known = (np.bincount(column + 1, self.weights, size + 1)[1:] + 1e-9).cumsum()
            gaps = np.flatnonzero(column == MISSING)
            column[gaps] = np.searchsorted(known, known[-1] * random.random(len(gaps)))

    def redraw(self, graph: Graph, sweeps: int, cancel: Cancel) -> None:
        """Each sweep counts this graph's tables, then draws each gap again given the rest of its row."""
        members = np.array([member for child, parents in enumerate(graph) for member in (*parents, child)])
        starts = np.cumsum([0, *(len(parents) + 1 for parents in graph)])
        table_starts = np.concatenate([[0], np.multiply.reduceat(self._sizes[members], starts[:-1]).cumsum()])
        memberships = np.arange(len(graph)).repeat(np.diff(starts))[np.argsort(members, kind="stable")]
        membership_starts = np.concatenate([[0], np.bincount(members).cumsum()])
        families = (self._sizes, starts, members, table_starts, membership_starts, memberships)
        kernel = filling.redraw.pick(True)
        for _ in range(sweeps):
            cancel.check()
            kernel(self.states, self.weights, *families, self._gaps, self._random.random(len(self._gaps)))
