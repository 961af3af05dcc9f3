import os
import threading

import pytest
from PySide6.QtWidgets import QApplication

from bneditor.runtime.worker import in_process
from bneditor.state.notation import notation_choice
from bnengine import BnError, Solver
from bnengine.cancel import NEVER
from bnengine.editing import nodes
from bnengine.model import Kind, Table
from bnengine.notation import set_notation
from bnengine.wording import percent
from tests import builders
from tests.editor.driver import Button, Keys, click_button, text_of, wait_until


def looks(editor, name):
    card = editor.card(name)
    editor.canvas.hover.follow(None)
    return editor.canvas.grab(editor.canvas.placing().mapRect(card.rect).toRect()).toImage()


def test_a_click_observes_a_second_retracts_and_one_command_clears(burglar):
    burglar.click(burglar.state("JohnCalls", 0))
    assert burglar.reads("Burglary")[0] == "1.63%"
    assert "P(evidence) = 5.21%" in text_of(burglar.window.status)
    burglar.click(burglar.state("JohnCalls", 0))
    assert burglar.reads("Burglary")[0] == "0.100%"
    for name in ("Alarm", "Earthquake"):
        burglar.click(burglar.state(name, 0))
    assert burglar.reads("Burglary")[0] == "0.327%"
    burglar.press("Ctrl+R")
    assert not burglar.project.evidence and not burglar.document.modified


def test_bars_keep_a_tick_at_the_value_before_the_last_click(burglar):
    burglar.click(burglar.state("Alarm", 0))
    burglar.settle().click(burglar.state("Earthquake", 0))
    card = burglar.settle().card("Burglary")
    bar = card.body.bar_rect(0).translated(card.pos())
    picture = burglar.viewport.grab().toImage()
    start = burglar.at(bar.left(), bar.center().y())
    darkest = min(
        range(int(bar.width())), key=lambda x: picture.pixelColor(start.x() + x, start.y()).lightness()
    )
    assert darkest / bar.width() == pytest.approx(0.3736, abs=0.02)


def test_each_kind_of_evidence_is_set_on_the_card_and_looks_different(editor):
    editor.load("sprinkler")
    key, seen = editor.network.ids["Sprinkler"], [looks(editor, "Sprinkler")]
    for keys, row, kind, cloudy in (
        (Keys.NoModifier, 0, Kind.OBSERVED, "16.7%"),
        (Keys.ShiftModifier, 1, Kind.RULED_OUT, "16.7%"),
        (Keys.ControlModifier | Keys.ShiftModifier, 0, Kind.INTERVENTION, "50.0%"),
    ):
        editor.click(editor.state("Sprinkler", row), keys)
        assert (editor.project.evidence[key].kind, editor.reads("Cloudy")[0]) == (kind, cloudy)
        seen.append(looks(editor, "Sprinkler"))
    dimmed = [arrow for arrow in editor.network.arrows if editor.scene.arrows.style(arrow).opacity < 0.5]
    assert dimmed == [(editor.network.ids["Cloudy"], key)]

    def weigh(dialog):
        editor.type("lots\n")
        assert "needs a number" in text_of(dialog)
        QApplication.focusWidget().selectAll()
        editor.type("80%\t1/5")
        click_button(dialog, "Set")

    editor.click(editor.title("Sprinkler"), button=Button.RightButton)
    editor.answering(weigh)
    editor.choose("Likelihood…")
    assert editor.reads("Sprinkler")[0] == "63.2%"  # 0.3 × 0.8 against 0.7 × 0.2
    editor.select()
    seen.append(looks(editor, "Sprinkler"))
    assert all(one != other for at, one in enumerate(seen) for other in seen[:at])


def test_impossible_evidence_shows_no_numbers_and_a_way_out(editor):
    editor.load("asia")
    editor.click(editor.state("Lung cancer", 0))
    editor.click(editor.state("TB or cancer", 1))
    assert editor.reads("Smoker") == ["–", "–"]
    assert "Impossible evidence" in text_of(editor.window.status) and "impossible" in editor.notices()
    editor.take_offer("Clear evidence")
    assert editor.reads("Smoker") == ["50.0%", "50.0%"] and not editor.notices()


