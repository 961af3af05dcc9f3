"""The docks and commands of this subject."""

from functools import partial

from bneditor.feature import Command, Dock, late
from bneditor.workspace import Workspace

_late = partial(late, "bneditor.panels.model")
DOCKS = [
    Dock("table", "Table", _late("table_panel.TablePanel"), "Network", "upper", at_start=True),
    Dock("node", "Node", _late("node_panel.NodePanel"), "Network", "upper", at_start=True),
    Dock("evidence", "Evidence", _late("evidence_panel.EvidencePanel"), "Evidence", "upper", at_start=True),
    Dock("problems", "Problems", _late("problems_panel.ProblemsPanel"), "Network", "upper", at_start=True),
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
