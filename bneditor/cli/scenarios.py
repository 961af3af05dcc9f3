"""`bneditor scenarios`."""

from argparse import ArgumentParser, Namespace

from bneditor.cli import asking, options
from bnengine import ModelError
from bnengine.analysis import compare_scenarios, sheets
from bnengine.analysis.scenarios import scenario_named


def configure(parser: ArgumentParser) -> None:
    asking.configure(parser, evidence=False)
    options.add_targets(parser)
    options.add_repeated(parser, "-s", "--scenario", metavar="NAME", help="a scenario to include")


def run(arguments: Namespace) -> None:
    asked = asking.Asking(arguments)
    chosen = [scenario_named(asked.project, name) for name in arguments.scenario] or asked.project.scenarios
    if not chosen:
        raise ModelError(f"{arguments.file} holds no scenarios. Save some from the window's Scenarios panel.")
    compared = compare_scenarios(asked.solver, chosen, arguments.target or None)
    listed = [
        {"name": name, "possible": False}
        if result is None
        else {"name": name, "possible": True, "exact": result.exact, "posteriors": dict(result)}
        for name, result in compared
    ]
    nodes = [asked.network[name] for name in dict.fromkeys(arguments.target)] or asked.network
    warnings = [warning for _, result in compared if result is not None for warning in result.warnings]
    asked.answer(sheets.scenarios(nodes, compared), {"scenarios": listed}, warnings)
