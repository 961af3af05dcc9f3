"""The docks and commands of this subject."""

from bneditor.feature import Command, Dock
from bneditor.workspace import Workspace

DOCKS: list[Dock] = []


def commands(workspace: Workspace) -> list[Command]:
    return []
