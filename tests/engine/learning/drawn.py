"""Cases for tests, and what brute force makes of them."""

from dataclasses import replace

import numpy as np

from bnengine.learning import MISSING, sample
from bnengine.model import Finding


def arbitrary(network, count, seed):
    """Any states at all, so that some cases are impossible, with uneven weights."""
    rng = np.random.default_rng(seed)
    states = np.stack([rng.integers(len(node.states), size=count) for node in network], 1).astype(np.int16)
    states[rng.random(states.shape) < 0.5] = MISSING
    return replace(sample(network, count), states=states, weights=rng.uniform(0.5, 3, count))


def hiding(cases, *names):
    kept = [at for at, name in enumerate(cases.names) if name not in names]
    return replace(
        cases,
        names=tuple(cases.names[at] for at in kept),
        state_names=tuple(cases.state_names[at] for at in kept),
        states=cases.states[:, kept],
    )


def findings(network, case):
    nodes = [(network[name], state) for name, state in case.items()]
    return {node.id: Finding.observed(node.states[node.state_index(state)].id) for node, state in nodes}
