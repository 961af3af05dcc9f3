"""Lowering a model with decisions to a diagram of discrete nodes.

A quantity that only adds to the utilities is replaced by its mean, which is exact. One that is seen, or on
which something depends in another way, is put into bins, and those depend on the evidence.
"""

from dataclasses import replace

from bnengine.cancel import Cancel
from bnengine.decisions.diagram import Diagram, with_open_decisions
from bnengine.decisions.terms import NeedsBinsError
from bnengine.errors import ModelError
from bnengine.formulas.tree import is_random
from bnengine.model import Evidence, Feature, Formula, Network, Node, NodeType
from bnengine.model.lowering import lower
from bnengine.solving.backend import Settings

BINS = 128


class Lowering:
    """Keeps each diagram for as long as it serves."""

    def __init__(self, model: Network, settings: Settings, bins: int = BINS) -> None:
        self._bins = bins
        self._model = model
        self._settings = settings
        self._quantities = {node.id for node in model.special if node.is_quantity}
        self._utilities = {node.id for node in model.special if node.type is NodeType.UTILITY}
        self._plain: dict[bool, Diagram] = {}
        self._binned: dict[bool, tuple[Evidence, Diagram, Evidence]] = {}

    def given(self, evidence: Evidence, spread: bool, cancel: Cancel) -> tuple[Diagram, Evidence]:
        """The diagram, and the evidence as it applies to that. With `spread`, means will not do."""
        if not self._utilities.isdisjoint(evidence):
            label = self._model.nodes[min(self._utilities & evidence.keys())].label
            raise ModelError(f"{label} is a utility, and takes no evidence.")
        spread = spread or self._model.decider.risk_tolerance is not None
        if spread in self._plain and self._quantities.isdisjoint(evidence):
            return self._plain[spread], evidence
        placing = self._placing(evidence)
        known = self._binned.get(spread)
        if known is None or known[0] != placing:
            diagram, translated = self._lower(placing, spread, cancel)
            if translated is None:
                self._plain[spread] = diagram
                return diagram, evidence
            known = self._binned[spread] = placing, diagram, translated
        return known[1], {**known[2], **{key: each for key, each in evidence.items() if key not in placing}}

    def _placing(self, evidence: Evidence) -> Evidence:
        """The findings that the bins must suit. Unless a consequence was seen, they suit every option."""
        model = self._model
        decisions = {key for key in evidence if model.nodes[key].type is NodeType.DECISION}
        above = model.ancestors(evidence.keys() - decisions)
        return {key: each for key, each in evidence.items() if key not in decisions or key in above}

    def _lower(self, evidence: Evidence, spread: bool, cancel: Cancel) -> tuple[Diagram, Evidence | None]:
        model = self._model
        nodes = with_open_decisions(model)
        discrete = [node for node in nodes.values() if node.states]
        numbers = self._quantities | self._utilities
        wanted = set(self._quantities) if spread else self._quantities & evidence.keys()
        wanted |= {parent for node in discrete for parent in model.nodes[node.id].parents} & numbers
        wanted |= {key for key in self._quantities if getattr(nodes[key].distribution, "rejects", False)}
        wanted.update(filter(self._is_random, self._utilities) if spread else ())  # each miss bins all again
        while True:
            added = [
                nodes.get(key) or self._as_quantity(model.nodes[key])
                for key in sorted(model.ancestors(wanted) & numbers)
            ]
            chance = Network([*discrete, *added], model.name)
            try:
                if Feature.QUANTITIES not in chance.features:
                    return Diagram(model, lower(chance, "Deciding"), spread), None
                from bnengine.solving.quantities.bins.binned import binned

                # The bins' helper nodes take ids after those of the whole model.
                chance = chance.having(next_id=model.next_id)
                plain = binned(chance, evidence, self._bins, memory=self._settings.memory, cancel=cancel)
                return Diagram(model, plain.network, spread, binned=True), plain.evidence
            except NeedsBinsError as need:
                wanted.add(need.node)

    def _is_random(self, key: int) -> bool:
        node = self._model.nodes[key]
        formula = node.distribution
        return isinstance(formula, Formula) and is_random(formula.meaning(self._model.scope(node)).tree)

    def _as_quantity(self, utility: Node) -> Node:
        definition = utility.distribution
        if not isinstance(definition, Formula):
            texts = definition.formula_texts(self._model.scope(utility))
            definition = Formula(texts, tuple(range(len(utility.parents))) if len(texts) > 1 else ())
        return replace(utility, type=NodeType.CHANCE, distribution=definition)
