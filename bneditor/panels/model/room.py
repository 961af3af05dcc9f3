"""Borrowing height from the dock below, for as long as a panel needs it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QScrollArea, QWidget

MOST_OF_WINDOW = 0.7


class Room:
    def __init__(self, scroller: QScrollArea) -> None:
        self._scroller = scroller
        self._loan: tuple[int, int] | None = None  # the dock's height before and after

    def _dock(self) -> QDockWidget | None:
        widget: QWidget | None = self._scroller
        while widget is not None and not isinstance(widget, QDockWidget):
            widget = widget.parentWidget()
        return widget if widget is not None and not widget.isFloating() else None

    def borrow(self) -> None:
        """Enough to show all the content without scrolling, within reason."""
        dock, content = self._dock(), self._scroller.widget()
        if dock is None or content is None or not self._scroller.isVisible():
            return
        lacking = content.heightForWidth(content.width()) - self._scroller.viewport().height()
        height = min(dock.height() + lacking, int(dock.window().height() * MOST_OF_WINDOW))
        if height > dock.height():
            before = self._loan[0] if self._loan else dock.height()
            _resize(dock, height)
            self._loan = before, dock.height()

    def give_back(self) -> None:
        """Unless the user has set another height meanwhile."""
        loan, self._loan = self._loan, None
        if loan and (dock := self._dock()) and dock.height() == loan[1]:
            _resize(dock, loan[0])


def _resize(dock: QDockWidget, height: int) -> None:
    """Qt shares out whatever the heights given leave, so the neighbours are told theirs too."""
    window = dock.window()
    if isinstance(window, QMainWindow) and (layout := window.layout()):
        others = [
            each
            for each in window.findChildren(QDockWidget)
            if each is not dock and each.isVisible() and not each.isFloating() and each.x() == dock.x()
        ]
        heights = [max(1, each.height() - (height - dock.height()) // len(others)) for each in others]
        window.resizeDocks([dock, *others], [height, *heights], Qt.Orientation.Vertical)
        layout.activate()
