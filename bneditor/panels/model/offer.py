"""The docks and commands of this subject."""

from functools import partial

from PySide6.QtWidgets import QWidget

from bneditor.feature import Command, Dock
from bneditor.workspace import Workspace


def _table(workspace: Workspace) -> QWidget:
    from bneditor.panels.model.table_panel import TablePanel

    return TablePanel(workspace)


def _node(workspace: Workspace) -> QWidget:
    from bneditor.panels.model.node_panel import NodePanel

    return NodePanel(workspace)


def _evidence(workspace: Workspace) -> QWidget:
    from bneditor.panels.model.evidence_panel import EvidencePanel

    return EvidencePanel(workspace)


def _problems(workspace: Workspace) -> QWidget:
    from bneditor.panels.model.problems_panel import ProblemsPanel

    return ProblemsPanel(workspace)


DOCKS = [
    Dock("table", "Table", _table, "Network", "upper", at_start=True),
    Dock("node", "Node", _node, "Network", "upper", at_start=True),
    Dock("evidence", "Evidence", _evidence, "Evidence", "upper", at_start=True),
    Dock("problems", "Problems", _problems, "Network", "upper", at_start=True),
]


def commands(workspace: Workspace) -> list[Command]:
    def turn_to(page: str) -> None:
        workspace.panel_wanted.emit("evidence")
        workspace.panel_wanted.emit(f"evidence/{page}")

    return [
        Command("Evidence", text, partial(turn_to, page), tip=tip, section="inference")
        for text, page, tip in (
            ("Joint posterior…", "Joint", "How likely the states of a few nodes are together"),
            ("Inference method…", "Method", "Algorithm, samples and memory budget"),
        )
    ]
