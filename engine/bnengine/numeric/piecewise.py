"""A distribution made of point masses, and of intervals within which it is uniform."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from bnengine.arrays import Floats
from bnengine.numeric.posterior import NumericPosterior, point_masses
from bnengine.numeric.ranges import Range


class Piecewise(NumericPosterior):
    """A piece for each of `lows`, `highs` and `masses`. Intervals do not overlap; a point has no width.

    When it is `whole`, only whole numbers occur, and an interval reaches half a unit past its ends.
    """

    def __init__(self, lows: Floats, highs: Floats, masses: Floats, whole: bool = False) -> None:
        order = np.lexsort((highs, lows))
        order = order[masses[order] > 0]
        self.lows = lows[order]
        self.highs = highs[order]
        self.masses = masses[order] / masses[order].sum()
        self.whole = whole
        self._spread = self.lows < self.highs
        self.mean = self.sd = None
        if np.isfinite(self.lows).all() and np.isfinite(self.highs).all():
            middles = (self.lows + self.highs) / 2
            within = np.maximum((self.highs - self.lows) ** 2 - whole, 0) / 12
            centre = middles[self.masses.argmax()]  # a far tail would cancel the body's digits
            self.mean = float(centre + self.masses @ (middles - centre))
            self.sd = math.sqrt(self.masses @ ((middles - self.mean) ** 2 + within))

    @classmethod
    def point(cls, number: float) -> Self:
        return cls(np.array([number], float), np.array([number], float), np.ones(1))

    @classmethod
    def of_states(
        cls, masses: Floats, values: Sequence[float], intervals: Sequence[float], known: Range | None = None
    ) -> Self:
        """The number behind a node with values or intervals, of which the range `known` may be known."""
        if values:
            return cls(np.array(values, float), np.array(values, float), masses)
        edges = np.array(intervals, float)
        if known:
            edges = np.clip(edges, known.low, known.high)
        return cls(np.minimum(edges[:-1], edges[1:]), np.maximum(edges[:-1], edges[1:]), masses)

    @classmethod
    def of_samples(cls, values: Floats, weights: Floats) -> Self:
        """A value that repeats is a point mass. The rest go into intervals, finer in the tails."""
        order = values.argsort()
        distinct = values[order]
        masses = weights[order]
        is_point = np.zeros(len(values), bool)
        if (repeated := distinct[1:] == distinct[:-1]).any():
            starts = np.flatnonzero(np.append(True, ~repeated))
            distinct = distinct[starts]
            masses = np.add.reduceat(masses, starts)
            is_point = np.append(repeated, False)[starts]
        is_point |= len(distinct) - np.count_nonzero(is_point) < 2
        lows = highs = distinct[is_point]
        pieces = masses[is_point]
        if len(spread := distinct[~is_point]):
            reached = masses[~is_point].cumsum()
            levels = (1 + np.tanh(np.linspace(-7, 7, 255))) / 2
            cuts = np.unique([0, *np.searchsorted(reached, levels * reached[-1]), len(spread) - 1])
            lows = np.append(lows, spread[cuts[:-1]])
            highs = np.append(highs, spread[cuts[1:]])
            pieces = np.append(pieces, np.diff(np.append(0, reached[cuts[1:]])))
        posterior = cls(lows, highs, pieces)
        centre = distinct[len(distinct) // 2]
        posterior.mean = float(centre + masses @ (distinct - centre))
        posterior.sd = math.sqrt(masses @ (distinct - posterior.mean) ** 2)
        return posterior

    @cached_property
    def points(self) -> dict[float, float]:
        return point_masses(self.lows[~self._spread], self.masses[~self._spread])

    @cached_property
    def _intervals(self) -> tuple[Floats, Floats]:
        """The ends of the intervals in order, and the mass above each end."""
        ends = np.column_stack([self.lows[self._spread], self.highs[self._spread]]).ravel()
        above = np.append(np.cumsum(self.masses[self._spread][::-1])[::-1], 0.0)
        return np.clip(ends, -1e300, 1e300), np.column_stack([above[:-1], above[1:]]).ravel()

    def _spread_above(self, numbers: Floats) -> Floats:
        ends, above = self._intervals
        if not len(ends):
            return np.zeros(len(numbers))
        return np.interp(np.floor(numbers) + 0.5 if self.whole else numbers, ends, above)

    def above(self, number: float, *, inclusive: bool = False) -> float | None:
        if self.whole and inclusive and math.isfinite(number):
            return super().above(math.ceil(number) - 1)
        return super().above(number, inclusive=inclusive)

    def _is_known_at(self, number: float) -> bool:
        return not (np.isinf(self.highs - self.lows) & (self.lows < number) & (number < self.highs)).any()

    @cached_property
    def _staircase(self) -> tuple[Floats, Floats]:
        """The corners of the distribution function: each number twice, without and with its point mass."""
        ends, above = self._intervals
        numbers = np.unique(np.concatenate([ends, self.lows[~self._spread]]))
        spread = above[0] - np.interp(numbers, ends, above) if len(ends) else np.zeros(len(numbers))
        at = np.searchsorted(numbers, self.lows[~self._spread])
        jumps = np.bincount(at, self.masses[~self._spread], len(numbers))
        reached = spread + np.cumsum(jumps)
        return np.repeat(numbers, 2), np.maximum.accumulate(
            np.column_stack([reached - jumps, reached]).ravel()
        )

    def _quantile(self, probability: float) -> float:
        numbers, reached = self._staircase
        at = min(max(1, int(np.searchsorted(reached, probability - 1e-13))), len(numbers) - 1)
        low = float(numbers[at - 1])
        high = float(numbers[at])
        rise = reached[at] - reached[at - 1]
        share = min(1.0, max(0.0, float((probability - reached[at - 1]) / rise))) if rise > 0 else 0.0
        value = high if share > 1 - 1e-12 else low + (high - low) * share
        if abs(value) > 1e280:
            return math.copysign(math.inf, value)
        return float(math.ceil(value - 0.5)) if self.whole else value

    def _spread_extent(self, tail: float) -> tuple[float, ...]:
        ends, above = self._intervals
        if not len(ends) or above[0] < 1e-9:
            return ()
        if np.abs(ends).max() > 1e280:
            return tuple(ends[np.abs(ends) < 1e280].tolist())
        return tuple(np.interp([above[0] * tail, above[0] * (1 - tail)], above[::-1], ends[::-1]).tolist())
