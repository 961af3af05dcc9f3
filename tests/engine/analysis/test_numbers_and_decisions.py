"""Scenarios, checks and sensitivity, on nodes that stand for numbers and on decisions."""

import math
from dataclasses import replace

import pytest

import bnengine as bn
from bnengine import catalogue
from bnengine.analysis import Sensitivity, run_checks
from bnengine.analysis.checks import mark
from bnengine.declaration import QueryContext
from bnengine.errors import UnsupportedError
from bnengine.model.checks import BestOption, Monotone, NumberBetween
from bnengine.numeric.statistic import Statistic
from bnengine.reporting import report
from tests import plant


def scenario_lines(project, **options):
    (sheet,) = catalogue.find("scenarios").answer(QueryContext(project), **options).sections
    return {tuple(row[:2]): row[2:] for row in sheet.rows}


@pytest.mark.parametrize("text", ["mean", "sd", "median", "p99.9", "> 30", "<= -2.5", "10..20", "[1, 2)"])
def test_a_statistic_reads_what_it_writes(text):
    assert Statistic.parse(Statistic.parse(text).text()) == Statistic.parse(text)


def test_scenarios_compare_a_quantity():
    lines = scenario_lines(plant.downtime(), show=["Downtime>20"])
    assert lines["Downtime", "mean"] == pytest.approx([10, 2], rel=0.01)
    assert lines["Downtime", "95th percentile"] == pytest.approx(
        [10 * math.log(20), 10 * math.log(4)], rel=0.01
    )
    assert lines["Downtime", "> 20 h"] == pytest.approx([math.exp(-2), 0.2 * math.exp(-2)], rel=0.02)


def test_scenarios_give_the_best_option():
    lines = scenario_lines(plant.replacing())
    assert lines["Best policy", "Replace"] == ["now", "wait"]
    assert lines["Best policy", "expected utility"] == pytest.approx([-30, -20])


def test_checks_on_numbers_and_options_are_judged_saved_and_matched_by_name(tmp_path):
    def judged(project, *checks):
        bn.save(replace(project, checks=checks), path := tmp_path / "checked.bnproj")
        assert (loaded := bn.load(path)).checks == checks
        assert mark(bn.Solver(project.network), loaded) == (verdicts := run_checks(loaded))
        return [(each.passed, each.claim, each.found) for each in verdicts]

    mean, tail, high, rising, falling = judged(
        plant.downtime(),
        NumberBetween(1, Statistic("mean"), 9, 11, "Broken"),
        NumberBetween(1, Statistic.parse("> 20"), -math.inf, 0.01),
        NumberBetween(1, Statistic.parse("p95"), 20, math.inf, "Broken"),
        Monotone(0, (1, 0), 1, ()),
        Monotone(0, (1, 0), 1, (), falling=True),
    )
    assert mean[:2] == (True, "The mean of Downtime lies between 9 h and 11 h in scenario “Broken”")
    assert tail[:2] == (False, "P(Downtime > 20 h) is at most 1%") and "2.7" in tail[2]
    assert (high[0], rising[0], falling[0]) == (True, True, False)
    assert "the mean of Downtime goes from 0 h to 10" in falling[2]
    assert judged(plant.replacing(), BestOption(1, 0, "Worn"), BestOption(1, 0)) == [
        (True, "The best option for Replace is now in scenario “Worn”", "It is worth −€30."),
        (False, "The best option for Replace is now", "The best is wait, by €10."),
    ]


def test_a_number_within_its_error_of_a_limit_decides_no_check():
    project = plant.downtime()
    found = bn.Solver(project.network).query({"Fails": "yes"})["Downtime"].above(20)
    (verdict,) = run_checks(
        replace(project, checks=(NumberBetween(1, Statistic.parse(">20"), found, 1, "Broken"),))
    )
    assert not verdict.passed and "too near a limit" in verdict.found


@pytest.mark.parametrize("text", ["mean", "> 50", "sd", "p95"])
def test_the_sensitivity_of_a_statistic_matches_solving_again(text):
    network = plant.station().network
    evidence = {"Vibration": "high"}
    analysis = Sensitivity(bn.Solver(network), "Cost", text, evidence)
    bars = analysis.tornado(5)
    assert len(bars) == 5
    for bar in bars:
        for value, stated in ((bar.low, bar.at_low), (bar.high, bar.at_high)):
            posterior = bn.Solver(bar.parameter.set(network, value)).query(evidence).quantity("Cost")
            moved = Statistic.parse(text).of(posterior) - analysis.posterior
            assert stated - analysis.posterior == pytest.approx(moved, rel=1e-9)


def test_the_sensitivity_of_a_quantity():
    solver = bn.Solver(plant.downtime().network)
    (bar,) = (analysis := Sensitivity(solver, "Downtime", "mean")).tornado()
    assert (bar.derivative, bar.at_low, bar.at_high) == pytest.approx((10, 1.5, 2.5), rel=0.01)
    assert analysis.changes(3)[0].new == pytest.approx(0.3, rel=0.01)
    assert [node.name for node in analysis.unvaried] == ["Downtime"]
    (bar,) = Sensitivity(solver, "Downtime", "> 20").tornado()
    assert bar.derivative == pytest.approx(math.exp(-2), rel=0.01)
    (bar,) = Sensitivity(solver, "Downtime", "sd").tornado()
    assert (bar.at_low, bar.at_high) == pytest.approx(
        [10 * math.sqrt(p * (2 - p)) for p in (0.15, 0.25)], rel=0.02
    )
    (bar,) = Sensitivity(solver, "Downtime", "p95").tornado()
    assert (bar.at_low, bar.at_high) == pytest.approx(
        [10 * math.log(p / 0.05) for p in (0.15, 0.25)], rel=0.07
    )
    (bar,) = Sensitivity(solver, "Fails", "yes", {"Downtime": "< 5"}).tornado()
    short = 1 - math.exp(-0.5)
    assert bar.at_high == pytest.approx(0.25 * short / (0.25 * short + 0.75), rel=0.01)


def test_an_analysis_that_cannot_serve_a_kind_names_the_node():
    for make, key, evidence, options in [
        (plant.downtime, "map", {"Downtime": 3.0}, {}),
        (plant.downtime, "rank", {}, {"target": "Downtime"}),
        (plant.replacing, "map", {}, {}),
        (plant.replacing, "rank", {}, {"target": next(iter(plant.replacing().network)).name}),
    ]:
        with pytest.raises(UnsupportedError, match=r"Downtime|Replace"):
            bn.analyse(key, make(), evidence, **options)


def test_the_report_understands_both():
    page = report(QueryContext(plant.downtime())).html()
    assert "95th percentile" in page and "Exponential(0.1)" in page and "binned" in page
    page = report(QueryContext(plant.replacing())).html()
    assert "Recommendation" in page and "“wait”" in page and "−€100" in page


def test_a_sum_that_gets_fewer_bins_keeps_its_derivatives(monkeypatch):
    monkeypatch.setattr("bnengine.analysis.sensitivity_target.MOST_CELLS", 2e5)
    model = bn.Builder().chance("Late", ["yes", "no"], table=[0.3, 0.7])
    for name in "ABCD":
        model.quantity(name, 'PERT(8, 10, 18) + if(Late == "yes", Gamma(4, 1), 0)')
    analysis = Sensitivity(bn.Solver(model.quantity("Total", "A + B + C + D").build()), "Total", "mean")
    assert len(analysis.followed.node.states) < 40
    assert abs(analysis.tornado()[0].derivative) == pytest.approx(16, rel=0.03)
