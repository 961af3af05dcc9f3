"""The canvas's keys that are not commands: arrows, digits, Space and Escape."""

import math
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent

from bnengine.editing import drawing
from bnengine.editing.nodes import is_blank
from bnengine.graph.boxes import centre_of

if TYPE_CHECKING:
    from bneditor.canvas.canvas import Canvas

Keys = Qt.KeyboardModifier
DIRECTIONS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
NUDGE, BIG_NUDGE, PAN = 2, 24, 60


def handle(canvas: "Canvas", event: QKeyEvent) -> bool:
    selection, key = canvas.workspace.selection, event.key()
    shift = bool(event.modifiers() & Keys.ShiftModifier)
    if key == Qt.Key.Key_Escape:
        if not canvas.cancel_gesture():
            selection.select()
    elif key == Qt.Key.Key_Space:
        canvas.space_held = True
    elif key in DIRECTIONS:
        dx, dy = DIRECTIONS[key]
        nodes, notes = canvas.moving_nodes(), selection.picked.notes
        stepping = event.modifiers() & (Keys.AltModifier | Keys.ControlModifier)
        if stepping and dx and notes and not nodes:
            width = max(60.0, canvas.network_scene.notes[notes[-1]].note.width + dx * BIG_NUDGE)
            edit = partial(drawing.update_note, note_id=notes[-1], width=width)
            canvas.workspace.document.apply("Resize note", edit, merge=("width", notes))
        elif stepping:
            _step_to_neighbour(canvas, dx, dy, adding=shift)
        elif nodes or notes:
            step = BIG_NUDGE if shift else NUDGE
            canvas.workspace.document.apply(
                "Move",
                lambda p: drawing.shift(p, nodes, notes, (dx * step, dy * step)),
                merge=selection.picked,
            )
        else:
            canvas.pan(QPoint(-dx * PAN, -dy * PAN))
    elif (node := selection.current) and _starts_number(event, is_blank(node.distribution)):
        canvas.workspace.enter_in_table(node.id, event.text(), pasted=False)
    elif (node := selection.current) and 0 <= (state := key - Qt.Key.Key_1) < min(9, len(node.states)):
        canvas.edits.toggle_finding(node.id, state)
    else:
        return False
    return True


def _starts_number(event: QKeyEvent, blank: bool) -> bool:
    """Once a node has numbers, 1 to 9 observe its states."""
    starts = "0123456789.," if blank else "0.,"
    commanding = event.modifiers() & (Keys.ControlModifier | Keys.AltModifier | Keys.MetaModifier)
    return len(event.text()) == 1 and event.text() in starts and not commanding


def _step_to_neighbour(canvas: "Canvas", dx: int, dy: int, adding: bool) -> None:
    boxes, selection = canvas.network_scene.boxes.boxes, canvas.workspace.selection
    middle = canvas.visible_area().center()
    start = boxes.get(selection.nodes[-1]) if selection.nodes else None
    x, y = centre_of(start) if start else (middle.x(), middle.y())
    costs = {}
    for node_id, box in boxes.items():
        right, down = centre_of(box)[0] - x, centre_of(box)[1] - y
        ahead, aside = right * dx + down * dy, abs(right * dy + down * dx)
        if start is None or ahead > 0:
            costs[node_id] = math.hypot(ahead, 2 * aside)
    if costs:
        nearest = min(costs, key=costs.__getitem__)
        selection.select([*(key for key in selection.nodes if adding and key != nearest), nearest])
        canvas.reveal([nearest])
