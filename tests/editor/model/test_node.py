import math

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent

from tests import builders
from tests.editor.driver import Button, Keys, click_button, text_of
from tests.editor.model.cells import click, click_cell, weights


def open_node(editor, source, name):
    editor.load(source).select(name)
    panel = editor.window.docks.panel("node")
    editor.settle()
    return panel


def retype(editor, widget, text):
    widget.setFocus()
    editor.press("Ctrl+A", "Del")
    editor.type(text)


def test_name_caption_and_notes(editor):
    panel = open_node(editor, "burglar", "Alarm")
    retype(editor, panel.name, "Siren\tThe siren\t")
    retype(editor, panel.description, "Loud\tFrom the maker")
    node = editor.network["Siren"]
    assert (node.caption, node.description, node.source) == ("The siren", "Loud", "From the maker")
    editor.press("Ctrl+Z")
    editor.settle()
    assert editor.network["Siren"].source == panel.source.toPlainText() != "From the maker"
    assert editor.network["Siren"].description == "Loud"


def test_a_name_in_use_is_refused_in_place(editor):
    panel = open_node(editor, "burglar", "Alarm")
    before = editor.project
    retype(editor, panel.name, "Burglary\n")
    assert editor.project is before and "Two nodes are named 'Burglary'" in text_of(panel)
    editor.press("Esc")
    assert panel.name.box.text() == "Alarm"


def test_text_being_typed_goes_to_the_node_that_it_was_typed_for(editor):
    panel = open_node(editor, "burglar", "Alarm")
    retype(editor, panel.name, "Siren")
    editor.select("Burglary")
    editor.settle()
    assert "Siren" in editor.network and "Alarm" not in editor.network and panel.name.box.text() == "Burglary"


def test_text_being_typed_never_reaches_another_document(editor):
    panel = open_node(editor, builders.chain(2), "N0")
    retype(editor, panel.name, "Siren")
    editor.load(builders.chain(3))
    assert "Siren" not in editor.network


def test_states_are_added_renamed_and_reordered_without_changing_a_posterior(editor):
    panel = open_node(editor, "burglar", "Alarm")
    editor.click(editor.state("Alarm", 0))
    editor.select("Alarm")
    burglary = editor.reads("Burglary")
    click_button(panel, "Add")
    editor.settle()
    assert "some rows are now placeholders" in editor.notices()
    editor.type("faint\n")
    editor.settle().press("Alt+Up")
    editor.settle().press("Alt+Up")
    editor.settle().press("Down", "F2")
    editor.type("ringing\n")
    editor.settle()
    assert editor.network["Alarm"].state_names == ("faint", "ringing", "no")
    assert editor.reads("Burglary") == burglary and editor.reads("Alarm") == ["0%", "100%", "0%"]


def test_a_state_name_in_use_is_refused(editor):
    panel = open_node(editor, "burglar", "Alarm")
    click_cell(panel.states.view, 0, 0)
    editor.type("no\n")
    editor.settle()
    assert "two states named" in editor.notices() and panel.states.view.item(0).text(0) == "yes"


def test_merge_split_and_remove(editor):
    panel = open_node(editor, builders.chain(2), "N0")
    (a, b, c), child, view = weights(editor, "N0")[0], editor.reads("N1"), panel.states.view
    retype(editor, panel.intervals, "0; 10; 20; inf\n")
    editor.settle()
    click_cell(view, 0, 0)
    click_cell(view, 1, 0, Keys.ControlModifier)
    click_button(panel, "Merge")
    editor.settle().type("low\n")
    assert weights(editor, "N0") == [pytest.approx([a + b, c])] and editor.reads("N1") == child
    click_button(panel, "Split")
    editor.settle().type("middle\n")
    node = editor.settle().network["N0"]
    assert node.state_names == ("low", "middle", "s2") and node.intervals == (0, 10, 20, math.inf)
    assert editor.reads("N1") == child
    editor.press("Del")
    assert editor.settle().network["N0"].state_names == ("low", "s2")
    editor.take_offer("Undo")
    assert editor.network["N0"] is node


def test_parents_are_reordered_by_button_and_by_drop(editor):
    panel = open_node(editor, "burglar", "Alarm")
    before, view, calls = weights(editor, "Alarm"), panel.parents.view, editor.reads("JohnCalls")
    click_cell(view, 0, 0)
    click(panel.parents.buttons["↓"])
    assert (
        weights(editor, "Alarm") == [before[at] for at in (0, 2, 1, 3)] and editor.reads("JohnCalls") == calls
    )
    data = QMimeData()
    view.dropEvent(
        QDropEvent(QPointF(20, 2), Qt.DropAction.MoveAction, data, Button.LeftButton, Keys.NoModifier)
    )
    assert weights(editor, "Alarm") == before and view.item(0).text(0) == "Burglary"


def test_with_no_node_selected_the_network_is_described(editor):
    panel = open_node(editor, "burglar", "Alarm")
    editor.select()
    editor.settle()
    retype(editor, panel.network_name, "Home\n")
    retype(editor, panel.network_description, "A model")
    assert (editor.network.name, editor.network.description) == ("Home", "A model")


def test_a_parent_is_removed_from_the_list_and_the_prior_stays(editor):
    panel = open_node(editor, "burglar", "JohnCalls")
    before = editor.reads("JohnCalls")
    click_cell(panel.parents.view, 0, 0)
    click(panel.parents.buttons["Remove"])
    assert editor.reads("JohnCalls") == before and not editor.network["JohnCalls"].parents
    assert "Deleted Alarm → JohnCalls. JohnCalls: rows averaged" in editor.notices()
