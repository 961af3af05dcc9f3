"""Noisy gates: their two forms of number, their off states, and conversion to and from tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnengine.cancel import NEVER, Cancel
from bnengine.editing.nodes import is_blank
from bnengine.errors import ModelError
from bnengine.model import Cause, Deterministic, Distribution, Gate, Network, Node, Table
from bnengine.model.distributions import Floats

OFF_WORDS = frozenset({"no", "false", "f", "absent", "off", "none", "negative", "normal", "0", "never"})
SLACK = 1e-12


class Fit(NamedTuple):
    """A distribution in another form, and how far its cells lie from the original's."""

    distribution: Distribution
    worst: float
    mean: float


def usual_off(node: Node) -> int:
    """The state whose name says that nothing is happening, else the last."""
    named = (at for at, state in enumerate(node.states) if state.label.casefold() in OFF_WORDS)
    return next(named, len(node.states) - 1)


def _rising(node: Node, conjunctive: bool = False) -> tuple[int, ...]:
    off, count = usual_off(node), len(node.states)
    rest = [at for at in range(count) if at != off]
    levels = (off, *(reversed(rest) if off == count - 1 else rest))
    return levels[::-1] if conjunctive else levels


def no_effect(levels: Sequence[int]) -> Floats:
    row: Floats = (np.arange(len(levels)) == levels[0]).astype(np.float64)
    return row


def idle_cause(parent: Node, levels: Sequence[int], conjunctive: bool) -> Cause:
    return Cause(_rising(parent, conjunctive)[0], Table(np.tile(no_effect(levels), (len(parent.states), 1))))


def to_table(distribution: Distribution) -> Table:
    return distribution if isinstance(distribution, Table) else Table(distribution.probabilities)


def _compared(new: Distribution, original: Floats) -> Fit:
    error = np.abs(new.probabilities - original)
    return Fit(new, float(error.max()), float(error.mean()))


def fit_deterministic(node: Node) -> Fit:
    table = node.distribution.probabilities
    return _compared(Deterministic(table.argmax(-1), len(node.states)), table)


def _from_cumulative(cumulative: Floats, levels: Sequence[int]) -> Floats:
    """Rows in state order, from P(level ≤ k) for every level but the last."""
    rising = np.maximum.accumulate(np.clip(cumulative, 0, 1), -1)
    steps: Floats = np.diff(rising, prepend=0, append=1)[..., np.argsort(levels)]
    return np.round(steps, 14)


def blank_gate(network: Network, node: Node, conjunctive: bool) -> Gate:
    """A gate whose causes are placeholders."""
    levels = _rising(node, conjunctive)
    causes = []
    for parent in node.parents:
        idle = idle_cause(network.nodes[parent], levels, conjunctive)
        only_off = np.arange(idle.effects.shape[0])[:, None] == idle.off
        causes.append(Cause(idle.off, Table(idle.effects.weights * only_off)))
    return Gate(levels, tuple(causes), Table(no_effect(levels)), conjunctive)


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
            factors[axis] = np.minimum(target[(*offs[:axis], slice(None), *offs[axis + 1 :])] / leak, 1)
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
    usual = _rising(node, conjunctive)
    fits = []
    # With graded states, either end may be the off one.
    for levels in (usual, usual[::-1]) if len(usual) > 2 else (usual,):
        target = np.cumsum(table[..., list(levels)], -1)[..., :-1]
        offs = []
        for parent, factor in zip(node.parents, _product_fit(target, None, cancel)[0], strict=True):
            calm, named = factor.sum(1), _rising(network.nodes[parent], conjunctive)[0]
            offs.append(named if calm[named] >= calm.max() - 1e-9 else int(calm.argmax()))
        factors, leak = _product_fit(target, offs, cancel)
        effects = [Table(_from_cumulative(factor, levels)) for factor in factors]
        causes = tuple(map(Cause, offs, effects))
        fits.append(_compared(Gate(levels, causes, Table(_from_cumulative(leak, levels)), conjunctive), table))
    return min(fits, key=lambda fit: round(fit.mean, 9))


