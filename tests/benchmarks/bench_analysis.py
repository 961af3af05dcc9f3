"""The analyses beside pyAgrum, each under new evidence on a solver that has already planned.

python -m tests.benchmarks.bench_analysis [NETWORK]...
"""

import itertools
import sys

import numpy as np

import bnengine as bn
from bnengine.analysis import Sensitivity, most_probable, rank_observations, strengths
from tests.benchmarks.bench_inference import findings, network_named, our_clicks
from tests.benchmarks.harness import heading, isolated, milliseconds, ratio, row, typical

NETWORKS = ("hepar2", "andes", "munin", "band-300", "grid-14", "polytree-500")


def setting(name):
    """(network, an endless round of evidence, the first two-state node that the evidence leaves open)."""
    network = network_named(name)
    clicks = findings(network)
    result = bn.Solver(network).query(dict(clicks))
    target = min(
        (node for node in network if result.vector(node.id).max() < 0.99), key=lambda n: len(n.states)
    )
    return network, itertools.cycle([dict(clicks[:count]) for count in range(5, 9)]), target


def ours(name):
    network, rounds, target = setting(name)
    solver, state = bn.Solver(network), target.state_names[0]
    few = [node.name for node in network if node.name not in dict(findings(network))][:: len(network) // 6]
    jobs = {
        "explanation": lambda: most_probable(solver, next(rounds)),
        "ten": lambda: most_probable(solver, next(rounds), count=10),
        "map": lambda: most_probable(solver, next(rounds), few[:6]),
        "ranking": lambda: rank_observations(solver, target.name, next(rounds)),
        "tornado": lambda: Sensitivity(solver, target.name, state, next(rounds)).tornado(),
        "influence": lambda: strengths(solver.query(next(rounds))),
    }
    times = {job: (work(), typical(work, 0.4))[1] for job, work in jobs.items()}
    return times | {"click": our_clicks(name)[1]}


def pyagrum(name, job):
    from tests.benchmarks import peers

    network, rounds, target = setting(name)
    peer, names, failures = peers.to_pyagrum(network), list(network.ids), []

    def explanation(inference):
        inference.setEvidence(next(rounds))
        try:
            inference.mpeLog2Posterior()
        except peers.gum.FatalError:  # "Empty tensor"; the time until then is less than an answer would take
            failures.append(inference)

    def ranking(inference):
        """The same method as ours; asking pyAgrum for each pair's information is far slower."""
        inference.setEvidence(evidence := next(rounds))
        prior, given = inference.posterior(target.name).toarray(), []
        for state in target.state_names:
            inference.setEvidence({**evidence, target.name: state})
            given.append(np.concatenate(peers.read_all(inference, names)))
        joint = np.array(given).T * prior
        with np.errstate(all="ignore"):
            return np.nan_to_num(joint * np.log2(joint / joint.sum(1)[:, None] / prior)).sum(1)

    work = {"explanation": explanation, "ranking": ranking}[job]
    engines = [peers.pyagrum_engine(peer, *each) for each in peers.ENGINES]
    able = [each for each in engines if job == "ranking" or hasattr(each, "mpeLog2Posterior")]
    return min((work(each), typical(lambda each=each: work(each), 0.3))[1] for each in able), bool(failures)


if __name__ == "__main__":
    heading(
        "Analyses (ms)",
        *("Network", "Explanation", "pyAgrum", "Ratio", "Ranking", "pyAgrum", "Ratio", "Tornado", "÷ click"),
        *("Best ten", "MAP of six", "Influence"),
    )
    for name in sys.argv[1:] or NETWORKS:
        times, cells = isolated(ours, name), []
        for job in ("explanation", "ranking"):
            peer, failed = isolated(pyagrum, name, job, timeout=120) or (None, False)
            cells += [milliseconds(times[job]), milliseconds(peer) + " †" * failed, ratio(peer, times[job])]
        cells += [milliseconds(times["tornado"]), f"{times['tornado'] / times['click']:.1f}"]
        row(name, *cells, *(milliseconds(times[job]) for job in ("ten", "map", "influence")))
