"""The distribution that a formula gives, under the evidence or for one state of a parent."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bneditor.panels.quantities.distribution_view import DistributionView
from bneditor.runtime.worker import Job
from bneditor.state.numbers import numeric_posterior
from bneditor.state.workspace import Workspace
from bneditor.widgets.basics import column, combo, holding, label, row
from bnengine.model import Feature, Finding, Node, NodeType
from bnengine.model.evidence import by_name
from bnengine.numeric.posterior import NumericPosterior

MOST_CHOICES = 200
A_MOMENT = 0.03  # seconds, within which one chart follows another without a gap


class Preview(QWidget):
    """It shows what the cards show, unless the node is observed or a state is chosen: then it asks itself."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._runner = workspace.runner()
        self._node: Node | None = None
        self._choices: list[tuple[int, int]] = []  # a parent and its state, by id
        self._asked: object = None
        self._can_ask = False
        self.given = combo("Given")
        self._given_row = holding(row(label("Given", "muted", wrap=False), self.given))
        self.given.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.view = DistributionView()
        self.setLayout(column(self._given_row, self.view, spacing=6))
        self.given.activated.connect(self._refresh)
        workspace.beliefs.changed.connect(self._refresh_if_shown)

    def present(self, node: Node) -> None:
        network = self._workspace.project.network
        self._can_ask = node.type is NodeType.CHANCE and not network.features & {
            Feature.TIME,
            Feature.DECISIONS,
        }
        parents = [network.nodes[key] for key in node.parents] if self._can_ask else []
        states = [(parent, state) for parent in parents for state in parent.states][:MOST_CHOICES]
        choices = [(parent.id, state.id) for parent, state in states]
        same = self._node is not None and self._node.id == node.id and choices == self._choices
        chosen = self.given.currentIndex() if same else 0
        self._node = node
        self._choices = choices
        self.given.clear()
        self.given.addItem(
            "the other findings" if node.id in self._workspace.project.evidence else "the evidence"
        )
        self.given.addItems([f"{parent.label} = {state.label}" for parent, state in states])
        self.given.setCurrentIndex(chosen)
        self._given_row.setVisible(bool(choices) or node.id in self._workspace.project.evidence)
        self._refresh()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        node = self._node
        project = self._workspace.project
        if node is None or project.network.nodes.get(node.id) is not node:
            return
        evidence = {key: finding for key, finding in project.evidence.items() if key != node.id}
        if self.given.currentIndex() > 0:
            parent, state = self._choices[self.given.currentIndex() - 1]
            evidence[parent] = Finding.observed(state)
        if evidence == project.evidence or not self._can_ask or project.network.timings:
            self._show(node, numeric_posterior(self._workspace.beliefs.outcome, node))
        elif self._asked != (project.network, evidence):
            self._asked = project.network, evidence
            memory = self._workspace.memory

            def work(job: Job) -> NumericPosterior:
                from bnengine.solving.solver import Solver

                solver = Solver(project.network, memory=memory)
                given = by_name(project.network, evidence)
                return solver.query(given, [node.name], cancel=job.cancel).quantity(node.name)

            self._runner.submit(
                work,
                lambda posterior: self.view.present(node.id, posterior),
                failed=lambda _: self.view.present(node.id, None),
            )

    def _show(self, node: Node, posterior: NumericPosterior | None) -> None:
        if posterior is None or node.type is not NodeType.UTILITY:
            self._runner.cancel()
            self._asked = None
            self.view.present(node.id, posterior)
        elif self._asked is not posterior:
            self._asked = posterior
            self._runner.submit(
                lambda job: posterior.worked_out(job.cancel),
                lambda _: self.view.present(node.id, posterior),
                failed=lambda _: self.view.present(node.id, None),
                label=f"The outcomes of {node.label}",
            )
            self._runner.wait(A_MOMENT)
            if self._runner.job:
                self.view.present(node.id, None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._runner.cancel()
        self._asked = None

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
