"""How likely a node's parents are, without evidence: the weights by which rows are averaged."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bnengine.cancel import NEVER, Cancel
from bnengine.errors import MethodError
from bnengine.model import Network, Table
from bnengine.model.distributions import Floats

if TYPE_CHECKING:
    from bnengine.inference.factors import Factors

MEMORY = 6e8  # bytes
SAMPLES = 200_000


def prior_joint(network: Network, ids: Sequence[int], cancel: Cancel = NEVER) -> Floats:
    """One axis per node given. Where exact weights are out of reach they are sampled, so that no edit
    is refused for the network's size."""
    from bnengine.inference import elimination
    from bnengine.inference.factors import Factors

    factors = Factors.given(network, {}, ids)
    variables = [factors.variable[node_id] for node_id in ids]
    try:
        steps = elimination.schedule(factors, set(variables), cancel=cancel)
        for last in elimination.run(factors, steps, MEMORY):  # noqa: B007
            cancel.check()
    except MethodError:
        return _sampled(factors, variables, cancel)
    ascending = sorted(variables)
    joint: Floats = np.exp(last.spread_over(ascending))
    return joint.transpose([ascending.index(each) for each in variables])


def _sampled(factors: "Factors", variables: list[int], cancel: Cancel) -> Floats:
    from bnengine.inference.samplers.forward import forward_program

    program, random = forward_program(factors, "direct", cancel)[0], np.random.default_rng(0)
    counts = np.zeros([factors.sizes[variable] for variable in variables])
    for _ in range(math.ceil(SAMPLES / program.batch)):
        np.add.at(counts, tuple(program.draw(program.batch, random)[0][:, variables].T), 1)
    return counts / counts.sum()


def average(table: Table, joint: Floats, axes: tuple[int, ...]) -> Floats:
    """The rows averaged over some parent axes, each by its probability given the other parents.

    `joint` has the table's parent axes. Rows that agree are kept exactly as entered, and an average of
    nothing but placeholders is a placeholder.
    """
    joint = joint[..., None]
    # Where the other parents cannot occur, fall back on the plain marginal, and then on equal shares.
    others = tuple(axis for axis in range(joint.ndim) if axis not in axes)
    marginal = joint.sum(others, keepdims=True) if joint.any() else 1.0
    weights = np.where(joint.sum(axes, keepdims=True) > 0, joint, marginal)
    mixed = (table.probabilities * (weights / weights.sum(axes, keepdims=True))).sum(axes)
    agreed = (np.ptp(table.weights, axes) == 0).all(-1, keepdims=True)
    blank = table.placeholder_rows.reshape(*table.shape[:-1], 1).all(axes)
    return np.where(blank, 0.0, np.where(agreed, table.weights.max(axes), mixed))
