import numpy as np
import pytest

import bnengine as bn
from bnengine.analysis.decisions import decision_tornado
from bnengine.solving import temporal
from bnengine.solving.sequential.solution import SequentialSolution
from tests import oracle

WEAR = np.array([[[0.8, 0.2, 0], [1, 0, 0]], [[0, 0.7, 0.3], [0.9, 0.1, 0]], [[0, 0, 1], [0.8, 0.2, 0]]])
REWARD = np.array([[10, 0], [7, -2], [-5, -8]])


def maintenance(slices, discount=0.9, sees="Wear"):
    model = bn.Builder(slices=slices, discount=discount)
    model.chance("Wear", ["none", "mild", "severe"], ["Wear[t-1]", "Act[t-1]"], WEAR, initial=[1, 0, 0])
    model.chance("Noise", ["quiet", "loud"], ["Wear"], [[0.9, 0.1], [0.5, 0.5], [0.1, 0.9]])
    model.decision("Act", ["wait", "fix"], [sees])
    model.utility("Profit", parents=["Wear", "Act"], table=REWARD)
    return model.build()


@pytest.mark.parametrize("slices", [1, 6, 2000])
def test_discounted_utilities_match_value_iteration(slices):
    value = np.zeros(3)
    for _ in range(slices):
        by_option = REWARD + 0.9 * WEAR @ value
        value = by_option.max(1)
    solution = bn.Solver(maintenance(slices)).decide()
    assert solution.expected_utility == pytest.approx(value[0])
    assert list(solution.options["Act[0]"].values()) == pytest.approx(by_option[0])
    assert isinstance(solution, SequentialSolution) == (slices == 2000)
    if slices == 2000:
        assert len(solution.policies) < 8
        assert solution.policy("Act[900]").option({"Wear[900]": "mild"}) == "fix"


def random_process(seed):
    """With a setting outside time, a delay of two, a forbidden option and a final reward."""
    rng = np.random.default_rng(seed)

    def rows(*shape):
        return oracle.random_rows(rng, shape, 0.1)

    model = bn.Builder(slices=1 + seed % 6, discount=rng.choice([1, 0.8]))
    model.chance("Site", ["a", "b"], table=[0.3, 0.7])
    model.decision("Design", ["a", "b"], ["Site"])
    parents = ["Site", "X[t-1]", "Act[t-1]", "Y[t-2]"]
    model.chance(
        "X", ["a", "b", "c"], parents, rows(2, 3, 2, 2, 3), initial={0: rows(2, 3), 1: rows(2, 3, 2, 3)}
    )
    model.chance("Y", ["a", "b"], ["X", "Design"], rows(3, 2, 2))
    model.decision("Act", ["a", "b"], ["X", "Y", "Design"], forbid={"b": {"X": "c"}})
    model.chance("Luck", ["a", "b"], ["Act"], rows(2, 2))
    model.utility("Gain", parents=["X", "Luck"], table=rng.normal(size=(3, 2)))
    model.utility("Cost", 'if(Design == "a", -0.3, -0.5)')
    model.utility("Salvage", parents=["X"], table=rng.normal(size=3), timing="after")
    evidence = [
        {},
        {"Site": "a"},
        {"Design": bn.Do("b"), "X[0]": bn.Likelihood([1, 2, 3]), "Luck": bn.Do("a")},
    ]
    return model.build(), evidence[seed % 3]


@pytest.mark.parametrize("seed", range(12))
def test_induction_agrees_with_the_unrolled_diagram(seed, monkeypatch):
    network, evidence = random_process(seed)
    expected = bn.Solver(network).query(evidence)
    monkeypatch.setattr(temporal, "FEW_NODES", 0)
    result = bn.Solver(network).query(evidence)
    assert result.method == "backward-induction"
    assert result.solution.expected_utility == pytest.approx(expected.solution.expected_utility)
    assert result.log_evidence == pytest.approx(expected.log_evidence, abs=1e-9)
    first = expected.solution.open[0]
    assert result.solution.options == {first: pytest.approx(expected.solution.options[first])}
    for name in expected:
        if len(expected.vector(name)):
            assert result[name] == pytest.approx(expected[name], abs=1e-9), name
        else:
            assert result[name].mean == pytest.approx(expected[name].mean), name


def test_a_history_of_choices_and_findings_counts_its_rewards(monkeypatch):
    history = {"Act": [bn.Do("wait"), bn.Do("fix")], "Noise": ["quiet", "loud"], "Wear[2]": "mild"}
    expected = bn.Solver(maintenance(5)).decide(history)
    monkeypatch.setattr(temporal, "FEW_NODES", 0)
    found = bn.Solver(maintenance(5)).decide(history)
    assert isinstance(found, SequentialSolution)
    assert found.options["Act[2]"] == pytest.approx(expected.options["Act[2]"])
    always = bn.Solver(maintenance(5)).decide({"Act": bn.Do("fix")})
    assert (always.open, always.expected_utility) == ([], 0)


def test_a_decision_that_sees_only_a_sign_is_unrolled_or_refused_with_its_size():
    assert (
        bn.Solver(maintenance(4, sees="Noise")).decide().expected_utility
        < bn.Solver(maintenance(4)).decide().expected_utility
    )
    with pytest.raises(bn.MethodError, match=r"sees the whole state.*400,000 nodes"):
        bn.Solver(maintenance(100_000, sees="Noise")).decide()


def test_a_first_step_with_its_own_table_is_varied_apart_though_no_arrow_is_delayed():
    def outing(first=0.9, later=0.3):
        model = bn.Builder(slices=3)
        model.chance(
            "Rain", ["yes", "no"], [], [later, 1 - later], initial=[first, 1 - first], timing="each-step"
        )
        model.decision("Go", ["yes", "no"])
        model.utility("Fun", parents=["Rain", "Go"], table=[[-10, 0], [20, 0]])
        return bn.Solver(model.build())

    swings = {each.value: each for each in decision_tornado(outing()).swings}
    assert swings[0.9].at_low == pytest.approx(outing(first=swings[0.9].low).decide().expected_utility)
    assert swings[0.3].at_low == pytest.approx(outing(later=swings[0.3].low).decide().expected_utility)


def test_the_command_and_the_report_change_a_number_at_all_its_steps_together():
    network = maintenance(4)
    expected = decision_tornado(bn.Solver(network)).swings
    found = bn.analyse("decide", bn.Project(network), sensitivity=True, top=100).json["sensitivity"]
    assert {each["label"]: each["at_low"] for each in found} == pytest.approx(
        {each.label: each.at_low for each in expected}
    )
