"""What to ask next: each doubted row's share of the variance of an output.

A share is that of the best straight-line fit of the output to the row, over the draws. A posterior is nearly
linear in any one row, so this is close to the row's first-order Sobol index.
"""

from typing import NamedTuple

import numpy as np

from bnengine.analysis.doubt.study import Study, mean_of
from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.errors import ModelError
from bnengine.model import Network, NodeType
from bnengine.model.definitions.base import Scope
from bnengine.model.evidence import NamedEvidence
from bnengine.solving.solver import Solver

DEFAULT_DRAWS = 4000
NOISE = 3  # standard errors of a share, below which a row is taken to have none


class RowShare(NamedTuple):
    """A row of one of a node's `tables`, counted with the last parent fastest, and the cases it is worth."""

    node: str
    part: int
    row: int
    label: str
    cases: float
    share: float


def variance_shares(
    solver: Solver,
    target: str | None = None,
    state: str | None = None,
    evidence: NamedEvidence | None = None,
    *,
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    cancel: Cancel = NEVER,
) -> list[RowShare]:
    """The largest first. The output is the probability of `state`; without one, the target's mean or else
    its whole posterior. For a decision it is its options' gaps; with no target, the expected utility."""
    study = Study(solver, evidence, [target] if target else [], draws, seed, cancel)
    if not study.draws.blocks:
        return []
    outputs = _outputs(study, state)
    outputs = outputs - outputs.mean(0)
    variance = (outputs**2).sum() / draws
    if variance < 1e-24 * max(1.0, float(np.abs(outputs).max())):
        return []
    rows = study.draws
    covariances = np.zeros((len(rows.means), outputs.shape[1]))
    start = 0
    for batch in study.batches():
        covariances += (batch - rows.means).T @ outputs[start : (start := start + len(batch))] / draws
    # The inverse of a Dirichlet's covariance is (N + 1) / p along the diagonal.
    by_cell = np.divide((covariances**2).sum(1), rows.means, np.zeros(len(rows.means)), where=rows.means > 0)
    freedoms = np.add.reduceat((rows.means > 0).astype(float), rows.row_starts) - 1
    shares = np.add.reduceat(by_cell, rows.row_starts) * (rows.cases + 1) / variance - freedoms / draws
    shares[shares < NOISE * np.sqrt(2 * freedoms) / draws] = 0
    shares /= max(1.0, shares.sum())
    places = [(block, int(row)) for block in rows.blocks for row in block.table.doubted_rows]
    found = [
        RowShare(
            block.node.name,
            block.part,
            row,
            row_label(study.model, block.node.name, block.part, row),
            cases,
            share,
        )
        for (block, row), cases, share in zip(places, rows.cases.tolist(), shares.tolist(), strict=True)
        if share
    ]
    return sorted(found, key=lambda each: -each.share)


def row_label(network: Network, name: str, part: int, row: int) -> str:
    node, parents = network.scope(network[name])
    if not node.distribution.has_full_table:
        cause = parents[part].describe_state(row) if part < len(parents) else ""
        return f"Effect of {cause} on {node.label}" if cause else f"Leak of {node.label}"
    given = Scope(node, parents).describe_row(row)
    return f"{node.label} if {given}" if given else node.label


def _outputs(study: Study, state: str | None) -> Floats:
    """Draws × numbers."""
    if len(study.targets) > 1:
        raise ModelError('Name one step of the target, such as "Rain[3]".')
    node = study.targets[0] if study.targets else None
    if node is None or node.type is not NodeType.CHANCE:
        if study.solution is None:
            raise ModelError("Choose the node whose doubt is to be explained.")
        if node is None or node.type is NodeType.UTILITY:
            total, utilities = study.kept()
            return (total if node is None else utilities[node.name])[:, None]
        if [node.name] != study.solution.open[:1]:
            raise ModelError(f"Only the first open decision can be the target, which {node.label} is not.")
        options = np.column_stack([each for each in study.searched()[1].values() if np.isfinite(each).all()])
        gaps: Floats = options - options.mean(1, keepdims=True)
        return gaps
    solved, _, answers = study.posteriors()[node.name]
    if state is not None:
        return answers[:, [node.state_index(state)]]
    means = mean_of(solved, answers)
    return answers if means is None else means[:, None]