def closest_gate(network: Network, node: Node, conjunctive: bool = False, cancel: Cancel = NEVER) -> Fit:
    """As `fit_gate`, but a table with no numbers yet gives a gate with none."""
    if is_blank(node.distribution):
        return Fit(blank_gate(network, node, conjunctive), 0.0, 0.0)
    return fit_gate(network, node, conjunctive, cancel)


def henrion(gate: Gate, cause: int) -> Floats:
    """A row per parent state: the node's distribution with that cause alone, leak included."""
    return gate.combine(gate.causes[cause].effects.probabilities, gate.leak.probabilities)


def own_strength(gate: Gate, with_leak: Floats) -> Floats:
    """Díez's row for a row in Henrion's form."""
    levels = list(gate.levels)
    wanted, leak = np.cumsum(with_leak[levels]), np.cumsum(gate.leak.probabilities[levels])
    if (wanted > leak + SLACK).any():
        at = int((wanted - leak).argmax())
        raise ModelError(
            f"{1 - wanted[at]:.6g} is below the leak, {1 - leak[at]:.6g}. This form includes the leak, "
            "and a cause can only add to it."
        )
    alone = np.divide(wanted, leak, out=np.zeros_like(leak), where=leak > 0)
    if (np.diff(alone) < -1e-9).any():
        raise ModelError("No cause gives these numbers: the leak alone reaches a higher level more often.")
    return _from_cumulative(alone[:-1], levels)


def _completed(gate: Gate, row: Floats) -> Floats:
    """The row, with the off level taking what the others leave."""
    row = row * (1 - no_effect(gate.levels))
    if row.sum() > 1 + 1e-9:
        raise ModelError(f"The levels of one cause add up to {row.sum():.6g}, which is more than one.")
    row[gate.levels[0]] = max(0.0, round(1 - row.sum(), 15))
    return row


def _with_cause(gate: Gate, at: int, cause: Cause) -> Gate:
    return replace(gate, causes=(*gate.causes[:at], cause, *gate.causes[at + 1 :]))


def set_effect(gate: Gate, cause: int, state: int, row: Floats, with_leak: bool = False) -> Gate:
    """Set what one parent state does, in Díez's form or, `with_leak`, in Henrion's."""
    effects = gate.causes[cause].effects.weights.copy()
    row = _completed(gate, row)
    effects[state] = own_strength(gate, row) if with_leak else row
    return _with_cause(gate, cause, Cause(gate.causes[cause].off, Table(effects)))


def set_leak(gate: Gate, row: Floats, with_leak: bool = False) -> Gate:
    """The causes keep their numbers in Díez's form or, `with_leak`, in Henrion's."""
    after = replace(gate, leak=Table(_completed(gate, row)))
    for at, cause in enumerate(gate.causes if with_leak else ()):
        acts = (cause.effects.probabilities[:, gate.levels[0]] < 1) & ~cause.effects.placeholder_rows
        for state in np.flatnonzero(acts).tolist():
            after = set_effect(after, at, state, henrion(gate, at)[state], with_leak=True)
    return after


def _swapping(size: int, first: int, second: int) -> list[int]:
    return [{first: second, second: first}.get(at, at) for at in range(size)]


def set_parent_off(gate: Gate, cause: int, off: int) -> Gate:
    """The state that was off takes over the strength of the one that now is."""
    old = gate.causes[cause]
    rows = _swapping(old.effects.shape[0], old.off, off)
    return _with_cause(gate, cause, Cause(off, Table(old.effects.weights[rows])))


def set_node_off(gate: Gate, off: int) -> Gate:
    """Strengths stay with their level. Choosing the strongest level turns the whole scale round."""
    if off == gate.levels[-1]:
        levels = gate.levels[::-1]
    else:
        levels = (off, *(level for level in gate.levels if level != off))
    columns = [gate.levels[levels.index(state)] for state in range(len(levels))]
    causes = tuple(Cause(cause.off, Table(cause.effects.weights[:, columns])) for cause in gate.causes)
    return Gate(levels, causes, Table(gate.leak.weights[columns]), gate.conjunctive)
