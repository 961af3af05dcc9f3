"""How a node depends on its parents: a full table, a noisy gate or a function.

All three are immutable and compare by identity. Axes are the parents in order, then the node.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnengine.errors import ModelError, TableTooLargeError
from bnengine.wording import big_number

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MAX_TABLE_CELLS = 2**24
MAX_TABLE_PARENTS = 60  # numpy allows 64 axes
_SMALL = 1000  # cells
ROW_TOLERANCE = 1e-3
_SLACK = ROW_TOLERANCE + 1e-12  # so that rounding never counts against a row


def check_table_size(shape: Sequence[int], owner: str = "The table") -> None:
    """Call before allocating a table of this shape."""
    if len(shape) - 1 > MAX_TABLE_PARENTS:
        raise TableTooLargeError(
            f"{owner} would have {len(shape) - 1} parents; a table holds at most {MAX_TABLE_PARENTS}."
        )
    if (cells := math.prod(shape)) > MAX_TABLE_CELLS:
        raise TableTooLargeError(
            f"{owner} would need {big_number(cells)} cells; the limit is {MAX_TABLE_CELLS:,}."
        )


class Table:
    """Rows of weights, kept as entered.

    A row with a missing (NaN) or negative weight, or with no weight at all, is a placeholder and
    counts as uniform. Any other row that misses one by more than `ROW_TOLERANCE` is unfinished.
    """

    def __init__(self, weights: ArrayLike) -> None:
        self.weights: Floats = np.array(weights, np.float64, order="C")
        if self.weights.ndim == 0 or self.weights.size == 0:
            raise ModelError("A table needs at least one row and one state.")
        self.weights.flags.writeable = False

    @classmethod
    def placeholder(cls, shape: Sequence[int]) -> Self:
        check_table_size(shape)
        return cls(np.zeros(shape))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.weights.shape

    @property
    def parameters(self) -> int:
        return self.weights.size - self.weights.size // self.shape[-1]

    @cached_property
    def row_sums(self) -> Floats:
        """One sum per parent configuration, flat, with the last parent fastest."""
        sums: Floats = np.einsum("rs->r", self.weights.reshape(-1, self.weights.shape[-1]))
        return sums

    @cached_property
    def placeholder_rows(self) -> Bools:
        usable = (self.weights.reshape(-1, self.shape[-1]) >= 0).all(1)
        return np.logical_not(usable & (self.row_sums > 0) & (self.row_sums < np.inf))

    @cached_property
    def unfinished_rows(self) -> Bools:
        return np.logical_and(~self.placeholder_rows, np.abs(self.row_sums - 1) > _SLACK)

    @cached_property
    def finished(self) -> bool:
        """Whether every row is a distribution, to within the tolerance."""
        return _are_distributions(self.weights.ravel(), self.row_sums)

    @cached_property
    def probabilities(self) -> Floats:
        """Every row scaled to sum to one: what inference uses."""
        rows, sums = self.weights.reshape(-1, self.shape[-1]), self.row_sums[:, None]
        if not self.finished:
            blank = self.placeholder_rows[:, None]
            rows, sums = np.where(blank, 1.0, rows), np.where(blank, self.shape[-1], sums)
        scaled = (rows / sums).reshape(self.shape)
        scaled.flags.writeable = False
        return scaled


def prepare(distributions: Iterable["Distribution"]) -> None:
    """Fills in `finished` and `probabilities` of many small tables in one pass, where a numpy call for each
    would take most of a first query. If any row needs care, all are left to work it out for themselves."""
    tables = [
        each
        for each in distributions
        if type(each) is Table and each.weights.size <= _SMALL and "finished" not in vars(each)
    ]
    if len(tables) < 4:
        return
    arrays = [table.weights for table in tables]
    cells = np.concatenate(arrays, axis=None)
    widths = np.array([each.shape[-1] for each in arrays]).repeat(
        [each.size // each.shape[-1] for each in arrays]
    )
    sums = np.add.reduceat(cells, widths.cumsum() - widths)
    if _are_distributions(cells, sums):
        cells /= sums.repeat(widths)
        cells.flags.writeable = False
        start = 0
        for table, weights in zip(tables, arrays, strict=True):
            own = cells[start : (start := start + weights.size)].reshape(weights.shape)
            vars(table).update(finished=True, probabilities=own)


def _are_distributions(cells: Floats, sums: Floats) -> bool:
    # Several times quicker than min and max on a small table. argmin also finds a NaN.
    low, high = sums.item(sums.argmin()), sums.item(sums.argmax())
    return bool(cells.item(cells.argmin()) >= 0 and 1 - low <= _SLACK and high - 1 <= _SLACK)


@dataclass(frozen=True, eq=False)
class Cause:
    """One parent of a gate. Row i of `effects` is what parent state i does to the node when nothing
    else acts, not even the leak (Díez's form). Row `off` must leave the node off for certain."""

    off: int
    effects: Table


@dataclass(frozen=True, eq=False)
class Gate:
    """A noisy-MAX: the node takes the highest level that any cause, or the leak, produces.

    `levels` lists the node's state indices from off to strongest. With two states this is a
    noisy-OR. A noisy-AND is the same model read the other way round: its off level is "true", which
    holds until a missing condition or the leak spoils it; `conjunctive` changes only the wording.
    Columns of `effects` and of `leak` follow the node's own state order.
    """

    levels: tuple[int, ...]
    causes: tuple[Cause, ...]
    leak: Table
    conjunctive: bool = False

    def __post_init__(self) -> None:
        states = len(self.levels)
        if sorted(self.levels) != list(range(states)) or self.leak.shape != (states,):
            raise ModelError("A gate needs one level and one leak value for each of the node's states.")
        for cause in self.causes:
            shape = cause.effects.shape
            if len(shape) != 2 or shape[1] != states or not 0 <= cause.off < shape[0]:
                raise ModelError("Each cause of a gate needs a row per parent state, one of them off.")
            if cause.effects.probabilities[cause.off, self.levels[0]] != 1:
                raise ModelError("A cause in its off state must have no effect.")

    @classmethod
    def noisy_or(cls, strengths: Sequence[float], leak: float = 0.0) -> Self:
        """For a node and parents that all have two states, "on" first."""
        if not all(0 <= value <= 1 for value in (*strengths, leak)):
            raise ModelError("Strengths and the leak must lie between 0 and 1.")
        causes = tuple(Cause(1, Table([[strength, 1 - strength], [0.0, 1.0]])) for strength in strengths)
        return cls((1, 0), causes, Table([leak, 1 - leak]))

    @property
    def kind(self) -> str:
        if len(self.levels) <= 2:
            return "AND" if self.conjunctive else "OR"
        return "MIN" if self.conjunctive else "MAX"

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return (*(cause.effects.shape[0] for cause in self.causes), len(self.levels))

    @property
    def parameters(self) -> int:
        return (1 + sum(size - 1 for size in self.shape[:-1])) * (len(self.levels) - 1)

    @property
    def tables(self) -> tuple[Table, ...]:
        return (*(cause.effects for cause in self.causes), self.leak)

    @cached_property
    def finished(self) -> bool:
        return all(table.finished for table in self.tables)

    def combine(self, first: Floats, second: Floats) -> Floats:
        """The distribution of the higher of two independent levels. The last axis is the node's
        states and the others broadcast. Nothing is subtracted, so tiny values keep their precision."""
        levels = list(self.levels)
        one, other = first[..., levels], second[..., levels]
        below = np.zeros_like(one)
        below[..., 1:] = np.cumsum(one[..., :-1], -1)
        highest: Floats = one * np.cumsum(other, -1) + below * other
        return highest[..., np.argsort(levels)]

    @property
    def probabilities(self) -> Floats:
        """The full table, which grows exponentially with the parents. Not kept."""
        check_table_size(self.shape, "The gate's full table")
        table = self.leak.probabilities
        for cause in self.causes:
            table = self.combine(table[..., None, :], cause.effects.probabilities)
        return np.ascontiguousarray(table)


class Deterministic:
    """`outcomes` has one axis per parent and holds the index of the state that results."""

    finished = True
    parameters = 0

    def __init__(self, outcomes: ArrayLike, states: int) -> None:
        self.outcomes: Ints = np.array(outcomes, np.int64, order="C")
        self.outcomes.flags.writeable = False
        self.shape: tuple[int, ...] = (*self.outcomes.shape, states)
        check_table_size(self.shape)
        if self.outcomes.size == 0 or self.outcomes.min() < 0 or self.outcomes.max() >= states:
            raise ModelError("Each outcome of a deterministic node must be one of its states.")

    @cached_property
    def probabilities(self) -> Floats:
        table: Floats = (self.outcomes[..., None] == np.arange(self.shape[-1])).astype(np.float64)
        table.flags.writeable = False
        return table


Distribution = Table | Gate | Deterministic
