"""The docks and commands of this subject."""

from functools import partial

from bneditor.feature import Command, Dock, late
from bneditor.workspace import Workspace

_late = partial(late, "bneditor.panels.explain")
DOCKS = [
    Dock("paths", "Paths", _late("paths.PathsPanel"), "Explain", at_start=True),
    Dock("why", "Why", _late("why.WhyPanel"), "Explain", at_start=True),
    Dock("formalism", "Formalism", _late("formalism.FormalismPanel"), "Explain"),
    Dock("steps", "Steps", _late("steps.StepsPanel"), "Explain", "bottom"),
    Dock("rebuild", "Rebuild in another order", _late("rebuild.RebuildPanel"), "Explain", "bottom"),
]


def commands(workspace: Workspace) -> list[Command]:
    return []
