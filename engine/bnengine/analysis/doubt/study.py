"""A query, answered once for each draw of the parameters. The evidence does not reweight the draws."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bnengine.analysis.doubt.draws import Draws, is_doubted
from bnengine.arrays import Floats, pieces
from bnengine.cancel import Cancel
from bnengine.cores import side_by_side
from bnengine.decisions.optimiser import Optimiser
from bnengine.decisions.program import Program
from bnengine.decisions.solution import Solution
from bnengine.errors import MethodError, UnsupportedError
from bnengine.inference.kernels.sweep import sweep
from bnengine.inference.solver import DiscreteSolver
from bnengine.model import Evidence, Feature, Network, Node, NodeType
from bnengine.model.evidence import NamedEvidence, by_name, intervened, is_belief, relevant_nodes, resolve
from bnengine.model.lowering import lower
from bnengine.model.unrolling import definition_origin, origin
from bnengine.solving.decisions import solved
from bnengine.solving.following import under_policy
from bnengine.solving.solver import Solver

DEFAULT_DRAWS = 1000
MOST_ANSWERS = 5e7  # numbers kept, over all draws
FEWEST_BINS, MOST_BINS = 20, 96
USUAL_WORK = 5e8  # products, over all draws


class Study:
    """`model` is the solver's network, unrolled if it is in time, and `targets` are nodes of that."""

    def __init__(
        self,
        solver: Solver,
        evidence: NamedEvidence | None,
        targets: Iterable[str] | None,
        count: int,
        seed: int,
        cancel: Cancel,
    ) -> None:
        self.count = count
        self._seed = seed
        self._cancel = cancel
        self._solver = solver
        self._evidence = evidence
        self.model = solver.network
        named = evidence or {}
        if any(map(is_belief, named.values())):
            raise UnsupportedError(
                "Credible intervals do not work with a set belief. Use a likelihood instead."
            )
        if Feature.TIME in self.model.features:
            from bnengine.temporal.observations import read_targets, read_tracks

            temporal = solver.temporal()
            unrolled = temporal.unrolled()
            self.model = unrolled.unrolled.network
            named = unrolled.evidence(read_tracks(temporal.network, named))
            wanted = read_targets(temporal.network, targets).items()
            targets = [unrolled.name(key, step) for key, steps in wanted for step in steps.tolist()]
        model = self.model
        self.findings = resolve(model, named)
        self.targets = [
            model.nodes[key] for key in (model.nodes if targets is None else model.ids_of(targets))
        ]
        deciding = [node.id for node in model.special if node.type is not NodeType.CHANCE]
        relevant = relevant_nodes(model, self.findings, [*deciding, *(node.id for node in self.targets)])
        self.relevant = [model.nodes[key] for key in sorted(relevant - intervened(self.findings))]
        self.draws = Draws(self.relevant, lambda node: definition_origin(solver.drawn, node.id))

    @cached_property
    def solution(self) -> Solution | None:
        if Feature.DECISIONS not in self.model.features:
            return None
        backend, evidence = self._solver.deciding(self._evidence)
        return backend.decide(evidence, cancel=self._cancel)

    def batches(self) -> Iterable[Floats]:
        return self.draws.batches(self.count, self._seed)

    def posteriors(self) -> dict[str, "Drawn"]:
        """For each target but the utilities. Decisions keep to the policy that is best for the numbers as
        they stand."""
        plain, findings = self._plain()
        live = plain.live_tree(self._cancel)
        if live is None:
            raise MethodError(
                "Credible intervals need exact inference, which is over the memory budget here."
            )
        nodes = [plain.network.nodes[node.id] for node in self.targets if node.type is not NodeType.UTILITY]
        sweep.load_if_compiled()  # so many draws repay it on any network
        tree = live.tree
        factors = tree.factors
        goals = tree.goals([factors.variable[node.id] for node in nodes])
        if goals[1] * self.count > MOST_ANSWERS:
            raise MethodError(
                f"{self.count:,} draws of {goals[1]:,} probabilities are too many. Ask for fewer."
            )
        live.enter(by_name(plain.network, findings))
        answers = np.empty((1 + self.count, goals[1]))
        answers[0] = tree.propagate(goals, self._cancel)[0]
        before = tree.sources.copy()
        try:
            for row, _ in enumerate(self.draws.enter(tree, self.batches()), 1):
                answers[row] = tree.propagate(goals, self._cancel)[0]
        finally:
            tree.sources[:] = before
            tree.forget()
        parts = pieces(answers, [len(node.states) for node in nodes])
        return {node.name: Drawn(node, part[0], part[1:]) for node, part in zip(nodes, parts, strict=True)}

    def _plain(self) -> tuple[DiscreteSolver, Evidence]:
        network: Network = self.model
        findings = self.findings
        if network is self._solver.network and network.features <= {Feature.LOWERING}:
            return self._solver.discrete(), findings
        if self.solution:
            network, chosen = under_policy(self.solution, findings)
            findings = dict(chosen)
        if Feature.QUANTITIES not in network.features:
            return DiscreteSolver(lower(network), memory=self._solver.memory), findings
        plain, binned_findings = self._binned(network, findings, FEWEST_BINS)
        # The work grows at most with the cube of the bins, as where two quantities are added.
        plan = plain.plan(self._cancel)
        spare = USUAL_WORK / (plan.products * self.count) if plan else 1
        bins = min(MOST_BINS, int(FEWEST_BINS * spare ** (1 / 3)))
        return self._binned(network, findings, bins) if bins > 1.2 * FEWEST_BINS else (plain, binned_findings)

    def _binned(self, network: Network, findings: Evidence, bins: int) -> tuple[DiscreteSolver, Evidence]:
        from bnengine.solving.quantities.bins.binned import binned

        memory = self._solver.memory
        plain, findings, _ = binned(network, findings, bins, memory=memory, cancel=self._cancel)
        return DiscreteSolver(lower(plain), memory=memory), findings

    def _tables(self, solution: Solution) -> Iterator[tuple[dict[int, Floats], int]]:
        """For each batch: the diagram's doubted tables, with an axis in front for the draws; and its size."""
        diagram = solution.diagram
        for batch in self.batches():
            tables: dict[int, Floats] = {}
            for node_id in self.draws.of_node:
                tables |= self.draws.variables(diagram.factors, node_id, batch)
            for variable, finding in solution.findings.by_variable.items():
                if variable in tables:
                    tables[variable] = tables[variable] * finding.vector(diagram.node(variable))
            yield tables, len(batch)

    @cached_property
    def _deciding(self) -> tuple[Optimiser, Solution]:
        backend, evidence = self._solver.deciding(self._evidence)
        optimiser = backend.optimiser(evidence, cancel=self._cancel)
        return optimiser, solved(optimiser, self._cancel)

    def kept(self) -> tuple[Floats, dict[str, Floats]]:
        """For each draw: the value of the present policy, and of each target that is a utility under it."""
        optimiser, solution = self._deciding
        cancel = self._cancel
        utilities = [node for node in self.targets if node.type is NodeType.UTILITY]
        keys = solution.diagram.utility_keys
        programs = [solution.following((), keys, risk_tolerance=optimiser.risk_tolerance, cancel=cancel)]
        programs += [solution.utility_program(node.id, cancel) for node in utilities]
        columns = [
            list(side_by_side(partial(Program.run_each, tables=tables, count=count, cancel=cancel), programs))
            for tables, count in self._tables(solution)
        ]
        total, *parts = np.concatenate(columns, 1)
        return total, {node.name: part for node, part in zip(utilities, parts, strict=True)}

    def searched(self) -> tuple[Floats, dict[str, Floats]]:
        """For each draw: the value of the policy that is best for it, and of each option of the first open
        decision."""
        optimiser, solution = self._deciding
        cancel = self._cancel
        first = next(iter(solution.choices), None)
        rows = []
        for tables, count in self._tables(solution):
            with optimiser.supposing({variable: cells[0] for variable, cells in tables.items()}):
                for at in range(count):
                    for variable, cells in tables.items():
                        optimiser.set(variable, cells[at])
                    best = optimiser.solve(cancel)
                    rows.append([best, *([] if first is None else optimiser.option_values(first, cancel))])
        bests, *worths = np.transpose(rows)
        names = () if first is None else solution.diagram.node(first).state_names
        return bests, dict(zip(names, worths, strict=True))

    def certain(self) -> list[str]:
        """The nodes that bear on the answer and have numbers, none of them doubted."""
        chance = (node for node in self.relevant if node.type is NodeType.CHANCE)
        certain = [node for node in chance if node.distribution.parameters and not is_doubted(node)]
        drawn = self._solver.drawn  # where a node in time is one node
        return list(dict.fromkeys(drawn.nodes[origin(drawn, node.id)[0]].name for node in certain))


class Drawn(NamedTuple):
    """A node as it is solved, with its posterior for the numbers as they stand, and in each draw."""

    node: Node
    standing: Floats
    posteriors: Floats


def mean_of(node: Node, posteriors: Floats) -> Floats | None:
    """In each draw; None for a node that is no number, or has an unbounded interval that can occur."""
    if not (node.values or node.intervals):
        return None
    with np.errstate(invalid="ignore"):
        middles = np.array(node.values) if node.values else np.convolve(node.intervals, [0.5, 0.5], "valid")
    possible = posteriors.any(0)
    means: Floats = posteriors[:, possible] @ middles[possible]
    return means if np.isfinite(middles[possible]).all() else None
