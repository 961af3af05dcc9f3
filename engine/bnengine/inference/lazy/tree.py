"""Lazy propagation over the plan, the tables and the likelihoods of a junction tree."""

import math

import numpy as np

from bnengine.arrays import Floats, Ints
from bnengine.cancel import Cancel
from bnengine.cores import CORES, with_help
from bnengine.errors import CancelledError, ImpossibleEvidenceError
from bnengine.inference.junction_tree import JunctionTree
from bnengine.inference.kernels import sweep
from bnengine.inference.kernels import tree as rows
from bnengine.inference.lazy.kernels import evaluation, layout, messages, records, schedule, sources
from bnengine.inference.lazy.kernels.machine import LANES
from bnengine.inference.plan import Plan
from bnengine.memory import reserve

FACTORS_PER_VARIABLE = 12  # to begin with
HEADROOM = 3  # times the numbers that a query needs; blocks that are never used cost no memory
STEP_TIME = 100.0  # to write a step's recipes, in the unit of `kernels.wiring`'s times
MOST_SAVED = 2.0  # passes over the wired tree
PRICING_SHARE = 0.08  # of the time, once the wired tree has taken over; it halves whenever that stays quicker
LEAST_PRICING_SHARE = 0.01
WORTH_SHARING = 6e5  # waking a second thread, and waiting for it, takes a sixth of this
GAIN_OF_SHARING = 1.4


class _Workspace:
    """What one thread needs to compute a factor."""

    def __init__(self) -> None:
        self.frame = np.zeros((layout.FRAME_ROWS, layout.END + 1), np.int64)
        self.make_room(4096)

    def make_room(self, length: int) -> None:
        self.scratch = _aligned(length)
        self.lists = np.empty(length, np.uint32)


