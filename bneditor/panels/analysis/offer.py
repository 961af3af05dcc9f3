"""The docks and commands of this subject."""

from functools import partial

from bneditor.feature import Command, Dock, late
from bneditor.workspace import Workspace

_late = partial(late, "bneditor.panels.analysis")
DOCKS = [
    Dock("explanation", "Most probable", _late("explanation.ExplanationPanel"), "Analyse"),
    Dock("ranking", "What to observe", _late("ranking.RankingPanel"), "Analyse", at_start=True),
    Dock("tornado", "Which numbers matter", _late("tornado.TornadoPanel"), "Analyse"),
    Dock("influence", "Influence", _late("influence.InfluencePanel"), "Analyse"),
    Dock("scenarios", "Scenarios", _late("scenarios.ScenariosPanel"), "Analyse", "bottom"),
    Dock("checks", "Checks", _late("checks.ChecksPanel"), "Analyse"),
]


def commands(workspace: Workspace) -> list[Command]:
    def command(text: str, module: str, name: str, section: str) -> Command:
        return Command(
            "Analyse",
            text,
            lambda: _late(f"{module}.{name}")(workspace),
            enabled=lambda: bool(workspace.project.network),
            section=section,
        )

    return [
        command("Save evidence as a scenario…", "scenarios", "save_scenario", "scenario"),
        command("Write a report…", "exporting", "report", "export"),
        command("Export tables…", "exporting", "export_tables", "export"),
        command("Export posteriors…", "exporting", "export_posteriors", "export"),
    ]
