"""The joint posterior of a few nodes."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from PySide6.QtCore import QTimer

from bneditor.beliefs import STALE_AFTER_MS, memory_budget
from bneditor.panels.explain.picker import NodePicker
from bneditor.panels.model.grid.grid import Grid
from bneditor.panels.model.grid.sheet import Cell, Heading, Sheet, in_full
from bneditor.panels.model.kept_solver import KeptSolver
from bneditor.panels.model.parts import stretching
from bneditor.panels.panel import Panel
from bneditor.widgets.basics import column, label, set_role
from bneditor.worker import Job
from bneditor.workspace import Workspace
from bnengine.errors import BnError
from bnengine.model import Node
from bnengine.model.distributions import Floats
from bnengine.model.evidence import by_name, intervened, relevant_nodes
from bnengine.wording import listed, percent

MOST_NODES = 8
HEADINGS = [
    Heading("Together", tip="The probability of all these states at once, given the evidence"),
    Heading("If independent", tip="The product of each node's own posterior"),
]


class JointSheet(Sheet):
    nodes: Sequence[Node] = ()
    columns: Sequence[Floats] = ()
    stale = False

    def show(self, nodes: Sequence[Node], joint: Floats) -> None:
        axes = set(range(joint.ndim))
        product = reduce(np.multiply.outer, [joint.sum(tuple(axes - {axis})) for axis in sorted(axes)])
        self.nodes, self.columns, self.stale = nodes, (joint, product), False
        labels = [
            Heading(node.label, widest=max((each.label for each in node.states), key=len)) for node in nodes
        ]
        self.lay_out([node.id for node in nodes], joint.size, labels, HEADINGS)

    def labels(self, row: int) -> Sequence[str]:
        states = np.unravel_index(row, self.columns[0].shape)
        return [node.states[at].label for node, at in zip(self.nodes, states, strict=True)]

    def cell(self, row: int, column: int) -> Cell:
        share = self.columns[column].item(row)
        return Cell(
            percent(share), 0 if self.stale else share, "derived" if column or self.stale else "plain"
        )

    def text(self, row: int, column: int) -> str:
        return in_full(self.columns[column].item(row))


class JointPage(Panel):
    """Takes its nodes from its own list, or from any selection of a few."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.document.changed, workspace.selection.changed)
        self._lane, self._solver = workspace.lane(), KeptSolver()
        self._ids: tuple[int, ...] = ()
        self._selected: tuple[int, ...] = ()
        self._asked: object = None
        self.picker = NodePicker(workspace, "Nodes of the joint posterior", "Choose a few nodes", True, True)
        self.sheet = JointSheet(self)
        self.grid = Grid(self.sheet, "Joint posterior")
        self.remark = label(role="muted")
        self.setLayout(stretching(column(self.picker, self.grid, self.remark, None, spacing=6), self.grid))
        self.grid.hide()
        self._staling = QTimer(self, singleShot=True, interval=STALE_AFTER_MS)
        self._staling.timeout.connect(self._go_stale)
        self.picker.picked.connect(self._pick)
        workspace.document.replaced.connect(lambda: self._pick(()))

    def _pick(self, ids: tuple[int, ...]) -> None:
        self._ids = ids
        self.refresh_soon()

    def rest(self) -> None:
        self._lane.cancel()
        self._staling.stop()
        self._asked, self._solver = None, KeptSolver()

    def refresh(self) -> None:
        project, selected = self.workspace.project, self.workspace.selection.nodes
        network, evidence = project.network, project.evidence
        if selected != self._selected and 2 <= len(selected) <= MOST_NODES:
            self._ids = selected
        self._selected, self._ids = selected, tuple(key for key in self._ids if key in network.nodes)
        self.picker.show_ids(self._ids)
        if self._asked == (question := (network, evidence, self._ids)):
            return
        self._asked = question
        if not 2 <= len(self._ids) <= MOST_NODES:
            self._lane.cancel()
            self._say(f"Choose 2 to {MOST_NODES} nodes here, or select them on the canvas.")
            return
        nodes, solver, memory = [network.nodes[key] for key in self._ids], self._solver, memory_budget()

        def work(job: Job) -> tuple[Floats, list[str]]:
            names = [node.name for node in nodes]
            joint = solver.of(network, memory).joint(names, by_name(network, evidence), job.cancel)
            used = relevant_nodes(network, evidence, [node.id for node in nodes]) - intervened(evidence)
            return joint, [
                node.label for node in network if node.id in used and not node.distribution.finished
            ]

        def done(answer: tuple[Floats, list[str]]) -> None:
            joint, flawed = answer
            self.sheet.show(nodes, joint)
            independent = np.allclose(joint, self.sheet.columns[1], rtol=1e-9, atol=0)
            verdict = (
                "agree, so the nodes are independent" if independent else "differ, so the nodes are dependent"
            )
            caveat = f" This rests on unfinished numbers in {listed(flawed, 3)}." * bool(flawed)
            self._say(
                f"Exact. The columns {verdict}{' given the evidence' * bool(evidence)}.{caveat}", table=True
            )

        def failed(error: BnError) -> None:
            self._say(str(error), "error")

        self._staling.start()
        self._lane.submit(work, done, failed=failed)

    def _say(self, text: str, role: str = "muted", table: bool = False) -> None:
        self._staling.stop()
        self.grid.setVisible(table)
        self.remark.setText(text)
        set_role(self.remark, role)

    def _go_stale(self) -> None:
        self.sheet.stale = True
        self.grid.viewport().update()
        self._say("Computing…", table=self.grid.isVisible())