class LazyTree:
    """Follows the likelihoods of `tree`, which must be wired, and the tables that `edited` names.

    `memory` is the most, in bytes, that it may allocate. The arrays are described in `kernels.records`.
    """

    def __init__(self, tree: JunctionTree, memory: float) -> None:
        self._tree = tree
        self._most_values = memory / 8
        count = len(tree.sizes)
        bits, masks, self._extents = _scopes_as_bits(tree)
        self._steps = _steps(tree, masks)
        self._variables = np.zeros((count, 5), np.int64)
        self._variables[:, records.BIT] = bits
        self._variables[:, records.STATES] = tree.sizes
        self._variables[:, records.POSTERIOR] = tree.goals(list(range(count)))[0]
        self._model = (self._variables, *tree.factors.arrays[1:], tree.sources, tree.offsets)
        self._pass_time = float(tree.join_times.sum())
        self._saved = MOST_SAVED * self._pass_time
        self._pricing_share = PRICING_SHARE
        self._resting = 0  # queries that are left to the wired tree without pricing them
        self._marks = np.zeros(len(tree.slots), np.uint8)
        self._held = np.zeros(2 * records.LONGEST, np.int64)
        self._values = _aligned(2 * LANES)
        self._workspaces = (_Workspace(), _Workspace())
        self._is_shared = False  # whether the pending factors repay a second thread
        self._start_over(FACTORS_PER_VARIABLE * count + 2 * messages.MOST_PER_STEP)

    def edited(self, variable: int) -> None:
        self._variables[variable, records.EDITED] = 1

    def propagate(self, goals: Ints, states: int, cancel: Cancel) -> tuple[Floats, float] | None:
        """(the posteriors of the variables `goals` end to end, log P(evidence)). None if the wired tree
        would be quicker, if the memory is too small, or if a product might underflow."""
        if not (self._is_quicker(goals) and self._place(goals) and self._evaluate(cancel)):
            return None
        answers = np.empty(states)
        log_evidence = evaluation.read.pick()(
            self._variables, self._messages, self._factors, self._ranges, self._values, goals, answers
        )
        if log_evidence == -math.inf:
            raise ImpossibleEvidenceError
        return answers, log_evidence

    def _is_quicker(self, goals: Ints) -> bool:
        """Writes the recipes and prices them. With findings on most leaves little is barren, and the wired
        tree gains more from the zeros in the tables. Whichever takes over must first catch up, so time
        saved on earlier queries may be spent on this one."""
        if self._resting:
            self._resting -= 1
            return False
        self._revise()
        wired = schedule.wired_time.pick()(
            self._steps, self._messages, self._variables, goals, self._tree.join_times, self._marks
        )
        bookkeeping = STEP_TIME * len(self._steps)
        saved = self._saved + wired - self._demand(goals) - bookkeeping
        self._saved = min(max(saved, 0), MOST_SAVED * self._pass_time)
        if saved < 0:
            self._resting = int(bookkeeping / (self._pricing_share * max(wired, self._pass_time / 2)))
        self._pricing_share = (
            max(self._pricing_share / 2, LEAST_PRICING_SHARE) if saved < 0 else PRICING_SHARE
        )
        return saved >= 0

    def _revise(self) -> None:
        while not (
            sources.take_in.pick()(
                *self._model,
                self._seen,
                self._factors,
                self._roll,
                self._counts,
                self._extents,
                self._messages,
            )
            and messages.send.pick()(self._steps, *self._recipes, self._extents, self._messages, self._held)
        ):
            self._start_over(2 * len(self._roll))
        schedule.collect.pick()(*self._recipes, self._messages, self._free, self._values)

    def _demand(self, goals: Ints) -> float:
        time = schedule.demand.pick()(
            self._factors, self._roll, self._counts, self._messages, self._variables, goals, self._pending
        )
        self._is_shared = CORES > 1 and time > WORTH_SHARING
        return time / GAIN_OF_SHARING if self._is_shared else time

    def _place(self, goals: Ints) -> bool:
        """Finds room for the pending factors. When the blocks run out, all numbers are computed afresh."""
        place = schedule.place.pick()
        arrays = (self._factors, self._counts, self._pending, self._free)
        if place(*arrays, self._values) <= len(self._values):
            return True
        self._drop_numbers()
        self._demand(goals)
        needed = place(*arrays, self._values)
        most = self._most_values - self._scratch_values
        if needed > most:
            self._drop_numbers()
            return False
        length = int(min(most, HEADROOM * needed))
        if needed > len(self._values) or length > 1.5 * len(self._values):
            reserve(self, self._values.itemsize * (length + self._scratch_values))
            self._values = _aligned(length)
        return True

    @property
    def _scratch_values(self) -> float:
        return sum(1.5 * len(workspace.scratch) for workspace in self._workspaces)

    def _evaluate(self, cancel: Cancel) -> bool:
        self._values[0] = 1.0
        own, other = self._workspaces
        if self._is_shared:
            return with_help(lambda: self._work(own, cancel), lambda: self._work(other, cancel))
        return self._work(own, cancel)

    def _work(self, workspace: _Workspace, cancel: Cancel) -> bool:
        while True:
            status, room = evaluation.evaluate.pick()(
                *self._model,
                self._extents,
                self._factors,
                self._axes,
                self._ranges,
                self._counts,
                self._pending,
                self._values,
                workspace.frame,
                workspace.scratch,
                workspace.lists,
                cancel.flag,
            )
            if status == sweep.STOPPED:
                raise CancelledError
            if not room:
                return status == sweep.DONE
            if len(self._values) + 3 * room * (1 + self._is_shared) > self._most_values:
                return False
            workspace.make_room(2 * room)

    def _start_over(self, capacity: int) -> None:
        """Forgets every recipe, and makes room for so many."""
        self._factors = np.zeros((capacity, records.FACTOR_COLUMNS), np.int64)
        self._factors[records.ONE, [records.ENTRIES, records.READY]] = 1
        self._axes = np.full((capacity, self._extents.shape[1] + 1), layout.END, np.uint8)
        self._ranges = np.zeros((capacity, 3))
        self._ranges[records.ONE, [sweep.LOW, sweep.HIGH]] = 1
        self._roll = np.arange(capacity)
        self._pending = np.zeros(capacity, np.int64)
        self._counts = np.zeros(3, np.int64)
        self._counts[records.LIVE] = 1
        buckets = np.zeros(1 << (capacity // 2).bit_length(), np.int64)
        self._recipes = (self._factors, buckets, self._roll, self._counts)
        self._messages = np.zeros((len(self._tree.slots), records.ITEMS + records.LONGEST), np.int32)
        self._seen = np.full(self._tree.sizes.sum(), np.nan)
        self._free = np.zeros(schedule.SIZE_CLASSES, np.int64)
        self._drop_numbers()

    def _drop_numbers(self) -> None:
        self._factors[records.ONE + 1 :, [records.START, records.READY]] = 0
        self._free[:] = 0
        self._counts[records.TOP] = LANES  # the first block holds ONE


def _aligned(length: int) -> Floats:
    """Zeros that start on a cache line."""
    block = np.zeros(length + LANES)
    return block[-block.ctypes.data // 8 % LANES :][:length]


def _scopes_as_bits(tree: JunctionTree) -> tuple[Ints, Ints, Ints]:
    """(each variable's bit, each tensor's scope, `extents`). The posteriors' tensors and joins come last."""
    plan = tree.plan
    count = len(tree.sizes)
    # Padding stands for one more variable, which has one state and so needs no bit.
    scopes = np.where(np.arange(plan.scopes.shape[1]) < plan.links[rows.WIDTH, :, None], plan.scopes, count)
    sizes = np.append(tree.sizes, 1)
    joined = scopes[tree.joins[:, :2]].reshape(len(tree.joins), -1)
    bits = np.zeros(count + 1, np.int64)
    messages.assign_bits.pick()(sizes, joined[:-count], bits)
    masks = np.bitwise_or.reduce(bits[scopes], axis=1)
    extents = np.ones((len(joined), int(bits.max()).bit_length() + 1), np.int64)
    places = np.frexp(bits)[1] - 1  # -1, the spare column, for no bit
    extents[np.arange(len(joined))[:, None], places[joined]] = sizes[joined]
    return bits[:count], np.append(masks, bits[:count]), extents


def _steps(tree: JunctionTree, masks: Ints) -> Ints:
    """The tree's steps, as `kernels.messages` reads them, but for those down that no posterior needs."""
    steps = tree.steps[tree.steps[:, sweep.JOIN] >= 0, : sweep.JOIN + 1]
    outs = steps[:, sweep.OUT]
    parents = tree.plan.links[rows.PARENT].tolist()
    needed = np.zeros(len(masks), bool)
    for tensor in tree.plan.hosts.tolist():
        while tensor >= 0 and not needed[tensor]:
            needed[tensor] = True
            tensor = parents[tensor]
    kinds = np.where(outs % 2, messages.DOWN, messages.UP)
    kinds[-len(tree.sizes) :] = messages.READ_OUT
    table = np.column_stack([steps, masks[outs // 2], kinds])
    # Depth first, with each read-out straight after its messages, while those are still in the cache.
    visits = _depth_first(tree.plan)[np.where(kinds == messages.READ_OUT, steps[:, sweep.FIRST], outs) // 2]
    order = np.lexsort((kinds, np.where(kinds == messages.UP, -visits, visits), kinds != messages.UP))
    wanted = (kinds != messages.DOWN) | needed[outs // 2]
    ordered: Ints = table[order[wanted[order]]]
    return ordered


def _depth_first(plan: Plan) -> Ints:
    """When a walk down from the roots comes to each tensor. It takes the smaller branch first."""
    children = plan.links[: rows.RIGHT + 1].T.tolist()
    beneath = plan.costs[rows.PRODUCTS].tolist()
    for tensor, (left, right) in enumerate(children):
        if left >= 0:
            beneath[tensor] += beneath[left] + beneath[right]
    waiting = np.flatnonzero(plan.links[rows.PARENT] < 0).tolist()
    walk = []
    while waiting:
        walk.append(tensor := waiting.pop())
        if children[tensor][0] >= 0:
            waiting += sorted(children[tensor], key=beneath.__getitem__, reverse=True)
    return np.argsort(walk)
