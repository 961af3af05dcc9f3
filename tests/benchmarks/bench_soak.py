"""Random use of one real window: `python -m tests.benchmarks.bench_soak [STEPS [SEED [NETWORK]]]`.

It prints the resident memory along the way, and fails if anything raised or if an answer differs from a
fresh solver's. It needs Linux. With no display, it starts Xvfb.
"""

import mmap
import os
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTableView

import bnengine
from bneditor.runtime import storage
from bnengine.learning import sample_file
from bnengine.model.evidence import by_name
from tests.benchmarks.bench_window import opened
from tests.benchmarks.harness import heading, need_display, row
from tests.editor.driver import Button, Keys, click_button, pause
from tests.shared import network_path

REPORTS, COMPARE_EVERY = 10, 20
MOST_FINDINGS, MOST_PARENTS = 8, 4
PATIENT_UP_TO = 100  # nodes; beyond that, learning takes minutes and is cancelled


class User:
    """Each gesture is mouse and key events. Most do not wait for the answer to the one before."""

    def __init__(self, editor, seed):
        self.editor, self.random = editor, random.Random(seed)
        self.folder = Path(os.environ[storage.HOME_VARIABLE])
        self.usual_size = len(editor.network)
        self.weights = {
            self.click_a_state: 30,
            self.select_a_pair: 8,
            self.drag_a_card: 6,
            self.rename: 4,
            self.type_a_number: 8,
            self.add_or_delete_a_node: 6,
            self.add_an_arrow: 3,
            self.reverse_or_delete_an_arrow: 4,
            self.undo: 10,
            self.redo: 6,
            self.switch_panel: 15,
            self.use_cases: 4,
        }

    def step(self):
        (gesture,) = self.random.choices(list(self.weights), list(self.weights.values()))
        if popup := QApplication.activePopupWidget():  # a real click would close it
            popup.close()
        self.editor.canvas.setFocus()
        gesture()
        pause(self.random.choice((0, 0, 0.01, 0.04)))

    def any_node(self):
        return self.random.choice(list(self.editor.network))

    def look_at(self, node):
        self.editor.canvas.look_at(self.editor.card(node.name).pos(), self.random.choice((0.7, 1.0)))
        return node

    def pick(self, node=None, keys=Keys.NoModifier):
        node = self.look_at(node or self.any_node())
        self.editor.click(self.editor.title(node.name), keys)
        return node

    def click_a_state(self):
        if len(self.editor.project.evidence) >= MOST_FINDINGS:
            self.editor.press("Ctrl+R")
        node = self.look_at(self.any_node())
        self.editor.click(self.editor.state(node.name, self.random.randrange(min(7, len(node.states)))))

    def select_a_pair(self):
        self.pick()
        self.pick(keys=Keys.ShiftModifier)

    def drag_a_card(self):
        start = self.editor.title(self.look_at(self.any_node()).name)
        self.editor.drag(start, start + QPoint(*(self.random.randint(-30, 30) for _ in "xy")))

    def rename(self):
        self.pick()
        self.editor.press("F2")
        self.type_a_name()

    def type_a_name(self):
        self.editor.type(f"V{self.random.randrange(10**6)}\n")

    def type_a_number(self):
        self.pick()
        panel = self.editor.window.docks.panel("node").definition
        self.editor.settle()
        for view in [each for each in panel.findChildren(QTableView) if each.isVisible()][:1]:
            cell = view.visualRect(view.model().index(0, 0)).center()
            QTest.mouseClick(view.viewport(), Button.LeftButton, Keys.NoModifier, cell)
            self.editor.type(f"0.{self.random.randint(1, 99)}\n")

    def add_or_delete_a_node(self):
        self.editor.press("Esc")
        self.pick()
        if len(self.editor.network) > self.usual_size:
            self.editor.press("Del")
        else:
            self.editor.press("C")
            self.type_a_name()

    def add_an_arrow(self):
        if len((child := self.any_node()).parents) < MOST_PARENTS:
            self.editor.press("Esc")
            self.pick()
            self.pick(child, Keys.ShiftModifier)
            self.editor.press("A")

    def reverse_or_delete_an_arrow(self):
        self.pick()
        self.editor.press("E")
        if self.editor.workspace.selection.picked.arrows:
            self.editor.press(self.random.choice(("R", "Del", "Del")))

    def undo(self):
        self.editor.press(*["Ctrl+Z"] * self.random.randint(1, 3))

    def redo(self):
        self.editor.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+Y")

    def use_cases(self):
        """Opens a file of another length than the last, then steps through it, learns or validates."""
        path = self.folder / "cases.csv"
        sample_file(self.editor.network, self.random.choice((8, 60, 1200)), path, missing=0.2)
        self.editor.answering(path)
        self.editor.press("Ctrl+F")
        self.editor.type("Open cases\n")
        self.editor.activate()
        key, text = self.random.choice((("cases", "Next ›"), ("fit", "Learn"), ("validate", "Validate")))
        self.pick()
        panel = self.editor.window.docks.panel(key)
        self.editor.settle().settle()
        click_button(panel, text)
        if key != "cases" and self.usual_size > PATIENT_UP_TO:
            pause(1)
            if panel.runner.job:
                click_button(panel, "Cancel")

    def switch_panel(self):
        dock = self.random.choice(list(self.editor.window.docks.frames.specs.values()))
        self.editor.press("Ctrl+F")
        self.editor.type(f"{dock.title} panel\n")


