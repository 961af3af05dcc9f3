"""How likely a node's parents are, without evidence: the weights by which rows are averaged."""

from collections.abc import Sequence

import numpy as np

from bnengine.cancel import NEVER, Cancel
from bnengine.model import Network, Table
from bnengine.model.distributions import Floats


def prior_joint(network: Network, ids: Sequence[int], cancel: Cancel = NEVER) -> Floats:
    """One axis per node given."""
    from bnengine.inference.solver import Solver

    above = Network(network.nodes[node_id] for node_id in sorted(network.ancestors(ids)))
    names = [network.nodes[node_id].name for node_id in ids]
    return Solver(above, quick=True).joint(names, {}, cancel=cancel)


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
