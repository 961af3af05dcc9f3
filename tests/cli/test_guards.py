"""What holds for every command."""

import pytest

import bnengine as bn
from tests import builders

WRITERS = [
    "query IN.csv -o",
    "map IN.xlsx -o",
    "convert IN.bif",
    "render IN.svg",
    "rebuild IN.bif C -o",
    "report IN.html",
    "tables IN.csv",
    "sample IN.csv -o",
    "fit IN.bif cases.csv -o",
    "validate IN.csv cases.csv -t C -o",
]
NETWORK = bn.Network(
    [
        builders.node(0, "A", [], [0.5, 0.5]),
        builders.node(1, "B", [0], [[1, 0], [0.5, 0.5]]),
        builders.node(2, "C", [1], [[0.3, 0.7], [0.6, 0.4]]),
        builders.node(3, "D", [2], [[0.3, 0.7], [0.6, 0.4]]),
    ]
)


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bn.save(bn.Project(NETWORK), "model.bnproj")
    return tmp_path / "model.bnproj"


@pytest.mark.parametrize("words", WRITERS)
def test_no_command_writes_over_its_input(run, model, words):
    """Files are known by their content, so a network may have any extension."""
    before, moved = model.read_bytes(), model.rename(model.with_name(words.split()[1]))
    outcome = run(*words.split(), moved)
    assert (outcome.status, moved.read_bytes()) == (2, before)
    assert "would be lost" in outcome.err


@pytest.mark.parametrize("words", WRITERS)
def test_a_missing_folder_is_refused_before_anything_is_read(run, words):
    assert "there is no folder absent" in run(*words.split(), "absent/out.csv").err
    assert "it is a folder" in run(*words.split(), ".").err


@pytest.mark.parametrize(
    "words", ["query", "map", "influence", "why -t C", "steps -t C", "rank -t C", "tornado -t C=s0"]
)
def test_impossible_evidence_names_the_findings_that_conflict(run, model, words):
    outcome = run(*words.split(), model, "-e", "A=s0", "-e", "D=s0", "-e", "B=s1")
    assert outcome.status == 2
    assert outcome.err.endswith("impossible: A = s0 and B = s1 cannot hold together.\n")


def test_a_file_without_checks_does_not_pass(run, model):
    outcome = run("check", model)
    assert outcome.status == 2
    assert "holds no checks" in outcome.err
