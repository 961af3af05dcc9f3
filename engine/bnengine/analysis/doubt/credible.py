"""Central 90% credible intervals on posteriors, means and expected utilities."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from bnengine.analysis.doubt.study import DEFAULT_DRAWS, Drawn, Study, mean_of
from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.editing.doubt import TAIL
from bnengine.errors import ModelError
from bnengine.inference.credible import Credible, Interval
from bnengine.inference.result import Result
from bnengine.model import Feature, Node
from bnengine.model.evidence import NamedEvidence
from bnengine.solving.solver import Solver


def credible_intervals(
    solver: Solver,
    evidence: NamedEvidence | None = None,
    targets: Iterable[str] | None = None,
    *,
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    cancel: Cancel = NEVER,
    result: Result | None = None,
) -> Credible:
    """The spread of the query over draws of every row that says how many cases it is worth. `result` is the
    query's own answer, if that is at hand."""
    if draws < 20:
        raise ModelError("A 90% interval needs at least 20 draws.")
    targets = targets if targets is None or isinstance(targets, str) else list(targets)
    study = Study(solver, evidence, targets, draws, seed, cancel)
    model = study.model
    found = Credible([model.nodes[key].name for key in study.draws.of_node], study.certain())
    if not found.doubted:
        return found
    found.draws = draws
    drawn = study.posteriors()
    if Feature.QUANTITIES in model.features:
        result = solver.query(evidence, targets, cancel=cancel) if result is None else result
        drawn = {name: _centred(each, model[name], result) for name, each in drawn.items()}
    every = np.concatenate([np.empty((draws, 0)), *(each.posteriors for each in drawn.values())], 1)
    ends = iter(_intervals(every))
    for name, (node, _, posteriors) in drawn.items():
        own = dict(zip(node.state_names, ends, strict=False))
        if model[name].states:
            found.states[name] = own
        if (means := mean_of(node, posteriors)) is not None:
            [found.means[name]] = _intervals(means[:, None])
    if study.solution:
        kept, utilities = study.kept()
        best, options = study.searched()
        [found.expected_utility] = _intervals(kept[:, None])
        found.means |= {name: _intervals(each[:, None])[0] for name, each in utilities.items()}
        if allowed := {name: each for name, each in options.items() if np.isfinite(each).all()}:
            table = np.column_stack(list(allowed.values()))
            found.options = {study.solution.open[0]: dict(zip(allowed, _intervals(table), strict=True))}
            leading = table >= table.max(1, keepdims=True) - study.solution.diagram.tie
            shares = (leading / leading.sum(1, keepdims=True)).mean(0)
            found.chance_best = dict(zip(allowed, shares.tolist(), strict=True))
        gain = float((best - kept).mean())
        found.value_of_certainty = gain if gain > study.solution.diagram.tie else 0.0
    return found


def add_intervals(
    result: Result,
    solver: Solver,
    evidence: NamedEvidence | None,
    targets: Iterable[str] | None = None,
    **options: Any,
) -> Credible:
    """Sets `result.credible`, for the query that gave the result. What is not identifiable gets none."""
    found = result.credible = credible_intervals(solver, evidence, targets, result=result, **options)
    for name in result.unidentified:
        found.states.pop(name, None)
        found.means.pop(name, None)
    return found


def _centred(drawn: Drawn, original: Node, result: Result) -> Drawn:
    """Draws can afford only coarse bins. Those get a change right, and the query's own answer the level."""
    node, standing, posteriors = drawn
    if original.states:
        true = np.array(list(result[node.name].values()))
        scaled = posteriors * np.divide(true, standing, out=np.zeros_like(true), where=standing > 0)
        return drawn._replace(posteriors=scaled / scaled.sum(1, keepdims=True))
    mean = result.quantity(node.name).mean
    values = np.array(node.values)
    values = values + (math.inf if mean is None else mean - standing @ values)
    return drawn._replace(node=replace(node, values=tuple(values.tolist()), intervals=()))


def _intervals(answers: Floats) -> list[Interval]:
    """For each column. The median-unbiased quantiles, without the cost of `np.quantile` on many columns."""
    count = len(answers)
    ordered = np.sort(np.ascontiguousarray(answers.T))
    ends = []
    for level in (TAIL, 1 - TAIL):
        below, part = divmod((count + 1 / 3) * level - 2 / 3, 1)
        ends.append(ordered[:, int(below)] + part * (ordered[:, int(below) + 1] - ordered[:, int(below)]))
    return list(zip(ends[0].tolist(), ends[1].tolist(), strict=True))
