"""Projects that several tests and pictures use."""

from dataclasses import replace

import bnengine as bn
import bnresources
from bnengine.model import Scenario
from bnengine.model.checks import Between, Independent, Monotone
from bnengine.model.evidence import resolve

HOSTILE = '=cmd|"<img src=x onerror=alert(1)>" &amp; {{7*7}}'


def asia_with_checks():
    """Three scenarios, and three checks of which the last fails."""
    project = bn.load(bnresources.example("asia").path)
    network, ids = project.network, project.network.ids
    patients = {
        "Smoker, short of breath": {"Smoker": "yes", "Dyspnoea": "yes"},
        "Back from Asia": {"Visit to Asia": "yes", "Abnormal X-ray": "yes", "Smoker": "no"},
        "Clear X-ray": {"Abnormal X-ray": "no", "Dyspnoea": "yes"},
    }
    yes, no = (state.id for state in network["Smoker"].states)
    return replace(
        project,
        scenarios=tuple(Scenario(name, resolve(network, given)) for name, given in patients.items()),
        checks=(
            Between(ids["Bronchitis"], yes, 0.8, 0.95, "Smoker, short of breath"),
            Monotone(ids["Smoker"], (no, yes), ids["Dyspnoea"], (no, yes)),
            Independent(ids["Tuberculosis"], ids["Smoker"], (ids["Dyspnoea"],)),
        ),
    )


def hostile():
    """Markup and a formula wherever a user can put text."""
    states = bn.make_states([HOSTILE, "no"])
    first = bn.Node(0, HOSTILE, states, (), bn.Table([0.3, 0.7]), description=HOSTILE, source=HOSTILE)
    second = bn.Node(1, "B", states, (0,), bn.Gate.noisy_or([0.8], 0.1), caption=HOSTILE + "2")
    network = bn.Network([first, second], HOSTILE, HOSTILE)
    scenario = Scenario(HOSTILE, resolve(network, {"B": HOSTILE}))
    return bn.Project(network, scenarios=(scenario,), checks=(Between(0, 0, 0, 1, HOSTILE),))
