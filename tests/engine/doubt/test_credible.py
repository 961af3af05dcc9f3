from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bnengine as bn
from bnengine.analysis.doubt import credible_intervals, variance_shares
from bnengine.editing.doubt import set_worth
from bnengine.model import Scenario
from tests.engine.decisions.diagrams import umbrella

YES_NO = ["yes", "no"]


def coin(worth=12.0):
    return bn.Builder().chance("Coin", YES_NO, table=[0.25, 0.75], worth=worth)


def beta_interval(scale=1.0):
    return pytest.approx(scale * np.array(stats.beta(3, 9).interval(0.9)), rel=0.03)


def drawn(network, random):
    def redrawn(table):
        rows = table.probabilities.reshape(-1, table.shape[-1]).copy()
        for row in table.doubted_rows:
            rows[row] = random.dirichlet(rows[row] * table.counts.ravel()[row])
        return bn.Table(rows.reshape(table.shape))

    return network.changed(
        [
            replace(n, distribution=n.distribution.with_tables([*map(redrawn, n.distribution.tables)]))
            for n in network
        ]
    )


def test_an_interval_is_that_of_the_beta_and_the_evidence_does_not_reweight_it():
    model = coin().chance("Seen", YES_NO, "Coin", [[0.9, 0.1], [0.3, 0.7]])
    solver = bn.Solver(model.build())
    before = solver.query({"Seen": "yes"}).flat
    found = credible_intervals(solver, draws=20_000)
    assert found.states["Coin"]["yes"] == beta_interval()
    assert (found.doubted, found.certain) == (["Coin"], ["Seen"]) and "Seen count as certain" in found.note
    ends = np.array(stats.beta(3, 9).interval(0.9))
    given = credible_intervals(solver, {"Seen": "yes"}, ["Coin"], draws=20_000)
    assert given.states["Coin"]["yes"] == pytest.approx(
        0.9 * ends / (0.9 * ends + 0.3 * (1 - ends)), rel=0.03
    )
    assert solver.query({"Seen": "yes"}).flat == pytest.approx(before)


def test_no_doubt_gives_no_intervals():
    assert not credible_intervals(bn.Solver(bn.example("asia").network)).states
    assert not credible_intervals(bn.Solver(coin().build()), {"Coin": bn.Do("yes")}).states


def test_tables_and_gates_match_a_slow_monte_carlo():
    project = bn.example("diagnosis")
    for at, node in enumerate(project.network):
        project = set_worth(project, node.name, 20 + 10 * at) if at % 4 else project
    network = project.network
    evidence = {"Fever": "yes", "Cold": bn.Likelihood([2, 1])}
    found = credible_intervals(bn.Solver(network), evidence, draws=8000)
    random = np.random.default_rng(1)
    solver = bn.Solver(network)
    answers = []
    for _ in range(1200):
        solver.update(drawn(network, random))
        answers.append(solver.query(evidence).flat)
    ends = np.array([interval for node in network for interval in found.states[node.name].values()])
    varying = np.ptp(answers, axis=0) > 1e-9
    assert (np.array(answers) < ends[:, 0]).mean(0)[varying] == pytest.approx(0.05, abs=0.025)
    assert (np.array(answers) > ends[:, 1]).mean(0)[varying] == pytest.approx(0.05, abs=0.025)


def test_quantities_and_time():
    model = coin().quantity("Loss", 'if(Coin == "yes", Gamma(4, 25), 0)')
    found = credible_intervals(bn.Solver(model.build()), draws=20_000)
    assert found.means["Loss"] == beta_interval(100) and "Loss" not in found.states

    model = bn.Builder()
    model.chance("Broken", YES_NO, ["Broken[t-1]"], [[1, 0], [0.25, 0.75]], initial=[0, 1], worth=12)
    found = credible_intervals(bn.Solver(model.build(), slices=5), draws=20_000)
    ends = np.array(stats.beta(3, 9).interval(0.9))
    assert found.states["Broken[4]"]["yes"] == pytest.approx(1 - (1 - ends) ** 4, rel=0.03)


