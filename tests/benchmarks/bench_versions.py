"""Clicks beside those of another checkout, with few findings and with one on every leaf.

python -m tests.benchmarks.bench_versions CHECKOUT [NETWORK]...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import builders
from tests.benchmarks.bench_inference import CLICKS, GENERATED, as_bif, findings, network_named
from tests.benchmarks.harness import heading, milliseconds, ratio, row
from tests.shared import NETWORKS

ROUNDS = 11
# It uses only what every version has.
CLICKING = """
import json, statistics, sys, time
import bnengine as bn
from bnengine.inference.runtime import load_all

load_all()
solver = bn.Solver(bn.load(sys.argv[1]).network)
names = [node.name for node in solver.network]
for line in sys.stdin:
    given, clicks = json.loads(line)
    times = []
    while sum(times) < 0.05:
        solver.query(dict(given))
        for count in range(len(clicks)):
            evidence = dict(given + clicks[: count + 1])
            start = time.perf_counter()
            result = solver.query(evidence)
            [result[name] for name in names]
            times.append(time.perf_counter() - start)
    print(statistics.median(times), flush=True)
"""


def trials(network):
    """(the findings to start from, the clicks) for few findings, and for the last of those on every leaf."""
    parents = {network.nodes[parent].name for node in network for parent in node.parents}
    leaves = [pair for pair in builders.sampled_case(network).items() if pair[0] not in parents]
    return ([], findings(network)), (leaves[:-CLICKS], leaves[-CLICKS:])


def clicker(checkout, file):
    path = os.pathsep.join(str(checkout.resolve() / part) for part in ("engine", "resources"))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", CLICKING, file],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": path},
        text=True,
    )


def timed(process, trial):
    print(json.dumps(trial), file=process.stdin, flush=True)
    return float(process.stdout.readline())


if __name__ == "__main__":
    columns = ("Few findings", "Other", "Ratio", "Every leaf", "Other", "Ratio")
    heading("A click, each posterior read out (ms)", "Network", *columns)
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:] or [*NETWORKS, *GENERATED]:
            file = as_bif(name, folder)
            cells = []
            with clicker(Path(__file__).parents[2], file) as ours, clicker(Path(sys.argv[1]), file) as others:
                for trial in trials(network_named(name)):
                    # They take turns, so that a slow spell of the machine falls on both.
                    rounds = [(timed(ours, trial), timed(others, trial)) for _ in range(ROUNDS)]
                    own, other = map(statistics.median, zip(*rounds, strict=True))
                    cells += [milliseconds(own), milliseconds(other), ratio(other, own)]
            row(name, *cells)
