"""Importance sampling, for models too wide for bins. The proposal learns where the evidence leads."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bnengine.arrays import Bools, Floats, sums
from bnengine.cancel import Cancel
from bnengine.cores import side_by_side
from bnengine.errors import MethodError
from bnengine.formulas.evaluation import branch_taken, evaluate
from bnengine.formulas.families import FAMILIES
from bnengine.formulas.families.family import Array
from bnengine.formulas.functions import nearly_equal
from bnengine.formulas.tree import Draw, Name, Tree, is_choice, parts, walk
from bnengine.model import Node
from bnengine.numeric.piecewise import Piecewise
from bnengine.numeric.posterior import NumericPosterior
from bnengine.solving.quantities import pivots, tails
from bnengine.solving.quantities.proposal import Proposal, effective_size, normalised
from bnengine.solving.quantities.question import Question
from bnengine.solving.quantities.result import QuantityResult
from bnengine.solving.quantities.simulation import Simulation, Values, drawer_from

DEFAULT_SAMPLES = 200_000
MOST_VALUES = 30_000_000  # kept in memory, over all targets
FIRST_BATCH = 4096
BATCH = 32_768
BATCHES_AT_ONCE = 4  # each with its own generator, so that the numbers do not depend on the cores
FEWEST_EFFECTIVE = 100
LEARNING_ROUNDS = 12


class Batch(NamedTuple):
    """Weighted samples. `densities` counts the observations that were not a point mass."""

    values: Values
    log_weights: Floats
    densities: Floats

    def ranked(self) -> Floats:
        """The log weights, without the samples that a point mass outranks."""
        possible = self.log_weights > -np.inf
        fewest = self.densities[possible].min(initial=np.inf)
        return np.where(possible & (self.densities == fewest), self.log_weights, -np.inf)


class Sampler:
    """Turns scores into weighted samples."""

    def __init__(self, question: Question, random: np.random.Generator) -> None:
        self.question = question
        self.simulation = Simulation(question)
        self.pivots: dict[Name, list[pivots.Pivot]] = {}
        scores = random.standard_normal((self.simulation.width, 512))
        values = self.simulation.run(scores, 0.5)[0] if question.observed else {}
        for name in question.observed:
            open_rows = self._drawn(name, values, scores)[0]
            is_point_mass = nearly_equal(values[name], question.observed[name]).any()
            if open_rows.any() and not is_point_mass:
                self.pivots[name] = pivots.choose_pivots(
                    self.simulation, name, open_rows, list(self.pivots), scores
                )

    def _drawn(self, name: Name, values: Values, scores: Floats) -> tuple[Bools, Floats, Floats]:
        """Where the observed variable is not itself a draw; and elsewhere the draw's log density, and whether
        that is a density and not a probability."""
        count = scores.shape[1]
        open_rows = np.ones(count, bool)
        log_density = np.zeros(count)
        densities = np.zeros(count)

        def value(tree: Tree, start: int) -> Floats:
            return evaluate(tree, values, drawer_from(scores, start))

        def visit(tree: Tree, start: int, taken: Array) -> None:
            sizes = [sum(isinstance(each, Draw) for each in walk(part)) for part in parts(tree)]
            starts = (start + np.cumsum([0, *sizes])).tolist()
            if isinstance(tree, Draw):
                family = FAMILIES[tree.family]
                given = family.completed(list(map(value, tree.arguments, starts)))
                here = np.broadcast_to(taken & ~family.is_point(*given), count)
                found = family.log_density(np.float64(self.question.observed[name]), *given)
                log_density[here] = np.broadcast_to(np.where(family.valid(*given), found, -np.inf), count)[
                    here
                ]
                densities[here] = not family.whole
                open_rows[here] = False
            elif is_choice(tree):
                index = branch_taken(tree, value(tree.arguments[0], start))
                for position, branch in enumerate(tree.arguments[1:]):
                    visit(branch, starts[position + 1], taken & (index == position))

        visit(self.question.trees[name], self.simulation.columns[name].start, np.True_)
        return open_rows, log_density, densities

    def weigh(self, scores: Floats, log_ratio: Floats) -> Batch:
        """`log_ratio` is the log of the prior over the proposal. The pivots' scores are overwritten."""
        question = self.question
        densities = np.zeros(scores.shape[1])
        moved = {}
        for name, chosen in self.pivots.items():
            open_rows = self._drawn(name, self.simulation.run(scores)[0], scores)[0]
            moved[name], log_density = pivots.solve(
                self.simulation, chosen, open_rows, scores, question.observed[name]
            )
            log_ratio = log_ratio + log_density
            densities += moved[name]
        values, log_weights = self.simulation.run(scores)
        for name, wanted in question.observed.items():
            open_rows, log_density, is_density = self._drawn(name, values, scores)
            missed = open_rows & ~moved.get(name, np.False_) & ~nearly_equal(values[name], wanted)
            log_weights += np.where(missed, -np.inf, log_density)
            densities += is_density
        for value in values.values():
            log_weights[np.isnan(value)] = -np.inf  # negligible, or `check_defined` would have raised
        return Batch(values, np.nan_to_num(log_weights + log_ratio, nan=-np.inf, neginf=-np.inf), densities)


