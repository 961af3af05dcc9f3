import pytest

import bnresources
from bnengine import Do, Solver, load
from bnengine.formats.bnproj import encode
from bnengine.graph.separation import d_separated, supposing
from bnengine.model.problems import problems


def network_of(key):
    return load(bnresources.example(key).path).network


def seen(*names):
    return dict.fromkeys(names, "yes")


@pytest.mark.parametrize(
    ("key", "node", "evidence", "first_state"),
    [
        ("burglar", "Burglary", seen("JohnCalls", "MaryCalls"), 0.284172),
        ("burglar", "Burglary", seen("JohnCalls"), 0.016284),
        ("burglar", "JohnCalls", seen("Burglary"), 0.849017),
        ("burglar", "Burglary", seen("Alarm"), 0.373551),
        ("burglar", "Burglary", seen("Alarm", "Earthquake"), 0.003268),
        ("burglar", "Alarm", {"JohnCalls": "yes", "Earthquake": "no"}, 0.033788),
        ("disease", "Disease", {"Test": "positive"}, 0.5),
        ("headache", "Study", {"Weather": "stormy"}, 0.6 * 0.2 + 0.4 * 0.8),
        ("headache", "Study", {"Weather": "stormy", "Headache": "no"}, 0.8),
        ("sprinkler", "Grass", {}, 0.6471),
        ("sprinkler", "Cloudy", {"Sprinkler": "on"}, 1 / 6),
        ("sprinkler", "Cloudy", {"Sprinkler": Do("on")}, 0.5),
        ("asia", "Dyspnoea", {}, 0.435971),
        ("asia", "Abnormal X-ray", {}, 0.110290),
        ("diagnosis", "Fever", seen("Flu", "Cold"), 1 - 0.1 * 0.8 * 0.99),
    ],
)
def test_posteriors(key, node, evidence, first_state):
    result = Solver(network_of(key), quick=True).query(evidence)
    assert result.vector(node)[0] == pytest.approx(first_state, abs=5e-7)


def test_the_burglar_joint_and_its_size():
    network = network_of("burglar")
    joint = Solver(network, quick=True).joint(["JohnCalls", "MaryCalls", "Alarm", "Burglary", "Earthquake"])
    assert joint[0, 0, 0, 1, 1] == pytest.approx(0.000628111, abs=5e-10)
    assert (network.parameters, network.joint_parameters) == (10, 31)


@pytest.mark.parametrize(
    ("key", "x", "y", "given", "separated"),
    [
        ("burglar", "JohnCalls", "MaryCalls", [], False),
        ("burglar", "JohnCalls", "MaryCalls", ["Alarm"], True),
        ("burglar", "Burglary", "Earthquake", [], True),
        ("burglar", "Burglary", "Earthquake", ["Alarm"], False),
        ("burglar", "Burglary", "Earthquake", ["JohnCalls"], False),
        ("burglar", "Burglary", "Earthquake", ["MaryCalls"], False),
        ("burglar", "Alarm", "JohnCalls", ["Burglary", "Earthquake"], False),
        ("three-shapes", "Fire", "Siren", [], False),
        ("three-shapes", "Fire", "Siren", ["Smoke"], True),
        ("three-shapes", "Ice cream", "Sunburn", [], False),
        ("three-shapes", "Ice cream", "Sunburn", ["Hot day"], True),
        ("three-shapes", "Talent", "Luck", [], True),
        ("three-shapes", "Talent", "Luck", ["Success"], False),
    ],
)
def test_independences_hold_in_the_graph_and_in_the_numbers(key, x, y, given, separated):
    network = network_of(key)
    supposed = supposing(network, [network.ids[name] for name in given])
    assert d_separated(network, [network.ids[x]], [network.ids[y]], supposed) == separated
    solver = Solver(network, quick=True)
    without, with_y = (solver.query(seen(*given, *more))[x]["yes"] for more in ([], [y]))
    assert (abs(without - with_y) < 1e-12) == separated


@pytest.mark.parametrize("example", bnresources.EXAMPLES, ids=lambda example: example.key)
def test_each_is_finished_placed_and_says_what_to_try(example):
    project = load(example.path)
    assert not problems(project.network) and project.layout.notes[0].text.startswith("Try:")
    assert list(example.outline()[0].values()) == list(project.layout.positions.values())
    assert encode(project).splitlines() == example.path.read_bytes().splitlines()
