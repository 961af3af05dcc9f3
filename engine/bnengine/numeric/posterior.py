"""The distribution of a number, however it was computed."""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.errors import ModelError
from bnengine.numeric.wording import amount, mean_and_sd

REPORTED_QUANTILES = (0.05, 0.5, 0.95)


class Histogram(NamedTuple):
    """`masses` of the bars between `edges`, and the point masses, which no bar includes."""

    edges: Floats
    masses: Floats
    points: dict[float, float]


class NumericPosterior(ABC):
    """`mean` and `sd` are None where they do not exist, or where an unbounded interval holds some mass."""

    mean: float | None
    sd: float | None
    unit = ""
    whole = False  # whether only whole numbers occur, even within what is spread
    error = 0.0  # how far the mean and the sd may be off, in the unit; 0 when they are exact

    @property
    @abstractmethod
    def points(self) -> dict[float, float]:
        """The point masses: single numbers, each with its probability."""

    @abstractmethod
    def _quantile(self, probability: float) -> float: ...

    @abstractmethod
    def _spread_above(self, numbers: Floats) -> Floats:
        """The mass above each number, without the point masses."""

    def _is_known_at(self, number: float) -> bool:
        return True

    def worked_out(self, cancel: Cancel = NEVER) -> "NumericPosterior":
        """With any work done that it puts off until more than its mean is asked for."""
        return self

    def quantile(self, probability: float) -> float:
        """The least x with P(X ≤ x) ≥ `probability`. It is infinite within an unbounded interval."""
        if not 0 <= probability <= 1:
            raise ModelError(f"A quantile needs a probability between 0 and 1, not {probability}.")
        return self._quantile(probability)

    @property
    def median(self) -> float:
        return self.quantile(0.5)

    def above(self, number: float, *, inclusive: bool = False) -> float | None:
        """P(X > number), or P(X ≥ number). None when the number cuts an unbounded interval that has mass."""
        if not self._is_known_at(number):
            return None
        points = sum(
            mass
            for value, mass in self.points.items()
            if (inclusive if math.isclose(value, number, rel_tol=1e-12) else value > number)
        )
        return min(1.0, points + float(self._spread_above(np.array([float(number)]))[0]))

    def cdf(self, number: float) -> float | None:
        """P(X ≤ number)."""
        above = self.above(number)
        return None if above is None else 1 - above

    def extent(self, tail: float = 0.002) -> tuple[float, float]:
        """A finite range for a chart: all but the far tails, of the whole and of the part that is spread."""
        ends = [self.quantile(tail), self.quantile(1 - tail), *self._spread_extent(5 * tail)]
        finite = [end for end in ends if math.isfinite(end)] or [0.0]
        low = min(finite)
        high = max(finite)
        first, last = map(self.quantile, (0.05, 0.95))
        if not self.points and 0 < (reach := 1.5 * (last - first)) < math.inf:  # a heavy tail is cut short
            low = max(low, first - reach)
            high = min(high, last + reach)
        margin = 0.0 if high > low else abs(low) / 10 or 1.0
        return low - margin, high + margin

    def _spread_extent(self, tail: float) -> tuple[float, ...]:
        return ()

    def histogram(self, bars: int = 40, extent: tuple[float, float] | None = None) -> Histogram:
        edges = np.linspace(*(extent or self.extent()), bars + 1)
        return Histogram(edges, np.maximum(-np.diff(self._spread_above(edges)), 0), self.points)

    def to_json(self) -> dict[str, Any]:
        quantiles = {str(level): self.quantile(level) for level in REPORTED_QUANTILES}
        finite = {level: value if math.isfinite(value) else None for level, value in quantiles.items()}
        return {"mean": self.mean, "sd": self.sd, "quantiles": finite}

    def __str__(self) -> str:
        """'24.1 ± 4.8 °C', or the median where there is no mean and sd."""
        if self.mean is not None and self.sd is not None:
            return mean_and_sd(self.mean, self.sd, self.unit, self.error)
        if not math.isfinite(self.median):
            return "no finite median"
        spread = self.quantile(0.75) - self.quantile(0.25)
        return f"median {amount(self.median, self.unit, spread if math.isfinite(spread) else None)}"

    def __repr__(self) -> str:
        return f"<{self}>"


def point_masses(values: Floats, masses: Floats) -> dict[float, float]:
    """The total mass at each distinct value."""
    found: dict[float, float] = {}
    for value, mass in zip(values.tolist(), masses.tolist(), strict=True):
        found[value] = found.get(value, 0.0) + mass
    return found
