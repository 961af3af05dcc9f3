"""Inference beside pyAgrum and compiled-knowledge.

python -m tests.benchmarks.bench_inference [SECTION]... [NETWORK]...
"""

import gzip
import importlib.util
import resource
import statistics
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import bnengine as bn
from bnengine.cancel import NEVER
from bnengine.inference.runtime import FOR_HEAVY_CLICKS, load_all
from tests import builders
from tests.benchmarks.harness import (
    geometric_mean,
    heading,
    isolated,
    milliseconds,
    ratio,
    row,
    seconds,
    typical,
)
from tests.shared import NETWORKS, network_path

GENERATED = {
    "band-60": lambda: builders.banded(60, 8, 4, seed=11),
    "band-300": lambda: builders.banded(300, 12, 5, seed=12),
    "grid-14": lambda: builders.grid(14, seed=13),
    "polytree-500": lambda: builders.polytree(500, seed=14),
    # Nothing was tuned on these.
    "band-150": lambda: builders.banded(150, 12, 5, seed=21),
    "band-400": lambda: builders.banded(400, 10, 4, seed=22),
    "grid-12": lambda: builders.grid(12, seed=23),
}
BEYOND_PYAGRUM = ("link", "munin1")  # its junction trees need minutes, or more memory than there is
CLICKS = 8


def network_named(name):
    return GENERATED[name]() if name in GENERATED else bn.load(network_path(name)).network


