"""Timing, isolation and tables for the benchmarks."""

import math
import multiprocessing
import os
import statistics
import sys
import time


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def typical(work, budget=0.5, most=200):
    """The median time of as many runs as fit the budget, and at least one."""
    times = [seconds(work)]
    while sum(times) < budget and len(times) < most:
        times.append(seconds(work))
    return statistics.median(times)


def _child(pipe, memory, function, arguments):
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    pipe.send(function(*arguments))


def isolated(function, *arguments, timeout=60, memory=10 * 2**30):
    """The function's result from a fresh process, or None if it runs out of time or memory."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_child, args=(theirs, memory, function, arguments))
    child.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(timeout) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def need_display(module):
    """With no display, start the module again under Xvfb."""
    if not os.environ.get("DISPLAY"):
        command = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24", sys.executable, "-m", module]
        os.execvp(command[0], command + sys.argv[1:])


def milliseconds(value):
    return "–" if value is None else f"{float(f'{1e3 * value:.3g}'):,g}"


def ratio(peer, ours):
    return "–" if peer is None else f"{float(f'{peer / ours:.2g}'):,g}×"


def geometric_mean(ratios):
    return f"{math.exp(statistics.fmean(map(math.log, ratios))):.1f}×" if ratios else "–"


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'---:|' * (len(columns) - 1)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
