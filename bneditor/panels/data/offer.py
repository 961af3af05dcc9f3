"""The docks and commands of this subject."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from bneditor.feature import Command, Dock
from bneditor.workspace import Workspace


def _late(module: str, name: str) -> Callable[[Workspace], Any]:
    return lambda workspace: getattr(import_module(f"{__package__}.{module}"), name)(workspace)


DOCKS = [
    Dock("cases", "Cases", _late("cases", "CasesPanel"), "Data", "bottom"),
    Dock("match", "Match columns", _late("match", "MatchPanel"), "Data", "bottom"),
    Dock("fit", "Learn tables", _late("fit", "FitPanel"), "Data", "bottom"),
    Dock("structure", "Learn structure", _late("structure", "StructurePanel"), "Data", "bottom"),
    Dock("validate", "Validate", _late("validate", "ValidatePanel"), "Data", "bottom"),
]


def commands(workspace: Workspace) -> list[Command]:
    def command(text: str, name: str, enabled: Callable[[], bool] | None = None) -> Command:
        return Command(
            "Data", text, lambda: _late("sources", name)(workspace), enabled=enabled, section="cases"
        )

    return [
        command("Open cases…", "open_cases"),
        command("Generate cases…", "generate_cases", lambda: bool(workspace.project.network)),
        command("New network from data…", "new_network"),
    ]
