"""Text boxes that write to the document."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from bneditor.widgets.basics import column, label, set_role
from bnengine.errors import BnError


class Field(QWidget):
    """One line, stored on Enter, on leaving it and before a save. A refusal shows below it."""

    def __init__(self, name: str, hint: str, store: Callable[[str], object]) -> None:
        super().__init__()
        self._store, self._stored = store, ""
        self.box, self.refusal = QLineEdit(placeholderText=hint), label(role="error")
        self.box.setAccessibleName(name)
        self.setLayout(column(self.box, self.refusal, spacing=3))
        self.setFocusProxy(self.box)
        self.refusal.hide()
        self.box.editingFinished.connect(self.commit)
        self.box.textEdited.connect(lambda: self._refuse(""))
        self.box.installEventFilter(self)

    def present(self, text: str, anew: bool = False) -> None:
        """Unless `anew`, text that is being typed stays while the stored text does."""
        if anew or text != self._stored:
            self._stored = text
            self.box.setText(text)
            self.box.setCursorPosition(0)
            self._refuse("")

    def commit(self) -> None:
        if (text := self.box.text().strip()) != self._stored:
            try:
                self._store(text)
            except BnError as error:
                self._refuse(str(error))
            else:
                self._stored = text

    def _refuse(self, reason: str) -> None:
        set_role(self.box, "refused" if reason else "")
        self.refusal.setText(reason)
        self.refusal.setVisible(bool(reason))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        if event.matches(QKeySequence.StandardKey.Save):
            self.commit()
        elif event.key() == Qt.Key.Key_Escape and self.box.text() != self._stored:
            self.present(self._stored, anew=True)
            event.accept()
            return True
        # With nothing typed, Undo and Redo are the document's.
        return _is_history_key(event) and self.box.text() == self._stored


def _is_history_key(event: QKeyEvent) -> bool:
    return event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)


class Prose(QPlainTextEdit):
    """Several lines, stored as they are typed."""

    def __init__(self, name: str, hint: str, store: Callable[[str], object]) -> None:
        super().__init__(placeholderText=hint, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.setFixedHeight(66)
        self._store, self._stored = store, ""
        self.textChanged.connect(self._commit)

    def present(self, text: str) -> None:
        if text != self._stored:
            self._stored = text
            self.blockSignals(True)
            self.setPlainText(text)
            self.blockSignals(False)

    def _commit(self) -> None:
        if (text := self.toPlainText()) != self._stored:
            self._stored = text
            self._store(text)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and _is_history_key(event)
        ):
            return False
        return super().event(event)
