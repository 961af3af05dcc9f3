from dataclasses import replace

from tests import samples


def _asia(editor, key):
    project = samples.asia_with_checks()
    editor.load(replace(project, evidence=project.scenarios[0].evidence)).select("Lung cancer")
    return editor.window.docks.panel(key)


def shot_what_to_observe(editor):
    _asia(editor, "ranking")


def shot_tornado(editor):
    _asia(editor, "tornado")


def shot_scenarios(editor):
    return _asia(editor, "scenarios")
