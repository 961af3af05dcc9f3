from collections import Counter

import numpy as np

from bnengine.editing import arrows, nodes, states, survey
from bnengine.errors import ModelError
from bnengine.model import Project, Table
from bnengine.model.problems import problems
from tests import builders, oracle


def test_following_edits_gives_what_a_fresh_look_gives():
    for seed in range(30):
        rng, project, kept = (
            np.random.default_rng(seed),
            Project(oracle.random_network(seed)),
            survey.Survey(),
        )
        for step in range(12):
            project = project if project.network else nodes.add_nodes(project, [("New", (0, 0))])
            one, other = rng.choice(list(project.network.nodes), 2).tolist()
            try:
                match rng.integers(4):
                    case 0:
                        project = arrows.add_arrow(project, one, other)
                    case 1:
                        project = arrows.remove(project, [one])
                    case 2:
                        project = nodes.relabel(project, one, f"Name {step}")
                    case _:
                        project = states.add_state(project, one, "more")
            except ModelError:
                continue
            kept = kept.following(project.network)
            assert Counter(kept.problems) == Counter(problems(project.network))


def test_an_edit_looks_only_at_its_node(monkeypatch):
    project, looked = Project(builders.chain(500)), []
    kept, original = survey.Survey().following(project.network), survey.node_problems
    monkeypatch.setattr(survey, "node_problems", lambda n, node: looked.append(node.id) or original(n, node))
    kept = kept.following(nodes.set_distribution(project, 7, Table.placeholder([3, 3])).network)
    assert looked == [7] and kept.counts == {"placeholder": 1}