def findings(network, count=CLICKS):
    case = list(builders.sampled_case(network).items())
    return [case[at] for at in np.random.default_rng(1).permutation(len(case))[: min(count, len(case) // 2)]]


def per_click(reset, click, clicks, budget=0.4):
    """The median time of one more finding, over rounds that each start from no evidence."""
    times = []
    while sum(times) < budget and len(times) < 2000:
        reset()
        times += [
            seconds(lambda at=at: click(dict(clicks[: at + 1]), *clicks[at])) for at in range(len(clicks))
        ]
    return statistics.median(times)


def our_clicks(name):
    load_all([FOR_HEAVY_CLICKS])
    network = network_named(name)
    solver, names, clicks = bn.Solver(network), list(network.ids), findings(network)

    def read_out(evidence, *_):
        result = solver.query(evidence)
        return [result[each] for each in names]

    read = per_click(solver.query, read_out, clicks)
    bare = per_click(solver.query, lambda evidence, *_: solver.query(evidence), clicks)
    rng, edits, evidence = np.random.default_rng(2), [], dict(clicks)
    for _ in range(40):
        node = network[names[rng.integers(len(names))]]
        table = node.distribution.probabilities * rng.uniform(0.5, 1, node.distribution.shape)
        network = network.changed(
            [replace(node, distribution=bn.Table(table / table.sum(-1, keepdims=True)))]
        )
        edits.append(seconds(lambda edited=network: (solver.update(edited), read_out(evidence))))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return len(network), read, bare, statistics.median(edits), peak, solver.query(evidence).exact


def pyagrum_clicks(name):
    from tests.benchmarks import peers

    network = network_named(name)
    peer, names, clicks = peers.to_pyagrum(network), list(network.ids), findings(network)
    if name in BEYOND_PYAGRUM:
        inference = peers.gum.VariableElimination(peer)
        return per_click(
            inference.eraseAllEvidence,
            lambda _, node, state: (inference.addEvidence(node, state), peers.read_all(inference, names)),
            clicks,
        )
    best = []
    for setting in peers.ENGINES:
        inference = peers.pyagrum_engine(peer, *setting)

        def reset(inference=inference):
            inference.eraseAllEvidence()
            peers.read_all(inference, names)

        def click(_, node, state, inference=inference):
            inference.addEvidence(node, state)
            peers.read_all(inference, names)

        best.append(per_click(reset, click, clicks))
    return min(best)


def compiled_knowledge_clicks(name):
    from tests.benchmarks import peers

    network = network_named(name)
    program, variables = peers.to_compiled_knowledge(network)

    def click(evidence, *_):
        program.compute_conditioned(*[variables[node](state) for node, state in evidence.items()])

    return per_click(lambda: None, click, findings(network))


def clicks(names):
    heading(
        "One more finding to all posteriors, each read out (ms)",
        *("Network", "Nodes", "bneditor", "pyAgrum", "Ratio", "Table edit ÷ click", "Peak memory (MB)"),
    )
    ratios = []
    for name in names:
        nodes, ours, _, edit, peak, exact = isolated(our_clicks, name)
        assert exact
        peer = isolated(pyagrum_clicks, name, timeout=300)
        if peer and nodes >= 20 and name not in BEYOND_PYAGRUM:
            ratios.append(peer / ours)
        times = milliseconds(ours), milliseconds(peer) + " †" * (name in BEYOND_PYAGRUM)
        row(name, f"{nodes:,}", *times, ratio(peer, ours), f"{edit / ours:.1f}", round(peak / 1e6))
    row("Geometric mean, 20 nodes or more, without †", "", "", "", geometric_mean(ratios), "", "")


def bare_clicks(names):
    if not importlib.util.find_spec("ck"):
        print("\ncompiled-knowledge is not installed; it needs Python 3.12 or later.")
        return
    heading("The same without the read-out (ms)", "Network", "bneditor", "compiled-knowledge", "Ratio")
    load_all()
    for name in names:
        peer = isolated(compiled_knowledge_clicks, name, timeout=65)
        ours = isolated(our_clicks, name)[2]
        row(name, milliseconds(ours), milliseconds(peer), ratio(peer, ours))


def bandwidth(names):
    heading(
        "The largest product of lazy propagation, beside a copy of as many bytes",
        *("Network", "Read and written (MB)", "Products a ns", "GB/s", "Copy (GB/s)"),
    )
    load_all([FOR_HEAVY_CLICKS])
    from bnengine.inference.lazy.kernels import records

    for name in names:
        network = network_named(name)
        solver = bn.Solver(network)
        solver.query(dict(findings(network, CLICKS // 2)))
        if not (lazy := solver.live_tree()._lazy):
            continue
        factors = lazy._factors
        made = max(lazy._pending[: lazy._counts[records.PENDING]], key=factors[:, records.PRODUCTS].item)
        entries = factors[[made, *factors[made, [records.LEFT, records.RIGHT]]], records.ENTRIES].sum()

        def again(lazy=lazy, made=made):
            lazy._factors[made, records.READY] = 0
            lazy._evaluate(NEVER)

        elapsed = typical(again, 0.1)
        copy = typical(partial(np.copyto, *np.ones((2, entries // 2))), 0.1)
        rates = factors[made, records.PRODUCTS] / elapsed, 8 * entries / elapsed, 8 * entries / copy
        row(name, f"{8 * entries / 1e6:.2f}", *(f"{rate / 1e9:.1f}" for rate in rates))


def our_first_answer(path):
    load_all()
    bn.Solver(builders.chain(2)).query()
    return typical(lambda: dict(bn.Solver(bn.load(path).network).query()))


def pyagrum_first_answer(path):
    from tests.benchmarks import peers

    def answer(setting):
        peer = peers.gum.loadBN(str(path))
        peers.read_all(peers.pyagrum_engine(peer, *setting), peer.names())

    try:
        return min(typical(lambda setting=setting: answer(setting), 0.3) for setting in peers.ENGINES)
    except peers.gum.GumException:
        return None  # it cannot read the file


def as_bif(name, folder):
    path = Path(folder) / f"{name}.bif"
    if name in GENERATED:
        bn.save(bn.Project(network_named(name)), path)
    else:
        path.write_bytes(gzip.decompress(network_path(name).read_bytes()))
    return path


def first_answers(names):
    heading("File to first posteriors, kernels loaded (ms)", "Network", "bneditor", "pyAgrum", "Ratio")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            path = as_bif(name, folder)
            ours = isolated(our_first_answer, path)
            peer = None if name in BEYOND_PYAGRUM else isolated(pyagrum_first_answer, path, timeout=120)
            ratios += [peer / ours] if peer else []
            row(name, milliseconds(ours), milliseconds(peer), ratio(peer, ours))
    row("Geometric mean", "", "", geometric_mean(ratios))


def scaling(_):
    heading("File to all posteriors, by size", "Network", "Time (ms)", "Memory (MB)")
    with tempfile.TemporaryDirectory() as folder:
        for build in (builders.chain, builders.polytree):
            for count in (1000, 10_000):
                path = Path(folder) / "network.bif"
                bn.save(bn.Project(build(count)), path)
                elapsed = our_first_answer(path)
                tracemalloc.start()
                bn.Solver(bn.load(path).network).query()
                peak = tracemalloc.get_traced_memory()[1]
                tracemalloc.stop()
                row(f"{build.__name__} of {count:,}", milliseconds(elapsed), f"{peak / 1e6:.1f}")


def samplers(names):
    from tests.benchmarks import peers

    load_all()
    heading("Thousands of samples a second", "Network", "Method", "bneditor", "pyAgrum", "Ratio")
    pairs = {
        "direct": "MonteCarloSampling",
        "rejection": "MonteCarloSampling",
        "likelihood-weighting": "WeightedSampling",
        "gibbs": "GibbsSampling",
        "importance": "ImportanceSampling",
    }
    for name in [name for name in names if name in ("alarm", "hepar2", "band-60")]:
        network = network_named(name)
        solver = bn.Solver(network)
        for method, engine in pairs.items():
            evidence = {} if method == "direct" else dict(findings(network, 2))
            ours = 200_000 / typical(
                lambda m=method, e=evidence, s=solver: s.query(e, method=m, samples=200_000)
            )
            inference = getattr(peers.gum, engine)(peers.to_pyagrum(network))
            inference.setEvidence(evidence)
            inference.setEpsilon(1e-300)
            inference.setMinEpsilonRate(1e-300)
            inference.setMaxTime(0.7)
            if method == "gibbs":
                inference.setBurnIn(0)
                inference.setNbrDrawnVar(len(network) - len(evidence))  # a whole sweep, as ours is
            elapsed = seconds(inference.makeInference)
            peer = inference.nbrIterations() / elapsed
            if method == "rejection":  # pyAgrum counts only the samples that it keeps
                peer /= np.exp(solver.query(evidence).log_evidence)
            row(name, method, f"{ours / 1e3:,.0f}", f"{peer / 1e3:,.1f}", ratio(ours, peer))


def strain(_):
    load_all()
    heading("Hard cases, planning included", "Case", "Time (ms)", "Outcome")

    def report(case, solver, evidence, targets=None, truth=None):
        start = time.perf_counter()
        result = solver.query(evidence, targets)
        elapsed = time.perf_counter() - start
        outcome = "exact" if result.exact else f"{result.effective_samples:,.0f} effective samples"
        if truth:
            misses, doubtful = np.abs(result.flat - truth.flat), result.errors > 0
            inside = np.mean((misses <= 2 * result.errors)[doubtful])
            outcome += f"; worst miss {misses.max():.4f}; {inside:.0%} within two errors"
        row(case, milliseconds(elapsed), outcome)

    report("Noisy-OR with 100 parents", bn.Solver(builders.diagnostic(100, 1, 100)), {"F0": "s0"})
    symptoms = {f"F{i}": "s0" if i < 10 else "s1" for i in range(60)}
    for fan_in in (10, 40, 200):
        network = builders.diagnostic(200, 600, fan_in)
        case = f"200 causes, 600 findings with {fan_in} parents each, 10 positive and 50 negative"
        report(f"{case}: the causes", bn.Solver(network), symptoms, [f"C{i}" for i in range(200)])
        report("The same: every node", bn.Solver(network), symptoms)
    for side in (20, 40):
        network = builders.grid(side)
        deep = np.random.default_rng(0).choice(np.arange(side * side // 2, side * side), 50, replace=False)
        case = builders.sampled_case(network)
        evidence = {f"N{at}": case[f"N{at}"] for at in deep}
        truth = bn.Solver(network, memory=6e9).query(evidence) if side == 20 else None
        report(
            f"{side}×{side} grid, 50 deep findings",
            bn.Solver(network, memory=1e6 if truth else 2e9),
            evidence,
            truth=truth,
        )


SECTIONS = {
    section.__name__: section
    for section in (clicks, bare_clicks, bandwidth, first_answers, scaling, samplers, strain)
}

if __name__ == "__main__":
    chosen = [name for name in sys.argv[1:] if name not in SECTIONS] or [*NETWORKS, *GENERATED]
    for section in [name for name in sys.argv[1:] if name in SECTIONS] or SECTIONS:
        SECTIONS[section](chosen)
