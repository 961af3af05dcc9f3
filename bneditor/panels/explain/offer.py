"""The docks and commands of this subject."""

from PySide6.QtWidgets import QWidget

from bneditor.feature import Command, Dock
from bneditor.workspace import Workspace


def _paths(workspace: Workspace) -> QWidget:
    from bneditor.panels.explain.paths import PathsPanel

    return PathsPanel(workspace)


def _why(workspace: Workspace) -> QWidget:
    from bneditor.panels.explain.why import WhyPanel

    return WhyPanel(workspace)


def _formalism(workspace: Workspace) -> QWidget:
    from bneditor.panels.explain.formalism import FormalismPanel

    return FormalismPanel(workspace)


def _steps(workspace: Workspace) -> QWidget:
    from bneditor.panels.explain.steps import StepsPanel

    return StepsPanel(workspace)


def _rebuild(workspace: Workspace) -> QWidget:
    from bneditor.panels.explain.rebuild import RebuildPanel

    return RebuildPanel(workspace)


DOCKS = [
    Dock("paths", "Paths", _paths, "Explain", at_start=True),
    Dock("why", "Why", _why, "Explain", at_start=True),
    Dock("formalism", "Formalism", _formalism, "Explain"),
    Dock("steps", "Steps", _steps, "Explain", "bottom"),
    Dock("rebuild", "Rebuild in another order", _rebuild, "Explain", "bottom"),
]


def commands(workspace: Workspace) -> list[Command]:
    return []
