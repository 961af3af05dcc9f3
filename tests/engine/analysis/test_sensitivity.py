import numpy as np
import pytest

import bnengine as bn
from bnengine.analysis import Parameter, Sensitivity
from bnengine.model.evidence import by_name
from tests import builders, oracle


def numbers(network):
    for node in network:
        gate = node.distribution
        if len(node.states) < 2 or isinstance(gate, bn.Deterministic):
            continue
        for part, table in enumerate(gate.tables if isinstance(gate, bn.Gate) else [gate]):
            for (row, state), value in np.ndenumerate(table.probabilities.reshape(-1, len(node.states))):
                if not (
                    isinstance(gate, bn.Gate) and part < len(gate.causes) and row == gate.causes[part].off
                ):
                    yield Parameter(node.id, part, row, state), value


def cases(count):
    for seed in range(count):
        network = oracle.random_network(seed, most_nodes=5, most_parents=2)
        evidence = oracle.random_evidence(network, seed, 0.3)
        if oracle.joint(network, evidence).any():
            target = next(iter(network))

            def posterior(changed, evidence=evidence, target=target):
                return oracle.posteriors(changed, evidence)[1][target.name][0]

            yield network, by_name(network, evidence), target.name, posterior


@pytest.mark.parametrize("zeros", [False, True])
def test_derivatives_match_finite_differences(zeros):
    compared = 0
    for network, evidence, target, posterior in cases(70):
        analysis = Sensitivity(bn.Solver(network), target, "s0", evidence, zeros=zeros)
        assert analysis.posterior == pytest.approx(posterior(network), abs=1e-12)
        for parameter, value in numbers(network):
            if zeros or 0 < value < 1:
                step = 1e-8 if value < 0.5 else -1e-8
                slope = (posterior(parameter.set(network, value + step)) - posterior(network)) / step
                assert analysis.derivative(parameter) == pytest.approx(slope, rel=1e-4, abs=1e-6)
                compared += abs(slope) > 1e-3
    assert compared > 200


@pytest.mark.parametrize("zeros", [False, True])
def test_bars_are_exact_and_the_widest_comes_first(zeros):
    for network, evidence, target, posterior in cases(60):
        bars = Sensitivity(bn.Solver(network), target, "s0", evidence, zeros=zeros).tornado(4, 0.5)
        for bar in bars:
            ends = [posterior(bar.parameter.set(network, end)) for end in (bar.low, bar.high)]
            assert ends == pytest.approx([bar.at_low, bar.at_high], abs=1e-10)
        widest = 0
        for parameter, value in numbers(network):
            reach = 0.5 * (min(value, 1 - value) or 0.01 * zeros)
            if reach:
                ends = [
                    posterior(parameter.set(network, np.clip(value + way, 0, 1))) for way in (-reach, reach)
                ]
                widest = max(widest, np.ptp(ends))
        assert (abs(bars[0].at_high - bars[0].at_low) if bars else 0) == pytest.approx(widest, abs=1e-10)


def test_the_smallest_change_reaches_the_wanted_value_and_no_smaller_one_does():
    reached = 0
    for network, evidence, target, posterior in cases(60):
        analysis = Sensitivity(bn.Solver(network), target, "s0", evidence)
        wanted = 0.9 * analysis.posterior + 0.03
        changes = analysis.changes(wanted, 3)
        for change in changes:
            assert posterior(change.parameter.set(network, change.new)) == pytest.approx(wanted, abs=1e-9)
            reached += 1
        less = 0.999 * abs(changes[0].new - changes[0].old) if changes else 1
        for parameter, value in numbers(network):
            for end in np.clip([value - less, value + less], 1e-9, 1 - 1e-9) if 0 < value < 1 else ():
                assert (posterior(parameter.set(network, end)) < wanted) == (analysis.posterior < wanted)
    assert reached > 50


def test_a_noisy_or_lists_each_strength_once_and_in_words():
    network = builders.diagnostic(2, 1, 2)
    bars = Sensitivity(bn.Solver(network), "F0", "s0").tornado()
    assert sorted(bar.parameter.describe(network) for bar in bars) == [
        "Leak towards F0 = s0",
        "P(C0 = s0)",
        "P(C1 = s0)",
        "Strength of C0 = s0 towards F0 = s0",
        "Strength of C1 = s0 towards F0 = s0",
    ]


def test_numbers_that_cannot_matter_are_left_out():
    network = builders.from_arrows("A>B B>C C>D X>Y")
    bars = Sensitivity(bn.Solver(network), "C", "s0", {"B": "s1", "Y": "s0"}).tornado()
    assert [bar.parameter.describe(network) for bar in bars] == ["P(C = s0 | B = s1)"]


def test_a_network_over_the_budget_is_pruned_first():
    network = builders.grid(12)
    small = Sensitivity(bn.Solver(network, memory=50_000), "N13", "s0").tornado(3)
    assert [bar[0] for bar in small] == [
        bar[0] for bar in Sensitivity(bn.Solver(network), "N13", "s0").tornado(3)
    ]
    with pytest.raises(bn.MethodError, match="memory budget"):
        Sensitivity(bn.Solver(network, memory=50_000), "N143", "s0")


def test_evidence_beyond_the_range_of_floats():
    rows = [[0.999, 0.001], [0.001, 0.999]]
    children = [builders.node(i, f"C{i}", [0], rows) for i in range(1, 401)]
    solver = bn.Solver(bn.Network([builders.node(0, "R", [], [0.3, 0.7]), *children]))
    analysis = Sensitivity(solver, "R", "s0", {f"C{i}": f"s{int(i > 200)}" for i in range(1, 401)})
    assert analysis.derivative(Parameter(0, 0, 0, 0)) == pytest.approx(1)


def test_an_edit_is_followed():
    network = builders.diagnostic(2, 1, 2)
    solver = bn.Solver(network)
    leak = Parameter(2, 2, 0, 0)
    Sensitivity(solver, "F0", "s0")
    solver.update(leak.set(network, 0.4))
    assert Sensitivity(solver, "F0", "s0").tornado(1)[0][:2] == (leak, pytest.approx(0.4))