@np.errstate(all="ignore")
def solve(
    question: Question,
    method: str,
    samples: int | None,
    seed: int,
    cancel: Cancel,
    progress: Callable[[QuantityResult], None] | None,
) -> QuantityResult:
    """With the method "importance" the proposal learns; with any other it stays the prior."""
    random = np.random.default_rng(seed)
    sampler = Sampler(question, random)
    proposal = Proposal(
        sampler.simulation.width, [each.column for chosen in sampler.pivots.values() for each in chosen]
    )
    has_evidence = bool(question.weights or question.observed or question.ranges)
    for _ in range(LEARNING_ROUNDS if has_evidence and method == "importance" else 0):
        cancel.check()
        scores, log_ratio = proposal.draw(random, 2 * FIRST_BATCH)
        if proposal.learn(scores, sampler.weigh(scores, log_ratio).ranked()):
            break
    size = len(question.order) + sampler.simulation.width
    wanted = [Name(node.name) for node in question.targets]
    samples = samples or min(DEFAULT_SAMPLES, max(FIRST_BATCH, MOST_VALUES // max(1, len(wanted), size // 4)))
    most = min(BATCH, max(64, MOST_VALUES // (BATCHES_AT_ONCE * size)))
    counts = np.diff([0, *range(min(FIRST_BATCH, most), samples, most), samples]).tolist()

    def draw(task: tuple[np.random.Generator, int]) -> Batch:
        cancel.check()
        batch = sampler.weigh(*proposal.draw(*task))
        return batch._replace(values={name: batch.values[name] for name in wanted})

    batches: list[Batch] = []
    for batch in side_by_side(draw, zip(random.spawn(len(counts)), counts, strict=True), BATCHES_AT_ONCE):
        batches.append(batch)
        is_shown = len(batches) in (1, 3) and len(batches) < len(counts)
        if progress and is_shown and (early := _estimate(question, batches, method)) is not None:
            progress(early)
    if (result := _estimate(question, batches, method)) is not None:
        return result
    raise MethodError(
        f"Fewer than {FEWEST_EFFECTIVE} samples' worth fit the evidence, which may be impossible. "
        "Draw more samples, or observe less."
    )


def _estimate(question: Question, batches: list[Batch], method: str) -> QuantityResult | None:
    log_weights = Batch({}, *(np.concatenate(each) for each in list(zip(*batches, strict=True))[1:])).ranked()
    kept = log_weights > -np.inf
    weights = normalised(log_weights[kept])
    if effective_size(weights) < min(FEWEST_EFFECTIVE, 0.99 * len(kept)):
        return None
    heavy = tails.may_be_heavy(question)
    squared = weights**2

    def estimate(node: Node) -> tuple[Floats | NumericPosterior, Floats | None]:
        """The posterior and, where it has states, their errors."""
        name = Name(node.name)
        if name in question.known and not node.states:
            return Piecewise.point(question.known[name]), None
        values = np.concatenate([batch.values[name] for batch in batches])
        values = values if len(values) == len(weights) else values[kept]
        if not node.states:
            return _summary(values, weights, name in heavy), None
        states = values.astype(np.int64)
        shares = sums(states, weights, len(node.states))
        squares = sums(states, squared, len(node.states))
        variance = squares * (1 - shares) ** 2 + (squares.sum() - squares) * shares**2
        # A state that no sample took may still be about as likely as one sample.
        least = squares.sum() * (name not in question.known)
        return shares / shares.sum(), np.maximum(np.sqrt(variance), least)

    found = list(zip(question.targets, side_by_side(estimate, question.targets), strict=True))
    posteriors = {node.id: posterior for node, (posterior, _) in found}
    errors = {node.id: error for node, (_, error) in found if error is not None}
    top = log_weights.max()
    result = QuantityResult(
        question.model, posteriors, top + math.log(np.exp(log_weights - top).mean()), method
    )
    result.approximate(errors, bool(np.ptp(log_weights) > 0))
    result.samples = len(kept)
    result.effective_samples = effective_size(weights)
    return result


def _summary(values: Floats, weights: Floats, may_be_heavy: bool) -> Piecewise:
    posterior = Piecewise.of_samples(values, weights)
    squares = (values - weights @ values) ** 2
    variance = weights @ squares
    if may_be_heavy:
        far = max(3e-4, 30 / effective_size(weights))
        tails.drop_missing_moments(posterior, min(0.2, 40 * far), min(0.02, far), 1.2)
    body = posterior.quantile(0.95) - posterior.quantile(0.05)
    if not math.isfinite(variance) or (
        variance > 1e6 * body**2 > 0 and (weights * squares).max() > variance / 4
    ):
        posterior.mean = posterior.sd = None  # a rare case explodes, and one sample would set both
    if posterior.sd is None:
        spread = posterior.quantile(0.75) - posterior.quantile(0.25)
        posterior.error = spread / math.sqrt(effective_size(weights))
    elif variance > 0:
        of_sd = math.sqrt(weights**2 @ (squares - variance) ** 2 / variance) / 2
        posterior.error = max(math.sqrt(weights**2 @ squares), of_sd)
    return posterior
