"""How a part of the editor offers its panels and commands to the window."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from PySide6.QtWidgets import QWidget

from bneditor.workspace import Workspace

Menu = Literal["File", "Edit", "View", "Network", "Evidence", "Analyse", "Explain", "Data", "Help"]


class Dock(NamedTuple):
    """A panel. `make` imports and builds it when it is first shown, so that it costs nothing at start."""

    key: str  # for `Workspace.panel_wanted`
    title: str
    make: Callable[[Workspace], QWidget]
    menu: Menu = "View"
    area: Literal["upper", "lower", "bottom"] = "lower"  # right of the canvas, or below it
    at_start: bool = False
    shortcut: str = ""


class Command(NamedTuple):
    """An entry in a menu, the search box and the shortcut sheet."""

    menu: Menu
    text: str
    run: Callable[[], object]
    shortcut: str = ""
    icon: str = ""
    tip: str = ""
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    section: str = ""  # a separator stands between sections