def difference(editor):
    """The largest between the cards and a fresh solver, or None where both find the evidence impossible."""
    editor.settle()
    network, beliefs = editor.network, editor.workspace.beliefs
    assert beliefs.current
    try:
        fresh = bnengine.Solver(network).query(by_name(network, editor.project.evidence))
    except bnengine.ImpossibleEvidenceError:
        assert isinstance(beliefs.outcome.error, bnengine.ImpossibleEvidenceError)
        return None
    return max(np.abs(editor.card(node.name).posterior() - fresh.vector(node.id)).max() for node in network)


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def soak(steps=2000, seed=1, name="alarm"):
    editor, faults, edits, differences = opened(network_path(name)), [], Counter(), []
    sys.excepthook = lambda *fault: (faults.append(fault[0]), traceback.print_exception(*fault))
    editor.activate()
    editor.document.changed.connect(lambda: edits.update(["changes"]))
    user, start = User(editor, int(seed)), time.perf_counter()
    columns = "Changes", "Undo steps", "Resident MB", "Solvers' MB", "Qt objects", "Python blocks", "Seconds"
    heading(f"A long sitting with {name}", "Gestures", *columns)
    for step in range(int(steps) + 1):
        if step:
            user.step()
        assert not QApplication.activeModalWidget()
        if step % COMPARE_EVERY == 0 or step == int(steps):
            differences.append(difference(editor))
        if step % max(1, int(steps) // REPORTS) == 0:
            counts = step, edits.total(), len(editor.document.history.undoable), resident_megabytes()
            objects = (
                editor.workspace.budget.ledger.held / 1e6,
                len(editor.window.findChildren(QObject)),
                sys.getallocatedblocks(),
            )
            row(*(f"{each:,.0f}" for each in (*counts, *objects, time.perf_counter() - start)))
    compared = [each for each in differences if each is not None]
    last = "impossible evidence" if differences[-1] is None else f"{differences[-1]:.1e}"
    print(f"\nAgainst a fresh solver, {len(compared)} times: at most {max(compared):.1e}; last {last}.")
    print(f"Exceptions: {len(faults)}.", flush=True)
    editor.workspace.close()
    return bool(faults or max(compared) > 1e-9)


if __name__ == "__main__":
    need_display(__spec__.name)
    with tempfile.TemporaryDirectory() as os.environ[storage.HOME_VARIABLE]:
        sys.exit(soak(*sys.argv[1:]))
