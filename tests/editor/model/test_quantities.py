from threading import current_thread, main_thread

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import bnengine as bn
from bnengine.decisions.solution import Solution
from tests.editor.driver import text_of, wait_until


def model():
    builder = bn.Builder()
    builder.chance("Pump fails", ["yes", "no"], table=[0.2, 0.8])
    builder.quantity("Heat", "Normal(20, 5)", unit="°C")
    builder.quantity("Cost", "if(`Pump fails`, Normal(100, 10), 0)")
    builder.quantity("Total", "Cost + 1")
    builder.chance("Band", ["low", "high"], table=[0.5, 0.5], intervals=[0, 10, 30])
    return builder.build()


def on_histogram(editor, name, number):
    card = editor.card(name)
    chart = card.body.chart()
    return editor.at(card.centre[0] + chart.x_of(number), card.centre[1] + chart.plot.center().y())


def known(editor, name):
    finding = editor.project.evidence.get(editor.network.ids[name])
    return finding and finding.numbers


def formula_editor(editor, name):
    editor.select(name)
    panel = editor.window.docks.panel("node").definition.editor
    panel.setFocus()
    panel.box.selectAll()
    return panel


def type_in(box, text):
    """Keys go to the list of completions while it is open, as on a real screen."""
    for letter in text:
        target = box.completer.popup() if box.is_completing else box
        QTest.keyClick(target, Qt.Key.Key_Return if letter == "\n" else letter)


def test_a_click_observes_a_number_and_a_drag_a_range(editor):
    editor.load(model())
    assert editor.reads("Heat") == ["20.0 ± 5.0 °C"]
    spot = on_histogram(editor, "Heat", 25)
    editor.click(spot)
    assert known(editor, "Heat").low == pytest.approx(25, abs=0.5)
    editor.settle().click(spot)
    assert not known(editor, "Heat")
    editor.settle().drag(spot, on_histogram(editor, "Heat", 30))
    assert (known(editor, "Heat").low, known(editor, "Heat").high) == pytest.approx((25, 30), abs=0.5)
    editor.settle().click(on_histogram(editor, "Heat", 12), Qt.KeyboardModifier.AltModifier)
    assert editor.project.evidence[1].kind == "do"


def test_a_click_beside_a_point_mass_selects_it(editor):
    editor.load(model())
    editor.click(on_histogram(editor, "Cost", 1.5))
    assert editor.reads("Pump fails") == ["0%", "100%"]


def test_a_number_typed_on_a_node_with_intervals(editor):
    editor.load(model())
    card = editor.card("Band")

    def answer(dialog):
        dialog.findChild(QLineEdit).setText("12.5")
        editor.press("Return")

    editor.answering(answer)
    editor.click(editor.at(card.centre[0], card.centre[1] + card.body.area.bottom() - 8))
    assert (editor.reads("Band"), known(editor, "Band").low) == (["0%", "100%"], 12.5)


def test_typing_completes_names_adds_arrows_and_is_one_step(editor):
    editor.load(model())
    panel = formula_editor(editor, "Total")
    type_in(panel.box, "if(pu\n == \n, Heat, 0)\n")
    total = editor.network["Total"]
    assert total.distribution.texts == ('if(`Pump fails` == "yes", Heat, 0)',)
    assert total.parents == (2, 0, 1)
    editor.settle()
    assert panel.preview.view.values["Mean"].text() == "4.00"
    editor.document.undo()
    assert (panel.box.text(), editor.network["Total"].parents) == ("Cost + 1", (2,))


def test_an_arrow_added_for_a_draft_goes_again(editor):
    editor.load(model())
    panel = formula_editor(editor, "Total")
    type_in(panel.box, "Heat")
    wait_until(lambda: 1 in editor.network["Total"].parents)
    panel.box.selectAll()
    type_in(panel.box, "2 * Cost\n")
    assert editor.network["Total"].parents == (2,)


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [("1 + Norml(0, 1)", "Norml", "Did you mean"), ("2 * Total", "Total", "cycle")],
)
def test_a_faulty_formula_is_marked_kept_and_listed(editor, text, marked, words):
    editor.load(model())
    panel = formula_editor(editor, "Cost")
    type_in(panel.box, text + "\n")
    assert panel.box.extraSelections()[0].cursor.selectedText() == marked
    assert words in text_of(panel)
    assert editor.network["Cost"].distribution.texts == (text,)
    editor.workspace.panel_wanted.emit("problems")
    editor.settle()
    assert "1 error" in text_of(editor.window.docks.panel("problems"))


