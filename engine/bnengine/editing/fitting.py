"""The gate, or the function, that comes closest to a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnengine.cancel import NEVER, Cancel
from bnengine.editing.levels import SLACK, from_cumulative, rising
from bnengine.model import Cause, Deterministic, Distribution, Gate, Network, Node, Table
from bnengine.model.distributions import Floats


class Fit(NamedTuple):
    """A distribution in another form, and how far its cells lie from the original's."""

    distribution: Distribution
    worst: float
    mean: float


def _compared(new: Distribution, original: Floats) -> Fit:
    error = np.abs(new.probabilities - original)
    return Fit(new, float(error.max()), float(error.mean()))


def fit_deterministic(node: Node) -> Fit:
    table = node.distribution.probabilities
    return _compared(Deterministic(table.argmax(-1), len(node.states)), table)


def _product_fit(target: Floats, offs: Sequence[int] | None, cancel: Cancel) -> tuple[list[Floats], Floats]:
    """Alternating least squares for target[x, k] ≈ leak[k] × Π factors[i][x_i, k], all within [0, 1].

    Each factor is 1 at its off state or, where those are not known yet, at its largest entry.
    """
    axes = range(target.ndim - 1)
    factors = [np.ones((size, target.shape[-1])) for size in target.shape[:-1]]
    leak = target.max(tuple(axes))

    def spread(axis: int) -> Floats:
        return np.expand_dims(factors[axis], [other for other in axes if other != axis])

    def solve(skipped: int | None, scale: Floats | float, previous: Floats) -> Floats:
        rest = np.ones(target.shape[-1]) * scale
        for axis in axes:
            rest = rest if axis == skipped else rest * spread(axis)
        over = tuple(axis for axis in axes if axis != skipped)
        norm = (rest * rest).sum(over)
        best: Floats = np.divide((target * rest).sum(over), norm, out=previous.copy(), where=norm > 0)
        return best

    if offs is not None:  # start from the rows with one cause on, which is exact for a true gate
        leak = np.maximum(target[tuple(offs)], SLACK)
        for axis in axes:
            alone = tuple(slice(None) if other == axis else offs[other] for other in axes)
            factors[axis] = np.minimum(target[alone] / leak, 1)
            factors[axis][offs[axis]] = 1
    for _ in range(int(np.clip(2e7 / (target.size * (len(axes) + 1) ** 2 + 1), 4, 200))):
        before = np.concatenate([*factors, leak[None]])
        for axis in axes:
            cancel.check()
            factor = solve(axis, leak, factors[axis])
            if offs is None:
                factor /= np.maximum(factor.max(0), SLACK)
            else:
                factor[offs[axis]] = 1
            factors[axis] = np.minimum(factor, 1)
        leak = np.minimum(solve(None, 1.0, leak), 1)
        if np.allclose(before, np.concatenate([*factors, leak[None]]), 0, 1e-13):
            break
    return factors, leak


def fit_gate(network: Network, node: Node, conjunctive: bool = False, cancel: Cancel = NEVER) -> Fit:
    """The gate closest to the node's table, by least squares on cumulative probabilities, where a gate
    is a plain product. Each parent's off state is the one with the least effect."""
    table = node.distribution.probabilities
    usual = rising(node, conjunctive)
    fits = []
    # With graded states, either end may be the off one.
    listed = tuple(range(len(usual)))
    for levels in dict.fromkeys((usual, usual[::-1], listed, listed[::-1])) if len(usual) > 2 else (usual,):
        target = np.cumsum(table[..., list(levels)], -1)[..., :-1]
        offs = []
        for parent, factor in zip(node.parents, _product_fit(target, None, cancel)[0], strict=True):
            calm, named = factor.sum(1), rising(network.nodes[parent], conjunctive)[0]
            offs.append(named if calm[named] >= calm.max() - 1e-9 else int(calm.argmax()))
        factors, leak = _product_fit(target, offs, cancel)
        effects = [Table(from_cumulative(factor, levels)) for factor in factors]
        causes = tuple(map(Cause, offs, effects))
        fits.append(_compared(Gate(levels, causes, Table(from_cumulative(leak, levels)), conjunctive), table))
    return min(fits, key=lambda fit: round(fit.mean, 9))
