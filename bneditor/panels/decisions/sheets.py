"""The grids of utilities, of weights, and of the options that are open."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from bneditor.panels.model.grid.sheet import (
    Block,
    Cell,
    Heading,
    Sheet,
    Written,
    in_full,
    longest_state,
    require_unchanged,
)
from bneditor.state.workspace import Workspace
from bnengine.editing import decisions
from bnengine.editing.family import Family
from bnengine.model import Node, Project
from bnengine.model.definitions.decision import Decision
from bnengine.model.definitions.table import MAX_TABLE_PARENTS
from bnengine.model.definitions.utility import FORBIDDEN, Utility
from bnengine.model.definitions.weighted_sum import WeightedSum
from bnengine.numeric.wording import exact_amount

MOST_SITUATIONS = 2**16


class NodeSheet(Sheet):
    """Shows one node's definition, with a row for each combination of the states of `family.parents`."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.family: Family
        self.editable = True
        self._workspace = workspace

    def show(self, node: Node) -> None:
        raise NotImplementedError

    def _lay_out(self, node: Node, parents: Sequence[Node], headings: Sequence[Heading]) -> None:
        self.family = Family(node, tuple(parents), {})
        labels = [Heading(each.label, widest=longest_state(each)) for each in parents]
        subject = node.id, [(each.id, each.state_ids) for each in parents]
        self.lay_out(subject, self.family.rows, labels or [Heading("", widest="Always")], headings)

    def labels(self, row: int) -> Sequence[str]:
        return self.family.labels(row) or ["Always"]

    def _store(self, label: str, edit: Callable[[Project], Project]) -> None:
        project = self._workspace.project
        node = self.family.node
        require_unchanged(project, node.id, node.distribution)
        after = edit(project)
        self._workspace.document.apply(label, lambda _: after)
        self.show(after.network.nodes[node.id])


class UtilitySheet(NodeSheet):
    """One column of utilities."""

    def show(self, node: Node) -> None:
        assert isinstance(node.distribution, Utility)
        self._values = node.distribution.values.ravel()
        entered = self._values[np.isfinite(self._values)]
        self._largest = float(np.abs(entered).max(initial=0)) or 1.0
        heading = Heading(f"Utility ({node.unit})" if node.unit else "Utility", widest="−00,000,000")
        self._lay_out(node, self._workspace.project.network.scope(node).parents, [heading])

    def cell(self, row: int, column: int) -> Cell:
        value = self._values.item(row)
        if math.isnan(value):
            return Cell("0", look="placeholder")
        if value == FORBIDDEN:
            return Cell("forbidden", look="derived")
        return Cell(
            exact_amount(float(f"{value:.9g}")),
            abs(value) / self._largest,
            tone="blocked" if value < 0 else "utility",
        )

    def text(self, row: int, column: int) -> str:
        value = self._values.item(row)
        return "" if math.isnan(value) else "forbidden" if value == FORBIDDEN else in_full(value)

    def write(self, entries: Iterable[Written]) -> None:
        texts = {row: text for row, _, text in entries}
        self._store(
            "Edit utilities", partial(decisions.type_utilities, node_id=self.family.node.id, by_row=texts)
        )

    def clear(self, blocks: Sequence[Block]) -> None:
        self.fill(blocks, "")


class WeightSheet(NodeSheet):
    """A row for each term of a weighted sum."""

    def show(self, node: Node) -> None:
        assert isinstance(node.distribution, WeightedSum)
        self._weights = node.distribution.weights
        self.family = Family.of(self._workspace.project.network, node)
        self._names = [parent.label for parent in self.family.parents]
        labels = [Heading("Term", widest=max(self._names, key=len, default=""))]
        self.lay_out((node.id, node.inputs), len(self._names), labels, [Heading("Weight", widest="−000,000")])

    def labels(self, row: int) -> Sequence[str]:
        return [self._names[row]]

    def cell(self, row: int, column: int) -> Cell:
        return Cell(exact_amount(self._weights[row]))

    def text(self, row: int, column: int) -> str:
        return in_full(self._weights[row])

    def write(self, entries: Iterable[Written]) -> None:
        weights = {row: decisions.read_amount(text) for row, _, text in entries if text}
        self._store(
            "Edit weights", partial(decisions.set_weights, node_id=self.family.node.id, by_axis=weights)
        )


class OptionSheet(NodeSheet):
    """A box for each option in each situation, ticked where the option is open."""

    def show(self, node: Node) -> None:
        assert isinstance(node.distribution, Decision)
        scope = self._workspace.project.network.scope(node)
        parents = [parent for parent in scope.parents if parent.states]
        headings = [Heading(state.label, widest="0") for state in node.states]
        situations = math.prod(len(parent.states) for parent in parents)
        self.too_large = situations > MOST_SITUATIONS or len(scope.parents) > MAX_TABLE_PARENTS
        if self.too_large:
            self.family = Family(replace(node), (), {})
            self.lay_out(node.id, 0, [], [])
            return
        self._forbidden = node.distribution.forbidden_table(scope).reshape(-1, len(node.states))
        self._lay_out(node, parents, headings)

    def cell(self, row: int, column: int) -> Cell:
        return Cell(chosen=not self._forbidden[row, column], tone="decision", square=True)

    def text(self, row: int, column: int) -> str:
        return "0" if self._forbidden[row, column] else "1"

    def takes_text(self, column: int) -> bool:
        return False

    def choose(self, row: int, column: int) -> None:
        self.write([(row, column, "1" if self._forbidden[row, column] else "0")])

    def write(self, entries: Iterable[Written]) -> None:
        cells = {(row, column): not decisions.read_amount(text) for row, column, text in entries}
        self._store("Forbid options", partial(decisions.forbid, node_id=self.family.node.id, cells=cells))
