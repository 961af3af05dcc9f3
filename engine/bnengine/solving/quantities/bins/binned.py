"""A model with quantities as a plain network, for other tools' files and for work that needs tables."""

import contextlib
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bnengine.arrays import Floats
from bnengine.cancel import NEVER, Cancel
from bnengine.errors import UnsupportedError
from bnengine.inference.solver import DEFAULT_MEMORY
from bnengine.model import Evidence, Finding, Kind, Network, Node, Table, make_states
from bnengine.solving.backend import Settings
from bnengine.solving.quantities.bins.cells import Cells
from bnengine.solving.quantities.bins.grid import Belief, Grid
from bnengine.solving.quantities.bins.refinement import ROUGH_BINS, Refinement
from bnengine.solving.quantities.bins.steps import NotBinnableError
from bnengine.solving.quantities.faults import check_defined
from bnengine.solving.quantities.question import Question


class Binned(NamedTuple):
    """`network` has the model's ids and names, and then the `helpers`: the parts of long formulas.

    `evidence` says on it what the findings, and any enforced bounds, said on the model.
    """

    network: Network
    evidence: dict[int, Finding]
    helpers: list[int]


def binned(
    model: Network,
    evidence: Evidence | None = None,
    bins: int = 64,
    *,
    most_cells: float = math.inf,
    memory: float = DEFAULT_MEMORY,
    cancel: Cancel = NEVER,
) -> Binned:
    """A model of chance nodes, with about so many bins for each quantity, placed to suit the evidence.
    There are fewer where all the tables together would have over `most_cells`.

    Each bin's mean is in `values`. A quantity without point masses has `intervals` too. One that is observed
    has two states, the number and any other; its children already hold that number.
    """
    findings = evidence or {}
    question = Question(model, findings, model.nodes)
    check_defined(question)
    try:
        refinement = Refinement(question, Settings(memory, False), cancel)
        # A model that is too wide to solve may still have small tables. Its bins then follow a first guess.
        with contextlib.suppress(NotBinnableError):
            list(refinement.find_posterior())
        return _lowered(question, refinement, bins, most_cells, cancel)
    except NotBinnableError:
        raise UnsupportedError(
            "These quantities cannot be put in bins: too many meet in one formula, or one is too jagged."
        ) from None


@np.errstate(all="ignore")
def _lowered(
    question: Question, refinement: Refinement, bins: int, most_cells: float, cancel: Cancel
) -> Binned:
    model = question.model
    passes = refinement.passes
    grids, cells = passes.lay_out(refinement.beliefs, bins)
    size = sum(math.prod(each.shape) * len(grids.get(name, ())) for name, each in cells.items())
    if size > most_cells:  # they grow at most with the cube of the bins, as where two quantities are added
        fewer = max(ROUGH_BINS, int(bins * (most_cells / size) ** (1 / 3)))
        grids, cells = passes.lay_out(refinement.beliefs, fewer)
    nodes = {node.id: node for node in question.tables.values()}
    evidence = {key: each for key, each in question.findings.items() if model.nodes[key].states}
    taken = set(model.ids)
    for name, step in passes.steps.items():
        cancel.check()
        key = passes.ids[name]
        parents = tuple(passes.ids[each] for each in step.inputs)
        if name in question.observed:
            value = question.observed[name]
            fields: dict[str, Any] = {
                "states": make_states([f"{value:.10g}", "other"]),
                "values": (value, value),
            }
            table = _likelihood_table(cells[name], value, passes.readings.get(name, 0))
            evidence[key] = Finding.observed(0)
        else:
            fields = {} if step.states else _as_states(grids[name], refinement.beliefs.get(name))
            table = cells[name].table(grids[name])
        if key in model.nodes:
            nodes[key] = replace(model.nodes[key], parents=parents, distribution=Table(table), **fields)
        else:
            helper = next(
                each
                for count in range(1, len(taken) + 2)
                if (each := f"{name.name} part {count}") not in taken
            )
            taken.add(helper)
            nodes[key] = Node(key, helper, parents=parents, distribution=Table(table), **fields)
    for name, weights in passes.weights(grids).items():
        if name in question.ranges:
            evidence[passes.ids[name]] = Finding.ruled_out(np.flatnonzero(weights == 0).tolist())
    for key, finding in question.findings.items():
        if finding.kind is Kind.INTERVENTION and not model.nodes[key].states:
            evidence[key] = Finding.intervention(0)
    helpers = [key for key in nodes if key not in model.nodes]
    ordered = [nodes[key] for key in (*model.nodes, *helpers)]
    return Binned(
        Network(ordered, model.name, model.description, annotations=model.annotations), evidence, helpers
    )


def _likelihood_table(cells: Cells, value: float, reading: int) -> Floats:
    logs = cells.likelihoods(value)[reading]
    likelihood = np.exp(logs - logs.max()) / 2
    return np.stack([likelihood, 1 - likelihood], -1)


def _as_states(grid: Grid, belief: Belief | None) -> dict[str, Any]:
    values = np.nan_to_num((grid.lows + grid.highs) / 2)
    if belief and belief.shape and len(grid.edges) and not grid.whole:
        edges, masses = belief.shape.divided(16)
        # Each bin's mean, from the running totals of mass and of mass × distance from the centre.
        centre = belief.shape.centre
        moments = masses * ((edges[1:] + edges[:-1]) / 2 - centre)
        mass, moment = (
            np.diff(np.interp(grid.edges, edges, np.append(0, each.cumsum()))) for each in (masses, moments)
        )
        middles = values[grid.bins]
        width = np.diff(grid.edges)
        values[grid.bins] = np.where(
            mass > 1e-12,
            np.clip(centre + moment / mass, middles - 0.45 * width, middles + 0.45 * width),
            middles,
        )
    ends = list(zip(grid.lows.tolist(), grid.highs.tolist(), strict=True))
    for digits in (4, 6, 9, 17):
        names = [
            f"{low:.{digits}g}" if low == high else f"{low:.{digits}g} to {high:.{digits}g}"
            for low, high in ends
        ]
        if len(set(names)) == len(names):
            break
    if grid.undefined:
        names[-1] = "undefined"
    only_bins = grid.has_width and not len(grid.atoms) and not grid.undefined
    intervals = tuple(grid.edges.tolist()) if only_bins else ()
    return {"states": make_states(names), "values": tuple(values.tolist()), "intervals": intervals}
