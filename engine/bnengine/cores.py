"""Sharing work that releases the GIL, in kernels or in numpy, among the processor's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from typing import TypeVar

T = TypeVar("T")
Item = TypeVar("Item")

CORES = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
WORTH_SHARING = 3e5  # nanoseconds of work, roughly


def share(work: Callable[[int, slice], object], items: int, cost: float, most: int = CORES) -> None:
    """Calls `work(core, part)` for equal parts of `items`, side by side if their whole `cost` repays it."""
    parts = max(1, min(most, items, int(cost / WORTH_SHARING)))
    if parts == 1:
        work(0, slice(0, items))
        return
    slices = [slice(items * core // parts, items * (core + 1) // parts) for core in range(parts)]
    others = [_pool(os.getpid()).submit(work, core, slices[core]) for core in range(1, parts)]
    work(0, slices[0])
    for other in others:
        other.result()


def side_by_side(work: Callable[[Item], T], items: Iterable[Item], most: int = CORES) -> Iterator[T]:
    """As `map`, with up to `most` items in work at a time. Each sees the caller's `np.errstate`."""
    started: deque[Future[T]] = deque()
    try:
        for item in items:
            ready = [started.popleft().result()] if len(started) >= min(most, CORES) else []
            started.append(_pool(os.getpid()).submit(copy_context().run, work, item))
            yield from ready
        while started:
            yield started.popleft().result()
    finally:
        wait(started)


def with_help(work: Callable[[], T], assist: Callable[[], object]) -> T:
    """`work()`, which must finish the job and meet its errors alone. Meanwhile `assist` takes what it can."""
    helper = _pool(os.getpid()).submit(assist)
    try:
        return work()
    finally:
        if not helper.cancel():
            helper.exception()


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(4 * CORES, "kernels")
