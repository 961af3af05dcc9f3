"""Icons from the Material Design set, in the colour of the theme."""

from PySide6.QtGui import QAction, QIcon, QPixmap

from bneditor.theme import themes


def icon(name: str) -> QIcon:
    import qtawesome  # loading its fonts would delay the first window

    made: QIcon = qtawesome.icon(
        f"mdi6.{name}", color=themes.current.ink, color_disabled=themes.current.border
    )
    return made


def reserve_icon(target: QAction, name: str) -> None:
    """Keep the icon's room. `paint_icons` fills it in, once the window is up and when the theme changes."""
    blank = QPixmap(32, 32)
    blank.fill("transparent")
    target.setIcon(QIcon(blank))
    target.setProperty("icon_name", name)


def paint_icons(targets: list[QAction]) -> None:
    for target in targets:
        if name := target.property("icon_name"):
            target.setIcon(icon(name))


def swatch(colour: str) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(colour)
    return QIcon(square)
