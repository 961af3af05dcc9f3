"""The docks and commands of this subject."""

from collections.abc import Callable
from functools import partial

from bneditor.feature import Command, Dock, late
from bneditor.workspace import Workspace

_late = partial(late, "bneditor.panels.data")
DOCKS = [
    Dock("cases", "Cases", _late("cases.CasesPanel"), "Data", "bottom"),
    Dock("match", "Match columns", _late("match.MatchPanel"), "Data", "bottom"),
    Dock("fit", "Learn tables", _late("fit.FitPanel"), "Data", "bottom"),
    Dock("structure", "Learn structure", _late("structure.StructurePanel"), "Data", "bottom"),
    Dock("validate", "Validate", _late("validate.ValidatePanel"), "Data", "bottom"),
]


def commands(workspace: Workspace) -> list[Command]:
    def command(text: str, name: str, enabled: Callable[[], bool] | None = None) -> Command:
        return Command(
            "Data", text, lambda: _late(f"sources.{name}")(workspace), enabled=enabled, section="cases"
        )

    return [
        command("Open cases…", "open_cases"),
        command("Generate cases…", "generate_cases", lambda: bool(workspace.project.network)),
        command("New network from data…", "new_network"),
    ]
