"""A usual model of each kind, one ten times the size, munin and 10,000 nodes, each with findings."""

from dataclasses import replace
from functools import partial

import bnengine as bn
from bneditor.canvas.placing import placed
from bnengine.editing import causal, roles
from bnengine.model import Scenario
from bnengine.model.evidence import resolve
from tests import builders
from tests.benchmarks import bench_causal, sized_models
from tests.shared import network_path


def with_findings(network):
    """On five leaves. They are also a scenario, and the last node without one is an output."""
    case = builders.sampled_case(network)
    leaves = [node.name for node in network if not network.children[node.id]]
    evidence = resolve(network, {name: case[name] for name in leaves[:: len(leaves) // 5][:5]})
    project = bn.Project(network, evidence=evidence, scenarios=(Scenario("Seen", evidence),))
    return roles.set_output(project, [key for key in network.order if key not in evidence][-1:])


def diagram(scale):
    network, exposure, outcome = bench_causal.random_diagram(20 * scale, 2, seed=1)
    project = causal.set_role(bn.Project(network), [exposure], "exposure")
    return causal.set_role(project, [outcome], "outcome")


def bid(scale):
    """A decision that sees a quantity, so that its policy and its random utility need bins."""
    model = bn.Builder("Bid").chance("N0", sized_models.YES_NO, table=[0.2, 0.8], worth=30)
    tasks = [f"Task{at}" for at in range(1, 3 * scale + 1)]
    for name in tasks:
        model.quantity(name, 'PERT(8, 10, 16) + if(N0 == "yes", Lognormal(1, 0.5), 0)')
    model.quantity("Output", " + ".join(tasks)).decision("Bid", sized_models.YES_NO, "Task1")
    model.utility("Gain", f'if(Bid == "yes", Normal({35 * scale} - Output, 2), 0)')
    return sized_models.finished(model, {"N0": "yes"})


KINDS = sized_models.MODELS | {"diagram": diagram, "bid": bid}
MODELS = {
    **{
        f"{kind}{suffix}": partial(make, scale)
        for kind, make in KINDS.items()
        for suffix, scale in (("", 1), ("-x10", 10))
    },
    "munin": lambda: with_findings(bn.load(network_path("munin")).network),
    "10000": lambda: with_findings(builders.polytree(10_000)),
}


def write(name, folder):
    """As model.bnproj, with another version of it and, if it has numbers, some cases."""
    from bnengine.learning import sample_file

    project = placed(MODELS[name]())
    bn.save(project, folder / "model.bnproj")
    bn.save(replace(project, evidence={}, scenarios=()), folder / "earlier.bnproj")
    if name.split("-")[0] not in ("diagram", "decisions", "upkeep", "bid"):
        sample_file(project.network, 200, folder / "cases.csv", missing=0.05)
