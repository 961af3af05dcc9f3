"""Running a model forwards. All its randomness is a row of normal scores, one for each draw or table."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from bnengine.arrays import Floats
from bnengine.formulas.evaluation import Drawer, evaluate
from bnengine.formulas.families import FAMILIES
from bnengine.formulas.families.family import Array
from bnengine.formulas.functions import special
from bnengine.formulas.tree import Draw, Name, Number, names, walk
from bnengine.solving.quantities.question import Question

SLOW_FAMILIES = ("PERT", "Beta", "Gamma", "StudentT")
_SCORES = np.linspace(-8, 8, 1025)
Values = dict[Name, Array]


@lru_cache(maxsize=1024)
def _quantiles(drawn: Draw) -> Floats:
    return evaluate(drawn, {}, lambda _, given: FAMILIES[drawn.family].value(_SCORES, *given))


def draw_value(drawn: Draw, given: list[Array], scores: Array) -> Array:
    """A slow inverse with fixed parameters is interpolated, to about five digits."""
    fixed = all(isinstance(each, Number) for each in drawn.arguments)
    if fixed and drawn.family in SLOW_FAMILIES and np.size(scores) > len(_SCORES):
        # The scores are evenly spaced, which saves the search that `np.interp` makes.
        quantiles = _quantiles(drawn)
        place = (np.clip(scores, _SCORES[0], _SCORES[-1]) - _SCORES[0]) / (_SCORES[1] - _SCORES[0])
        below = _index(place)
        return quantiles[below] + (place - below) * np.diff(quantiles, append=quantiles[-1])[below]
    return FAMILIES[drawn.family].value(scores, *given)


def drawer_from(scores: Floats, first: int) -> Drawer:
    """Each draw takes the next row of the scores."""
    rows = iter(scores[first:])
    return lambda drawn, given: draw_value(drawn, given, next(rows))


class Simulation:
    """`columns[name]` are the scores that a variable takes, and `reads[name]` the variables that it reads."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.columns: dict[Name, range] = {}
        self.reads: dict[Name, list[Name]] = {}
        self.width = 0
        for name in question.order:
            if node := question.tables.get(name):
                self.reads[name] = [Name(question.model.nodes[key].name) for key in node.parents]
                count = 1
            else:
                self.reads[name] = names(question.trees[name])
                count = sum(isinstance(part, Draw) for part in walk(question.trees[name]))
            self.columns[name] = range(self.width, self.width + count)
            self.width += count

    def run(self, scores: Floats, flatten: float = 0.0) -> tuple[Values, Floats]:
        """The values, and the log weights from all findings but observed numbers. `scores` has a row for each
        column. With the chance `flatten`, a table's possible states are picked evenly, and weighed for it."""
        question = self.question
        values: Values = {}
        log_weights = np.zeros(scores.shape[1])
        with np.errstate(divide="ignore", invalid="ignore"):
            for name in question.order:
                if name in question.tables:
                    values[name], weight = self._pick(name, values, scores, flatten)
                else:
                    values[name] = self.value(name, values, scores)
                    weight = self._likelihood(name, values[name])
                log_weights += np.log(weight)
        return values, log_weights

    def value(self, name: Name, values: Values, scores: Floats) -> Floats:
        tree = self.question.trees[name]
        draw = drawer_from(scores, self.columns[name].start)

        def drawer(drawn: Draw, given: list[Array]) -> Array:
            if drawn is not tree or name not in self.question.observed:
                return draw(drawn, given)
            family = FAMILIES[drawn.family]  # an observed draw need not be made
            known = np.where(family.is_point(*given), given[0], self.question.observed[name])
            return np.where(family.valid(*given), known, np.nan)

        return np.broadcast_to(evaluate(tree, values, drawer), scores.shape[1:])

    def above(self, start: Iterable[Name]) -> list[Name]:
        """These variables and all that they read, parents first."""
        found = set(start)
        for name in reversed(self.question.order):
            if name in found:
                found.update(self.reads[name])
        return [name for name in self.question.order if name in found]

    def _likelihood(self, name: Name, value: Floats) -> Array:
        if name in self.question.weights:
            return np.where(np.isnan(value), 1.0, self.question.weights[name][_index(value)])
        return (
            self.question.ranges[name].holds(value) | np.isnan(value) if name in self.question.ranges else 1.0
        )

    def _pick(self, name: Name, values: Values, scores: Floats, flatten: float) -> tuple[Floats, Array]:
        table = self.question.tables[name].distribution.probabilities * self.question.weights.get(name, 1.0)
        shape = table.shape[:-1]
        row: Array = 0
        for parent, size in zip(self.reads[name], shape, strict=True):
            row = row * size + _index(values[parent])
        rows = table.reshape(-1, table.shape[-1])
        if len(rows) > scores.shape[1]:  # only those in use are worth working out
            rows = rows[row]
            row = np.arange(scores.shape[1])
        chances = rows / rows.sum(1, keepdims=True)
        if flatten:
            chances = (1 - flatten) * chances + flatten * (rows > 0) / (rows > 0).sum(1, keepdims=True)
        reached = chances.cumsum(1)
        score = scores[self.columns[name].start]
        state = np.zeros(len(score))
        for threshold in special().ndtri(reached[:, :-1] / reached[:, -1:]).T:
            state += threshold[row] < score
        if not flatten and name not in self.question.weights:
            return state, 1.0
        return state, np.nan_to_num(rows / chances)[row, _index(state)]


def _index(states: Array) -> Array:
    """What is undefined takes the first place."""
    return np.fmax(states, 0).astype(np.int64)
