"""Draws of a network's parameters: each row that is worth N cases is an independent Dirichlet."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bnengine.arrays import Floats, Ints
from bnengine.cores import side_by_side
from bnengine.inference.factors import Factors
from bnengine.inference.junction_tree import JunctionTree
from bnengine.model import Gate, Node, Table

BATCH_CELLS = 2**18


class Block(NamedTuple):
    """The doubted rows of one of a node's tables. In a draw, their cells lie together at `cells`."""

    node: Node
    part: int
    table: Table
    cells: slice


def is_doubted(node: Node) -> bool:
    return any(len(table.doubted_rows) for table in node.distribution.tables)


class Draws:
    """Nodes with the same `tie`, such as one node's copies in time, share their draws."""

    def __init__(self, nodes: Iterable[Node], tie: Callable[[Node], Hashable]) -> None:
        self.blocks: list[Block] = []
        self.of_node: dict[int, list[Block]] = {}
        shared: dict[Hashable, list[Block]] = {}
        size = 0
        for node in filter(is_doubted, nodes):
            if tie(node) not in shared:
                own = shared[tie(node)] = []
                for part, table in enumerate(node.distribution.tables):
                    cells = slice(size, size := size + len(table.doubted_rows) * table.shape[-1])
                    if cells.start < size:
                        own.append(Block(node, part, table, cells))
                self.blocks += own
            self.of_node[node.id] = shared[tie(node)]
        tables = [block.table for block in self.blocks]
        self.means = _joined(
            table.probabilities.reshape(-1, table.shape[-1])[table.doubted_rows] for table in tables
        )
        self.cases = _joined(table.row_counts.ravel()[table.doubted_rows] for table in tables)  # by row
        self.widths: Ints = np.repeat(
            [each.shape[-1] for each in tables], [len(each.doubted_rows) for each in tables]
        ).astype(np.int64)
        self.row_starts: Ints = self.widths.cumsum() - self.widths

    def batches(self, count: int, seed: int) -> Iterator[Floats]:
        """Arrays of draws × cells. The same seed gives the same draws."""
        concentration = self.means * self.cases.repeat(self.widths)
        floor = np.where(concentration > 0, 1e-300, 0.0)  # so that no draw makes the evidence impossible
        size = max(1, BATCH_CELLS // len(concentration))

        def batch(start: int) -> Floats:
            random = np.random.default_rng([seed, start])
            drawn = random.standard_gamma(concentration, (min(size, count - start), len(concentration)))
            drawn += floor
            drawn /= np.add.reduceat(drawn, self.row_starts, 1).repeat(self.widths, 1)
            return drawn

        return side_by_side(batch, range(0, count, size))

    def variables(self, factors: Factors, node_id: int, batch: Floats) -> dict[int, Floats]:
        """The tables of a node's variables, each with an axis in front for the draws."""
        node = factors.network.nodes[node_id]
        tables = [
            np.broadcast_to(each.probabilities, (len(batch), *each.shape))
            for each in node.distribution.tables
        ]
        for _, part, table, cells in self.of_node[node_id]:
            rows = batch[:, cells].reshape(len(batch), -1, table.shape[-1])
            if rows[0].size < table.weights.size:
                whole = tables[part].reshape(len(batch), -1, table.shape[-1]).copy()
                whole[:, table.doubted_rows] = rows
                rows = whole
            tables[part] = rows.reshape(tables[part].shape)
        if isinstance(node.distribution, Gate):
            tables = [link for _, link in factors.gate_links(node, node.distribution, tables)]
        return dict(enumerate(tables, factors.variable[node_id] + 1 - len(tables)))

    def enter(self, tree: JunctionTree, batches: Iterable[Floats]) -> Iterator[None]:
        """Puts each draw in turn into the tree."""
        factors = tree.factors
        gates = [key for key in self.of_node if isinstance(factors.network.nodes[key].distribution, Gate)]
        places = [np.empty(0, np.int64)]
        taken = [np.empty(0, np.int64)]
        for node_id in self.of_node.keys() - gates:
            [(_, _, table, cells)] = self.of_node[node_id]
            starts = tree.source_offsets[factors.variable[node_id]] + table.doubted_rows * table.shape[-1]
            places.append(np.add.outer(starts, np.arange(table.shape[-1])).ravel())
            taken.append(np.arange(cells.start, cells.stop))
        for node_id in gates:
            last = factors.variable[node_id]
            first = last + 1 - len(self.variables(factors, node_id, self.means[None]))
            places.append(np.arange(tree.source_offsets[first], tree.source_offsets[last + 1]))
        place, take = np.concatenate(places), np.concatenate(taken)
        for batch in batches:
            links = [each for key in gates for each in self.variables(factors, key, batch).values()]
            for draw in np.hstack([batch.take(take, 1), *(each.reshape(len(batch), -1) for each in links)]):
                tree.sources[place] = draw
                tree.forget()
                yield


def _joined(arrays: Iterable[Floats]) -> Floats:
    return np.concatenate([np.empty(0), *arrays], axis=None)
