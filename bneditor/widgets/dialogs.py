"""Questions that must be answered before work can go on."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLayout, QPlainTextEdit, QWidget

from bneditor.widgets.basics import column, label, literal

CANCEL = "Cancel"


def ask(parent: QWidget, heading: str, text: str, answers: Sequence[str], body: QWidget | None = None) -> str:
    """The answer chosen, or "" for Cancel and Escape. The first answer is the default."""
    dialog, buttons, chosen = QDialog(parent), QDialogButtonBox(), [""]
    dialog.setWindowTitle("bneditor")
    dialog.setAccessibleName(heading)
    for answer in answers:
        roles = QDialogButtonBox.ButtonRole
        role = roles.RejectRole if answer == CANCEL else roles.AcceptRole if answer == answers[0] else roles.DestructiveRole
        made = buttons.addButton(literal(answer), role)
        made.setAutoDefault(False)
        made.setDefault(answer == answers[0])
        made.clicked.connect(lambda _=False, answer=answer: chosen.append("" if answer == CANCEL else answer))
    buttons.clicked.connect(dialog.accept)
    title = label(heading, "heading")
    title.setMinimumWidth(420)
    layout = column(title, *[label(text, "muted")] * bool(text), *[body] if body else [], buttons, spacing=12, margin=20)
    layout.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
    dialog.setLayout(layout)
    (body or buttons.buttons()[0]).setFocus()
    dialog.exec()
    dialog.deleteLater()
    return chosen[-1]


def listing(lines: Sequence[str]) -> QPlainTextEdit:
    box = QPlainTextEdit("\n".join(lines), readOnly=True)
    box.setAccessibleName("Details")
    box.setFixedHeight(170)
    return box


def choose_file(parent: QWidget, title: str, start: Path, filters: Sequence[str], saving: bool) -> Path | None:
    """Filters read "Name (*.ext *.other)". A name typed without an extension gets its filter's."""
    dialog = QFileDialog(parent, title, str(start))
    dialog.setNameFilters(filters)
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
