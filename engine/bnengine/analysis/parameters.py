"""One number of a model: where it is, what it is called, and how to change it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnengine.errors import ModelError
from bnengine.model import Gate, Network, Node, Table


class Parameter(NamedTuple):
    node: int  # id
    part: int  # 0 for a table; for a gate, an index into `Gate.tables`
    row: int  # with the last parent fastest
    state: int

    def describe(self, network: Network) -> str:
        node = network.nodes[self.node]
        parents, gate = [network.nodes[parent] for parent in node.parents], node.distribution
        if not isinstance(gate, Gate):
            at = np.unravel_index(self.row, gate.shape[:-1]) if parents else ()
            given = ", ".join(map(_is, parents, map(int, at)))
            return f"P({_is(node, self.state)}{' | ' if given else ''}{given})"
        if self.part == len(parents):
            return f"Leak towards {_is(node, self.state)}"
        return f"Strength of {_is(parents[self.part], self.row)} towards {_is(node, self.state)}"

    def line(self, network: Network) -> int:
        """Its row as people see it: a gate lists each cause's states but the off one, and then the leak."""
        gate = network.nodes[self.node].distribution
        if not isinstance(gate, Gate):
            return self.row
        skipped = self.part < len(gate.causes) and self.row > gate.causes[self.part].off
        return sum(size - 1 for size in gate.shape[: self.part]) + self.row - skipped

    def set(self, network: Network, value: float) -> Network:
        """The network with this number changed, and the rest of its row scaled to make room."""
        if not 0 <= value <= 1:
            raise ModelError("A probability must lie between 0 and 1.")
        node = network.nodes[self.node]
        old = node.distribution
        table = old.tables[self.part] if isinstance(old, Gate) else old
        if not isinstance(table, Table) or len(node.states) < 2:
            raise ModelError(f"{node.label} has no number to change.")
        weights = table.weights.reshape(-1, len(node.states)).copy()
        rest = table.probabilities.reshape(weights.shape)[self.row].copy()
        rest[self.state] = 0
        if not rest.any():
            rest = (np.arange(len(rest)) != self.state).astype(float)
        weights[self.row] = rest / rest.sum() * (1 - value)
        weights[self.row, self.state] = value
        table = Table(weights.reshape(table.shape))
        if not isinstance(old, Gate):
            return network.changed([replace(node, distribution=table)])
        if self.part == len(old.causes):
            gate = replace(old, leak=table)
        else:
            causes = list(old.causes)
            causes[self.part] = replace(causes[self.part], effects=table)
            gate = replace(old, causes=tuple(causes))
        return network.changed([replace(node, distribution=gate)])


def _is(node: Node, state: int) -> str:
    return f"{node.label} = {node.states[state].label}"