def test_a_formula_without_a_value_shows_in_the_editor_and_in_problems(editor):
    editor.load(model())
    panel = formula_editor(editor, "Total")
    type_in(panel.box, "1 / Cost\n")
    editor.settle()
    assert "divides by zero, when Cost = 0" in text_of(panel)
    editor.workspace.panel_wanted.emit("problems")
    editor.settle()
    assert "1 error" in text_of(editor.window.docks.panel("problems"))


def test_values_give_states_a_mean(editor):
    editor.load(model()).select("Pump fails")
    editor.settle()
    field = editor.window.docks.panel("node").folds.unfold("States").values
    field.box.setPlainText("10; 0")
    field.commit()
    assert editor.settle().workspace.beliefs.outcome.result.quantity("Pump fails").mean == pytest.approx(2)


def test_a_new_quantity_from_three_estimates(editor):
    editor.load(model())
    editor.run("add.quantity")
    editor.type("Weeks\n")
    view = editor.window.docks.panel("node").definition
    next(button for form, button in view.forms.items() if form.key == "estimates").click()
    editor.settle()
    view.editor.setFocus()
    editor.type("2\n3\n10\n")
    assert editor.network["Weeks"].distribution.texts == ("PERT(2, 3, 10)",)
    assert editor.reads("Weeks")[0].startswith("≈ 4.00 ± 1.31")


def test_the_preview_follows_a_chosen_state_and_a_threshold(editor):
    editor.load(model())
    preview = formula_editor(editor, "Cost").preview
    preview.given.setCurrentIndex(1)
    preview.given.activated.emit(1)
    editor.settle()
    preview.view.threshold.setText("110")
    assert preview.view.chance.text() == "is 15.9%"


def test_constants_are_renamed_in_their_formulas(editor):
    editor.load("project-cost")
    editor.select("Over budget")
    editor.settle()
    field = editor.window.docks.panel("node").folds.unfold("Constants").text
    field.box.setPlainText(field.box.text().replace("budget = 160000", "limit = 1e9"))
    field.commit()
    assert editor.network["Over budget"].distribution.texts == ("`Total cost` > limit",)
    assert editor.reads("Over budget")[0].endswith("0%")


def test_a_utilitys_outcomes_are_worked_out_off_the_windows_thread(editor, monkeypatch):
    threads = []
    distribution = Solution.distribution
    monkeypatch.setattr(
        Solution, "distribution", lambda *given: threads.append(current_thread()) or distribution(*given)
    )
    builder = bn.Builder().quantity("Heat", "Normal(20, 5)").utility("Gain", "2 * Heat")
    editor.load(builder.build())
    view = formula_editor(editor, "Gain").preview.view
    editor.settle()
    assert view.isVisible() and float(view.values["SD"].text()) == pytest.approx(10, rel=0.01)
    editor.run("node.type.quantity")  # until the new answer comes, the card must not chart the old one
    editor.window.canvas.repaint()
    editor.settle().document.undo()
    editor.select("Heat")
    editor.settle().document.redo()
    editor.window.canvas.repaint()
    editor.settle()
    assert threads and main_thread() not in threads


def test_a_decision_may_know_more_quantities_than_a_table_has_axes(editor):
    builder = bn.Builder()
    for name in (names := [f"Q{at}" for at in range(70)]):
        builder.quantity(name, "1")
    editor.load(builder.decision("Act", ["yes", "no"], names).build())
    editor.select("Act")
    assert editor.window.docks.panel("node").definition.editor.hint() == "It has too many situations to list."
