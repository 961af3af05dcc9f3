"""Searching for arrows on complete cases. Variables go by their place, and a graph is each one's parents."""

import math
from collections.abc import Callable

import numpy as np

from bnengine.cancel import Cancel
from bnengine.inference.kernels.wiring import Bytes
from bnengine.learning.cases import merged_rows
from bnengine.learning.cores import share
from bnengine.learning.kernels import arrows
from bnengine.learning.kernels.arrows import FORBIDDEN, NONE, REQUIRED, REVERSE, TIE
from bnengine.learning.kernels.rows import States
from bnengine.model.distributions import Floats, Ints

Graph = list[tuple[int, ...]]
PLAIN_WORK = 3_000  # rows × variables², up to which the compiler is not worth loading
REMEMBERED_SCORES = 2**24


class Scorer:
    """BDeu with a `sample_size`. Otherwise BIC, or with `penalised` off the bare log likelihood."""

    def __init__(
        self,
        states: States,
        weights: Floats,
        sizes: Ints,
        rules: Bytes,
        most_parents: int,
        cancel: Cancel,
        sample_size: float = 0.0,
        penalised: bool = True,
    ) -> None:
        distinct, merged, _ = merged_rows(states, weights)
        penalty = max(0.0, math.log(weights.sum())) / 2 if penalised and not sample_size else 0.0
        self._data = (distinct.T.copy(), merged, sizes, penalty, float(sample_size))
        self.sizes, self.rules, self.most_parents, self.cancel = sizes, rules, most_parents, cancel
        self.plain = distinct.size * len(sizes) <= PLAIN_WORK
        self._kernel = arrows.score_changes.pick(self.plain, cancel)
        self._rows = len(distinct)
        self._known: dict[tuple[int, tuple[int, ...]], tuple[float, Floats]] = {}

    def gains(self, child: int, parents: tuple[int, ...]) -> tuple[float, Floats]:
        """(the child's score; its change as each variable joins or leaves the parents, or -inf)."""
        if (child, parents) not in self._known:
            self.cancel.check()
            sizes, given = self.sizes, np.array(parents, np.int64)
            room = arrows.MOST_CELLS // math.prod(sizes[given].tolist(), start=int(sizes[child]))
            welcome = (self.rules[child] != FORBIDDEN) & (sizes <= room) & (sizes > 1)
            welcome[given] = False
            newcomers = np.flatnonzero(welcome & (len(parents) < self.most_parents and sizes[child] > 1))
            scores = np.full(len(sizes), -np.inf)

            def work(core: int, part: slice) -> None:
                own = np.empty(len(sizes)) if core else scores
                self._kernel(*self._data, child, given, newcomers[part], own)
                if core:
                    scores[newcomers[part]] = own[newcomers[part]]

            share(work, len(newcomers), self._rows * len(newcomers))
            score, scores[child] = scores[child], -np.inf
            if len(self._known) * len(sizes) > REMEMBERED_SCORES:
                self._known.clear()
            self._known[child, parents] = score, scores - score
        return self._known[child, parents]

    def total(self, graph: Graph) -> float:
        return math.fsum(self.gains(child, parents)[0] for child, parents in enumerate(graph))


def required_graph(rules: Bytes) -> Graph:
    return [tuple(np.flatnonzero(row == REQUIRED).tolist()) for row in rules]


class _Walk:
    """A graph, with the gain of every move from it."""

    def __init__(self, scorer: Scorer, graph: Graph) -> None:
        count = len(graph)
        self._scorer, self.graph, self._scores = scorer, list(graph), [0.0] * count
        self.gains = np.empty((count, count))
        self.parents = np.full((count, max(min(scorer.most_parents, count), *map(len, graph)) + 1), -1)
        self.score = 0.0
        for child, parents in enumerate(graph):
            self.set(child, parents)

    def set(self, child: int, parents: tuple[int, ...]) -> None:
        score, self.gains[child] = self._scorer.gains(child, parents)
        self.score += score - self._scores[child]
        self.graph[child], self._scores[child] = parents, score
        self.parents[child, : len(parents)] = parents
        self.parents[child, len(parents) :] = -1

    def toggle(self, child: int, parent: int) -> None:
        self.set(child, tuple(sorted({*self.graph[child]} ^ {parent})))


def climb(scorer: Scorer, start: Graph, patience: int, advance: Callable[[float], None]) -> Graph:
    """Hill climbing with tabu (Glover 1989): always take the best move, even downhill, but leave a pair of
    variables alone for a while after changing its arrow. Ends after `patience` moves without a new best."""
    walk, count = _Walk(scorer, start), len(start)
    best, best_score, best_turn = list(start), walk.score, 0
    tabu_until = np.zeros((count, count), np.int64)
    tenure = max(3, count // 2)
    best_move, turn = arrows.best_move.pick(scorer.plain, scorer.cancel), 0
    while turn - best_turn <= patience:
        record = best_score - walk.score + TIE
        move, child, parent = best_move(walk.gains, walk.parents, scorer.rules, tabu_until, turn, record)
        if move == NONE:
            break
        turn += 1
        walk.toggle(child, parent)
        if move == REVERSE:
            walk.toggle(parent, child)
        if walk.score > best_score + TIE:
            best, best_score, best_turn = list(walk.graph), walk.score, turn
        else:
            tabu_until[child, parent] = tabu_until[parent, child] = turn + tenure
        advance(1 - math.exp(-turn / (2 * count + patience)))
    return best


def augmenting_tree(scorer: Scorer, label: int, tiers: Floats, advance: Callable[[float], None]) -> Graph:
    """Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt 1997): the class is a parent of every
    other variable, and those form the tree of most mutual information given the class.

    Prim's algorithm grows it, earlier tiers first. A variable also waits for its required parents, which
    take the place of its parent in the tree.
    """
    rules, count = scorer.rules, len(scorer.rules)
    graph = required_graph(rules)
    gains = np.full((count, count), -np.inf)
    for child in range(count):
        if child != label:
            if rules[child, label] != FORBIDDEN:
                graph[child] = tuple(sorted({*graph[child], label}))
            if set(graph[child]) <= {label}:
                gains[child] = scorer.gains(child, graph[child])[1]
        advance((child + 1) / count)
    gains[:, label] = -np.inf
    waiting = np.arange(count) != label
    awaited = (rules == REQUIRED)[:, waiting].sum(1)
    barred = (rules == FORBIDDEN).sum(1)
    best_gain, best_parent = np.full(count, -np.inf), np.zeros(count, np.int64)
    while len(ready := np.flatnonzero(waiting & (awaited == 0))):
        ready = ready[~(tiers[ready] > np.fmin.reduce(tiers[ready]))]
        child = int(ready[best_gain[ready].argmax()])
        if best_gain[child] > -np.inf:
            graph[child] = tuple(sorted({*graph[child], int(best_parent[child])}))
        else:
            child = int(ready[barred[ready].argmax()])  # a root, which loses least by having no parent
        waiting[child] = False
        awaited -= rules[:, child] == REQUIRED
        better = gains[:, child] > best_gain + TIE
        best_gain[better], best_parent[better] = gains[better, child], child
    return graph
