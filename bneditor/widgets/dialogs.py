"""Questions that must be answered before work can go on."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QPlainTextEdit,
    QToolButton,
    QWidget,
)

from bneditor.widgets.basics import column, label, literal
from bneditor.widgets.icons import icon
from bneditor.widgets.naming import named

CANCEL = "Cancel"


def ask(
    parent: QWidget,
    heading: str,
    text: str,
    answers: Sequence[str],
    body: QWidget | None = None,
    objection: Callable[[], str] = str,
) -> str:
    """The answer chosen, or "" for Cancel and Escape. The first answer is the default; it is not taken
    while `objection` has something to say."""
    dialog, buttons, chosen = QDialog(parent), QDialogButtonBox(), [""]
    dialog.setWindowTitle("bneditor")
    dialog.setAccessibleName(heading)
    title, complaint = label(heading, "heading"), label(role="error")
    title.setMinimumWidth(420)

    def take(answer: str) -> None:
        if answer == answers[0] and (reason := objection()):
            complaint.setText(reason)
            complaint.show()
        else:
            chosen.append("" if answer == CANCEL else answer)
            dialog.accept()

    roles = QDialogButtonBox.ButtonRole
    parts = [title, *[label(text, "muted")] * bool(text), *([body] if body else []), complaint, buttons]
    layout = column(*parts, spacing=12, margin=20)
    layout.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
    dialog.setLayout(layout)
    complaint.hide()
    for answer in answers:
        role = {CANCEL: roles.RejectRole, answers[0]: roles.AcceptRole}.get(answer, roles.DestructiveRole)
        made = buttons.addButton(literal(answer), role)
        made.setAutoDefault(False)
        made.clicked.connect(lambda _=False, answer=answer: take(answer))
        if answer == answers[0]:
            made.setDefault(True)
            (body or made).setFocus()
    dialog.exec()
    dialog.deleteLater()
    return chosen[-1]


def listing(lines: Sequence[str]) -> QPlainTextEdit:
    box = QPlainTextEdit("\n".join(f"• {line}" if len(lines) > 1 else line for line in lines), readOnly=True)
    box.setAccessibleName("Details")
    box.setFixedHeight(170)
    return box


def choice(name: str, usual: Sequence[str]) -> QComboBox:
    """One of the usual answers, or any other."""
    box = named(QComboBox(editable=True), name)
    box.addItems(usual)
    return box


def choose_file(
    parent: QWidget, title: str, start: Path, filters: Sequence[str], saving: bool
) -> Path | None:
    """Filters read "Name (*.ext *.other)". A name typed without an extension gets its filter's."""
    dialog = QFileDialog(parent, title, str(start))
    dialog.setNameFilters(filters)
    for name, sign in (("backButton", "back"), ("forwardButton", "forward"), ("toParentButton", "up")):
        if found := dialog.findChild(QToolButton, name):  # in Qt's own dialog, where they are always black
            found.setIcon(icon(sign))
    if saving:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

        def follow(chosen: str) -> None:
            dialog.setDefaultSuffix(chosen.split("*.")[1].strip(" )"))

        dialog.filterSelected.connect(follow)
        follow(filters[0])
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path