def test_coarse_bins_give_the_intervals_of_a_long_sum():
    model = coin()
    for at in range(6):
        model.quantity(f"Task{at}", 'PERT(8, 10, 18) + if(Coin == "yes", Gamma(4, 1), 0)')
    model.quantity("Total", " + ".join(f"Task{at}" for at in range(6)))
    model.chance("Late", YES_NO, formula="Total > 85")
    solver = bn.Solver(model.build())
    found = credible_intervals(solver, targets=["Total", "Late"], draws=2000)
    chances = np.array(credible_intervals(solver, targets=["Coin"], draws=2000).states["Coin"]["yes"])
    assert found.means["Total"] == pytest.approx(66 + 24 * chances, abs=0.1)
    given = [solver.query({"Coin": each}, ["Late"])["Late"]["yes"] for each in YES_NO]
    assert found.states["Late"]["yes"] == pytest.approx(
        chances * given[0] + (1 - chances) * given[1], rel=0.02
    )


def test_the_chance_that_each_option_is_best_and_the_value_of_certainty():
    model = coin().decision("Bet", YES_NO).utility("Gain", parents=["Bet", "Coin"], table=[[80, -20], [0, 0]])
    found = credible_intervals(bn.Solver(model.build()), draws=6000)
    beta = stats.beta(3, 9)
    assert found.chance_best["yes"] == pytest.approx(beta.sf(0.2), abs=0.02)
    assert found.value_of_certainty == pytest.approx(beta.expect(lambda p: max(0, 20 - 100 * p)), rel=0.06)
    for interval in (found.options["Bet"]["yes"], found.expected_utility, found.means["Gain"]):
        assert np.add(interval, 20) == beta_interval(100)


def test_shares_match_the_variance_of_a_sum():
    model = bn.Builder().chance("Cause", YES_NO, table=[0.3, 0.7], worth=400)
    model.chance("Effect", YES_NO, "Cause", [[0.8, 0.2], [0.1, 0.9]], worth=[30, 200])
    model.chance("Other", YES_NO, table=[0.5, 0.5], worth=2)
    parts = {
        "Cause": 0.49 * 0.21 / 401,
        "Effect if Cause = yes": 0.09 * 0.16 / 31,
        "Effect if Cause = no": 0.49 * 0.09 / 201,
    }
    found = variance_shares(bn.Solver(model.build()), "Effect", "yes", draws=20_000)
    expected = {label: part / sum(parts.values()) for label, part in parts.items()}
    assert {each.label: each.share for each in found} == pytest.approx(expected, abs=0.02)
    assert (found[0].node, found[0].row, found[0].cases) == ("Effect", 0, 30)


def test_shares_of_a_decision():
    project = set_worth(bn.Project(umbrella().build()), "Weather", 10)
    solver = bn.Solver(set_worth(project, "Forecast", 10).network)
    assert [each.label for each in variance_shares(solver, "Umbrella", draws=500)] == ["Weather"]
    assert len(variance_shares(solver, draws=1000)) == 3


def test_a_certain_node_in_time_is_named_once_past_the_models_own_horizon():
    model = bn.Builder(slices=2)
    model.chance("Broken", YES_NO, ["Broken[t-1]"], [[1, 0], [0.25, 0.75]], initial=[0, 1], worth=12)
    model.chance("Noise", YES_NO, "Broken", [[0.9, 0.1], [0.2, 0.8]])
    found = credible_intervals(bn.Solver(model.build(), slices=6), draws=20)
    assert found.certain.count("Noise") == 1 and not any("[" in name for name in found.certain)


def test_copies_in_time_share_their_draws_in_every_analysis():
    model = bn.Builder(slices=5)
    model.chance("Broken", YES_NO, ["Broken[t-1]"], [[1, 0], [0.25, 0.75]], initial=[0, 1], worth=12)
    project = bn.Project(model.build(), scenarios=(Scenario("Nothing known", {}),))
    expected = pytest.approx(1 - (1 - np.array(stats.beta(3, 9).interval(0.9))) ** 4, abs=0.03)
    doubt = bn.analyse("doubt", project, target="Broken")
    assert doubt.value.states["Broken[4]"]["yes"] == expected
    assert len(doubt.json["rows"]) == 1
    [(_, result)] = bn.analyse("scenarios", project, credible=True).value
    assert result.credible.states["Broken[4]"]["yes"] == expected
