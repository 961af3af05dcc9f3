"""Lazy propagation, against brute force on small networks and against the wired tree on large ones."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

import bnengine as bn
from bnengine.cancel import Cancel
from bnengine.errors import CancelledError
from bnengine.inference import live_tree, runtime
from bnengine.inference.lazy import tree as lazy
from bnengine.inference.lazy.kernels import records
from bnengine.model.evidence import by_name
from tests import builders, oracle


@pytest.fixture(autouse=True)
def _always_lazy(monkeypatch):
    runtime.load_all([runtime.FOR_HEAVY_CLICKS])
    monkeypatch.setattr(live_tree, "HEAVY", 0)
    monkeypatch.setattr(live_tree, "HEAVY_PER_VARIABLE", 0)
    monkeypatch.setattr(lazy, "MOST_SAVED", math.inf)
    monkeypatch.setattr(lazy, "WORTH_SHARING", 0)


def only_lazy(network):
    solver = bn.Solver(network)
    solver.live_tree().tree.propagate = lambda *_: pytest.fail("The wired tree answered.")
    return solver


def only_wired(network):
    solver = bn.Solver(network)
    solver.live_tree()._may_be_heavy = False
    return solver


def assert_same(result, expected):
    np.testing.assert_allclose(result.flat, expected.flat, rtol=1e-10, atol=0)
    assert result.log_evidence == pytest.approx(expected.log_evidence, rel=1e-12, abs=1e-10)


def with_new_table(network, rng):
    node = list(network)[rng.integers(len(network))]
    draw = oracle.random_gate if isinstance(node.distribution, bn.Gate) else oracle.random_rows
    drawn = draw(rng, node.distribution.shape, 0.2)
    return network.changed(
        [replace(node, distribution=bn.Table(drawn) if draw is oracle.random_rows else drawn)]
    )


def test_findings_of_every_kind_and_edits_agree_with_brute_force():
    impossible = 0
    for seed in range(40):
        network = oracle.random_network(seed, most_nodes=9)
        solver = only_lazy(network)
        rng = np.random.default_rng(seed)
        evidence = {}
        for turn in range(8):
            evidence = {key: finding for key, finding in evidence.items() if rng.random() < 0.6}
            evidence |= oracle.random_evidence(network, 100 * seed + turn, 0.2)
            if turn % 3 == 2:
                solver.update(network := with_new_table(network, rng))
            total, expected = oracle.posteriors(network, evidence)
            if not total:
                impossible += 1
                with pytest.raises(bn.ImpossibleEvidenceError):
                    solver.query(by_name(network, evidence))
                continue
            result = solver.query(by_name(network, evidence), ["N0"] if turn % 4 == 1 else None)
            assert math.exp(result.log_evidence) == pytest.approx(total, rel=1e-11)
            for name in result:
                np.testing.assert_allclose(result.vector(name), expected[name], rtol=1e-11, atol=0)
    assert impossible > 5


WIDE = {
    "band": lambda: builders.banded(70, 11, 5, seed=3),
    "many states": lambda: builders.banded(20, 4, 19, seed=4),
    "grid": lambda: builders.grid(10, seed=5),
    "gates": lambda: builders.diagnostic(12, 30, 5, seed=6),
    "long axis": lambda: builders.with_random_tables([[], [0], [0], [1, 2]], 7, [700, 3, 300, 2]),
    "hub": lambda: builders.with_random_tables(
        [[]] * 7 + [[i % 7, (i + 1 + i // 7 % 6) % 7] for i in range(99)]
    ),
}


@pytest.mark.parametrize("shape", WIDE)
def test_wide_joins_agree_with_the_wired_tree(shape):
    network = WIDE[shape]()
    solver = only_lazy(network)
    wired = only_wired(network)
    rng = np.random.default_rng(0)
    evidence = {}
    for turn in range(25):
        evidence = {key: finding for key, finding in evidence.items() if rng.random() < 0.85}
        evidence |= oracle.random_evidence(network, turn, 0.9 if turn == 20 else 0.04)
        assert_same(solver.query(by_name(network, evidence)), wired.query(by_name(network, evidence)))


@pytest.mark.parametrize("shape", WIDE)
def test_two_threads_give_the_very_numbers_of_one(shape, monkeypatch):
    monkeypatch.setattr(lazy, "CORES", 2)
    network = WIDE[shape]()
    alone, shared = only_lazy(network), only_lazy(network)
    for turn in range(30):
        evidence = by_name(network, oracle.random_evidence(network, turn, 0.05))
        monkeypatch.setattr(lazy, "WORTH_SHARING", math.inf)
        expected = alone.query(evidence)
        monkeypatch.setattr(lazy, "WORTH_SHARING", 0)
        np.testing.assert_array_equal(shared.query(evidence).flat, expected.flat)


def test_a_finding_leaves_alone_what_it_is_separated_from():
    solver = only_lazy(builders.chain(200))
    solver.query({"N190": "s0"})
    solver.query({"N190": "s0", "N195": "s1"})
    assert solver.live_tree()._lazy._counts[records.PENDING] < 40


def test_evidence_below_the_smallest_float_keeps_its_log():
    network = builders.with_random_tables([[]] + [[i - 1 - (i - 1) % 2] for i in range(1, 3000)])
    evidence = {f"N{i}": "s0" for i in range(1, 3000, 2)}
    result = only_lazy(network).query(evidence)
    assert result.log_evidence < -800
    assert_same(result, only_wired(network).query(evidence))


def test_the_wired_tree_answers_where_a_product_might_underflow():
    rows = [[1, 1e-200], [1e-200, 1]]
    children = [builders.node(i, f"N{i}", [0], rows) for i in range(1, 9)]
    network = bn.Network([builders.node(0, "N0", [], [0.3, 0.7]), *children])
    solver = bn.Solver(network)
    for split in (range(1, 5), range(1, 9, 2), range(5, 9)):
        result = solver.query({f"N{i}": "s0" if i in split else "s1" for i in range(1, 9)})
        assert result["N0"]["s0"] == pytest.approx(0.3)
        assert result.log_evidence == pytest.approx(4 * math.log(1e-200))


def test_memory_stays_flat_and_a_tight_budget_still_answers(monkeypatch):
    monkeypatch.setattr(lazy, "FACTORS_PER_VARIABLE", 1)
    network = builders.banded(60, 9, 4, seed=8)
    solver = only_lazy(network)
    wired = only_wired(network)
    tight = bn.Solver(network, memory=1.05 * solver.plan().memory)
    for turn in range(60):
        evidence = by_name(network, oracle.random_evidence(network, turn, 0.1))
        assert_same(solver.query(evidence), wired.query(evidence))
        assert_same(tight.query(evidence), wired.query(evidence))
    assert solver.live_tree()._lazy._values.nbytes < 4 * solver.plan().memory
    assert tight.live_tree()._lazy._values.nbytes < 0.05 * solver.plan().memory


def test_a_cancelled_query_and_a_gradient_leave_later_answers_right():
    network = builders.banded(40, 8, 4, seed=9)
    solver = bn.Solver(network)
    wired = only_wired(network)
    solver.query()
    cancel = Cancel()
    cancel.set()
    with pytest.raises(CancelledError):
        solver.query({"N30": "s0"}, cancel=cancel)
    for evidence in ({"N30": "s0"}, {"N30": "s0", "N3": bn.Do("s1")}, {"N12": "s1"}):
        assert_same(solver.query(evidence), wired.query(evidence))
        gradients = [each.live_tree().tree.gradient()[0] for each in (solver, wired)]
        np.testing.assert_allclose(*gradients, rtol=1e-10)


def test_kernels_are_loaded_for_a_second_query_and_compiled_for_a_long_run(monkeypatch):
    calls = []
    monkeypatch.setattr(live_tree, "is_ready", lambda _: False)
    monkeypatch.setattr(live_tree, "load_optional", lambda _, may_compile: calls.append(may_compile))
    solver = bn.Solver(builders.banded(40, 8, 4, seed=9))
    solver.query()
    tree = solver.live_tree().tree
    tree.plain = False
    monkeypatch.setattr(live_tree, "COMPILING_TIME", 9 * tree.join_times.sum())
    assert not calls
    for _ in range(5):
        solver.query()
    assert calls == [False, True]


def test_the_wired_tree_takes_over_while_it_is_quicker_and_gives_way_again(monkeypatch):
    monkeypatch.undo()
    pairs = map(list, itertools.combinations(range(9), 2))
    network = builders.with_random_tables([[]] * 9 + [*pairs], 0, [4] * 9 + [2] * 36)
    solver = bn.Solver(network)
    wired = only_wired(network)
    solver.query()
    tree = solver.live_tree().tree
    propagate = tree.propagate
    answered = []
    tree.propagate = lambda *arguments: answered.append(1) or propagate(*arguments)
    real_times = tree.join_times
    for times, by_wires in ((real_times, 0), (0 * real_times, 5), (real_times, 0)):
        tree.join_times = times
        for turn in range(200):
            if turn == 195:
                answered.clear()
            evidence = {f"N{9 + turn % 7}": "s0", f"N{20 + turn % 5}": "s1"}
            result = solver.query(evidence)
        assert_same(result, wired.query(evidence))
        assert len(answered) == by_wires
