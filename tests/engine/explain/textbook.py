"""The burglar alarm network, and evidence on it by name."""

import numpy as np

from bnengine.model import Network, Node, Table, make_states
from bnengine.model.evidence import resolve


def _node(key, name, parents, true):
    return Node(
        key, name, make_states(["True", "False"]), parents, Table(np.stack([true, 1 - np.array(true)], -1))
    )


BURGLAR = Network(
    [
        _node(0, "Burglary", (), 0.001),
        _node(1, "Earthquake", (), 0.002),
        _node(2, "Alarm", (0, 1), [[0.95, 0.94], [0.29, 0.001]]),
        _node(3, "JohnCalls", (2,), [0.90, 0.05]),
        _node(4, "MaryCalls", (2,), [0.70, 0.01]),
    ]
)
B, E, A, J, M = range(5)


def seen(network=BURGLAR, **states):
    return resolve(network, {name: str(s) if isinstance(s, bool) else s for name, s in states.items()})