def test_the_window_never_waits_and_an_old_answer_never_lands(burglar, monkeypatch):
    gate, started, query, shown = threading.Event(), threading.Event(), Solver.query, []

    def slow(solver, evidence, *targets, **options):
        started.set()
        gate.wait(20)
        return query(solver, evidence, *targets)  # deaf to cancelling, so that the old answer does arrive

    monkeypatch.setattr(Solver, "query", slow)
    beliefs, fresh = burglar.workspace.beliefs, looks(burglar, "Burglary")
    burglar.click(burglar.state("JohnCalls", 0))
    wait_until(lambda: started.is_set() and beliefs.stale)
    assert looks(burglar, "Burglary") != fresh and "Computing" in text_of(burglar.window.status)
    beliefs.changed.connect(lambda: beliefs.stale or shown.append(burglar.card("Burglary").numbers()[0]))
    burglar.click(burglar.state("MaryCalls", 0))
    gate.set()
    burglar.settle()
    assert shown == ["28.4%"]


def test_approximate_numbers_say_so_wherever_they_show(burglar):
    burglar.workspace.beliefs.configure("likelihood-weighting", 20_000)
    assert all(number.startswith("≈") for number in burglar.reads("JohnCalls"))
    assert "Approximate" in text_of(burglar.window.status)
    assert "Approximate" in burglar.card("JohnCalls").describe()


def test_a_method_that_does_not_apply_says_why(editor):
    editor.load("asia").workspace.beliefs.configure("polytree", None)
    assert editor.reads("Smoker") == ["–", "–"] and "loop" in editor.notices()


def test_placeholders_are_marked_and_counted(burglar):
    key, blank = burglar.network.ids["Burglary"], Table.placeholder([2])
    burglar.document.apply("Blank", lambda project: nodes.set_distribution(project, key, blank))
    assert "placeholder" in burglar.settle().card("Burglary").describe()
    wait_until(lambda: "1 unfinished table" in burglar.window.status.flaws.text())


def test_sixty_states_fit_a_card_and_each_can_be_observed(editor):
    editor.load(builders.with_random_tables([[]], sizes=[60], names=["Age"]))
    card = editor.card("Age")
    rows = card.body.rows()
    assert card.rect.height() < 220 and not all(isinstance(row, int) for row in rows)
    editor.click(editor.state("Age", 3))
    assert editor.settle().card("Age").body.rows() == rows and card.numbers()[rows[3]] == "100%"
    editor.click(editor.state("Age", 3))
    assert not editor.settle().project.evidence
    unseen = next(at for at in range(12) if at not in rows)
    editor.click(editor.state("Age", 7 if isinstance(rows[0], int) else 0))
    editor.choose(f"s{unseen}")
    assert editor.reads("Age")[unseen] == "100%" and unseen in card.body.rows()


def test_from_afar_a_click_on_the_bar_lists_the_states(burglar):
    burglar.canvas.zoom_by(0.35)
    card = burglar.card("Alarm")
    burglar.click(burglar.at(card.rect.left() + 30, card.rect.bottom() - 14))
    burglar.choose("yes")
    assert burglar.reads("Burglary")[0] == "37.4%"


def test_evidence_leaves_redo_alone(burglar):
    burglar.click(burglar.title("Earthquake"))
    burglar.press("Del")
    burglar.settle().press("Ctrl+Z")
    burglar.click(burglar.state("Alarm", 0))
    burglar.press("Ctrl+Y")
    assert "Earthquake" not in burglar.network and burglar.reads("Alarm")[0] == "100%"


def test_one_choice_of_unit_serves_cards_status_and_child_processes_and_is_remembered(burglar):
    burglar.click(burglar.state("JohnCalls", 0))
    before = looks(burglar, "Burglary")
    try:
        burglar.run("Numbers › 1 in N")
        burglar.run("Numbers › Digits › 2 digits")
        assert burglar.reads("Burglary")[0] == "1 in 61" and looks(burglar, "Burglary") != before
        assert "P(evidence) = 1 in 19" in text_of(burglar.window.status)
        assert in_process(NEVER, percent, 0.25) == "1 in 4.0"
        set_notation()
        notation_choice.restore()
        assert percent(0.25) == "1 in 4.0"
    finally:
        set_notation()


def test_a_child_process_that_fails_or_dies_ends_its_job():
    with pytest.raises(ValueError, match="invalid literal"):
        in_process(NEVER, int, "many")
    with pytest.raises(BnError, match="was ended"):
        in_process(NEVER, os._exit, 1)
