"""Margins, scrolling and a row of choices, as panels use them."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QLayout, QScrollArea, QWidget

from bneditor.widgets.basics import button, row


def padded(layout: QLayout, top: int = 10, bottom: int = 0) -> QLayout:
    layout.setContentsMargins(14, top, 14, bottom)
    return layout


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    return area


class Segments(QWidget):
    """A row of buttons, of which one is down."""

    def __init__(self, names: Iterable[str], chosen: Callable[[], object]) -> None:
        super().__init__()
        self.group = QButtonGroup(self)
        for at, name in enumerate(names):
            self.group.addButton(made := button(name, chosen), at)
            made.setCheckable(True)
            made.setChecked(at == 0)
        self.setLayout(row(*self.group.buttons(), spacing=4))

    @property
    def current(self) -> int:
        return self.group.checkedId()
