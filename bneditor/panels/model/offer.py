"""The docks and commands of this subject."""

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
    return []
