"""A directed acyclic graph of nodes. No instance can hold a cycle or a table of the wrong shape."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from numbers import Integral
from typing import Any, TypeVar

from bnengine.display import Displayed
from bnengine.errors import CycleError, ModelError, UnknownNameError, unknown_name
from bnengine.model import first_steps
from bnengine.model.causal import NO_CLAIMS, Causal
from bnengine.model.decider import Decider
from bnengine.model.definitions.base import Feature, Scope
from bnengine.model.learned import Provenance
from bnengine.model.node import Annotation, Node, NodeType, Timing
from bnengine.model.time import Horizon, split_step, timings
from bnengine.wording import listed

Key = TypeVar("Key")


class Network(Displayed):
    """Immutable. `nodes` maps id to node, in the order of the file; treat it as read-only."""

    constants: Mapping[str, float] = {}  # that formulas can name
    causal: Causal = NO_CLAIMS
    learned: Provenance | None = None  # how it was learned from cases
    decider: Decider = Decider()
    horizon: Horizon = Horizon()  # of a dynamic network
    # Set for an analysis, to which a node's copies share their numbers.
    unrolled_from: "Network | None" = None

    def __init__(
        self,
        nodes: Iterable[Node] = (),
        name: str = "",
        description: str = "",
        *,
        annotations: Iterable[Annotation] = (),
    ) -> None:
        given = list(nodes)
        if wrong := [each for each in given if not isinstance(each, Node)]:
            raise TypeError(
                f"Network takes nodes, not a {type(wrong[0]).__name__}. To build one by names, use Builder."
            )
        self.annotations = tuple(annotations)
        self.nodes: dict[int, Node] = {node.id: node for node in given}
        self.name = name
        self.description = description
        self.next_id = max(self.nodes, default=-1) + 1  # edits never reuse a deleted node's id
        self.ids: dict[str, int] = {}
        if len(self.nodes) < len(given):
            raise ModelError("Two nodes share an id.")
        for node in given:
            self._claim_name(node)
            self._check_shape(node)
        _ = self.order
        if any(node.timing is Timing.AFTER for node in given):
            _ = self.timings  # raises where such a node feeds one in time

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes.values())

    def __contains__(self, name: object) -> bool:
        return name in self.ids

    def __getitem__(self, name: str) -> Node:
        if name not in self.ids:
            if (split := split_step(name)) and self.ids.get(split[0]) in self.timings:
                raise UnknownNameError(f"This takes a node without a step. Write {split[0]!r} for {name!r}.")
            raise unknown_name(f"There is no node {name!r}", name, self.ids)
        return self.nodes[self.ids[name]]

    def __repr__(self) -> str:
        return f"<Network {self.name!r}: {len(self)} nodes, {len(self.arrows)} arrows>"

    def id_of(self, node: int | str) -> int:
        """The id of a node that is given by name or by id."""
        if isinstance(node, str):
            return self[node].id
        if not isinstance(node, Integral):
            raise TypeError(f"A node goes by its name or its id, not by a {type(node).__name__}.")
        if node not in self.nodes:
            raise UnknownNameError(f"There is no node with the id {node}.")
        return node

    def node(self, node: int | str) -> Node:
        """The node with this name or id."""
        return self.nodes[self.id_of(node)]

    def ids_of(self, nodes: Iterable[int | str] | int | str) -> list[int]:
        """The ids of one node or several, each once."""
        several = nodes if isinstance(nodes, Iterable) and not isinstance(nodes, str) else [nodes]
        known = self.nodes
        return list({each if each in known else self.id_of(each): None for each in several})

    def ids_or_all(self, nodes: Iterable[int | str] | int | str | None) -> list[int]:
        return list(self.nodes) if nodes is None else self.ids_of(nodes)

    def nodes_of(self, nodes: Iterable[int | str] | int | str) -> list[Node]:
        """As `ids_of`, but the nodes themselves."""
        return [self.nodes[node_id] for node_id in self.ids_of(nodes)]

    def labels(self, ids: Iterable[int]) -> list[str]:
        return [self.nodes[node_id].label for node_id in ids]

    def taken_names(self) -> set[str]:
        """Those of nodes and constants, which a formula could not tell apart."""
        return {*self.ids, *self.constants}

    def scope(self, node: Node) -> Scope:
        return Scope(node, tuple([self.nodes[parent] for parent in node.inputs]))

    def changed(self, put: Sequence[Node] = (), remove: Iterable[int] = ()) -> "Network":
        """A network with these nodes added or replaced and those removed, sharing all the rest.
        Only what the change can break is checked again."""
        removed = set(remove)
        after = self.having(nodes=self.nodes.copy(), ids=self.ids.copy())
        for derived in ("parameters", "special", "features", "timings", "has_intervals"):
            vars(after).pop(derived, None)
        if removed:
            after.causal = self.causal.without(removed)
        touched = set(removed)
        rewired = bool(removed)
        for node_id in removed:
            del after.ids[after.nodes.pop(node_id).name]
        for node in put:
            old = after.nodes.get(node.id)
            if old:
                del after.ids[old.name]
                if len(old.states) != len(node.states):
                    touched.add(node.id)
            rewired = rewired or old is None or old.parents != node.parents or old.delayed != node.delayed
            after.nodes[node.id] = node
            after.next_id = max(after.next_id, node.id + 1)
        for node in put:
            if node.name in self.constants and node.name not in self.ids:
                raise ModelError(f"{node.name} is the name of a constant, so it cannot name a node.")
            after._claim_name(node)
            if node.delayed or node.initial:
                after._follow_first_steps(self, node)
            after._check_shape(after.nodes[node.id])
        for node_id in touched:
            for child in self.dependants(node_id):
                if child in after.nodes:
                    after._check_shape(after.nodes[child])
        if rewired:
            for derived in ("order", "children", "arrows", "delayed_arrows"):
                vars(after).pop(derived, None)
            for node in put:
                old = self.nodes.get(node.id)
                gained = set(node.parents).difference(old.parents if old else ())
                if gained and node.id in after.ancestors(gained):
                    _ = after.order  # raises, naming the cycle
        if "special" in vars(self) and not self.special and not any(map(_is_special, put)):
            vars(after)["special"] = ()  # so that an edit to a plain network looks at no other node
        if Feature.TIME in after.features:
            _ = after.timings  # raises where a node after time would feed one in time
        return after

    def holding(self, nodes: Iterable[Node]) -> "Network":
        """Other nodes, with the same attributes of the whole."""
        fresh = Network(nodes)
        kept = {
            key: value
            for key, value in vars(self).items()
            if not isinstance(getattr(Network, key, None), cached_property)
        }
        vars(fresh).update(kept, nodes=fresh.nodes, ids=fresh.ids, next_id=max(self.next_id, fresh.next_id))
        fresh.causal = self.causal.without(self.nodes.keys() - fresh.nodes.keys())
        return fresh

    @property
    def is_as_learned(self) -> bool:
        """Whether its arrows were learned from cases, and no one has edited them since."""
        return self.learned is not None and self.learned.arrows == frozenset(self.arrows)

    def table(self, node: int | str) -> Any:
        """A node's definition with its parents' names, to show in a notebook or to make a data frame of."""
        return import_module("bnengine.notebook.views").NodeTable(self, self.node(node))

    def having(self, **attributes: Any) -> "Network":
        """The same nodes, with other values for attributes of the whole, such as `annotations`."""
        after = Network.__new__(Network)
        vars(after).update(vars(self), **attributes)
        return after

    @cached_property
    def special(self) -> tuple[Node, ...]:
        """The nodes that the discrete core cannot solve as they stand."""
        return tuple(filter(_is_special, self))

    @cached_property
    def features(self) -> frozenset[Feature]:
        return frozenset(feature for node in self.special for feature in node.features)

    @cached_property
    def has_intervals(self) -> bool:
        return any(node.intervals for node in self)

    @cached_property
    def delayed_arrows(self) -> tuple[tuple[int, int, int], ...]:
        """(parent, child, lag). They are not among `arrows`, `children` or `ancestors`."""
        return tuple([(parent, node.id, lag) for node in self for parent, lag in node.delayed])

    @cached_property
    def timings(self) -> dict[int, Timing]:
        """By id, for the nodes that are in time or after it. Empty unless the network is dynamic."""
        return timings(self.nodes, self.order) if Feature.TIME in self.features else {}

    def dependants(self, node_id: int) -> list[int]:
        """Its children, and the nodes that follow it with a delay, which may include itself."""
        later = [child for parent, child, _ in self.delayed_arrows if parent == node_id]
        return list(dict.fromkeys([*self.children[node_id], *later]))

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {node_id: [] for node_id in self.nodes}
        for node in self:
            for parent in node.parents:
                children[parent].append(node.id)
        return children

    @cached_property
    def arrows(self) -> tuple[tuple[int, int], ...]:
        return tuple([(parent, node.id) for node in self for parent in node.parents])

    @cached_property
    def order(self) -> tuple[int, ...]:
        """Node ids, parents before children."""
        waiting = {node.id: len(node.parents) for node in self}
        order = [node_id for node_id, count in waiting.items() if not count]
        children = self.children
        for node_id in order:
            for child in children[node_id]:
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        if len(order) < len(waiting):
            raise self._cycle_among({node_id for node_id, count in waiting.items() if count})
        return tuple(order)

    @cached_property
    def parameters(self) -> int:
        """Free parameters in all definitions."""
        first = (definition for key in self.timings for definition in self.nodes[key].initial if definition)
        return sum(node.distribution.parameters for node in self) + sum(each.parameters for each in first)

    @property
    def joint_parameters(self) -> int:
        """Free parameters in the full joint distribution."""
        return math.prod(len(node.states) for node in self) - 1

    def ancestors(self, nodes: Iterable[int | str] | int | str) -> set[int]:
        """These nodes and all above them."""
        return reachable(self.ids_of(nodes), lambda node_id: self.nodes[node_id].parents)

    def ancestral(self, nodes: Iterable[int | str] | int | str) -> "Network":
        """The network of these nodes and all above them, which settles their joint distribution."""
        above = self.ancestors(nodes)
        return Network(node for node in self if node.id in above)

    def descendants(self, nodes: Iterable[int | str] | int | str) -> set[int]:
        """These nodes and all below them."""
        return reachable(self.ids_of(nodes), self.children.__getitem__)

    def markov_blanket(self, node: int | str) -> set[int]:
        """The ids of its parents, its children and their other parents."""
        node_id = self.id_of(node)
        family = [node_id, *self.children[node_id]]
        return {*family, *(parent for member in family for parent in self.nodes[member].parents)} - {node_id}

    def cycle_closed_by(self, parent: int | str, child: int | str) -> tuple[int, ...]:
        """The shortest cycle that the arrow parent → child would close, from child to parent; or ()."""
        parent = self.id_of(parent)
        child = self.id_of(child)
        towards_parent = {parent: parent}
        queue = deque([parent])
        while queue and child not in towards_parent:
            current = queue.popleft()
            for above in self.nodes[current].parents:
                if above not in towards_parent:
                    towards_parent[above] = current
                    queue.append(above)
        if child not in towards_parent:
            return ()
        cycle = [child]
        while cycle[-1] != parent:
            cycle.append(towards_parent[cycle[-1]])
        return tuple(cycle)

    def _cycle_among(self, stuck: set[int]) -> CycleError:
        trail: dict[int, int] = {}
        current = min(stuck)
        while current not in trail:
            trail[current] = len(trail)
            current = next(parent for parent in self.nodes[current].parents if parent in stuck)
        cycle = tuple(reversed(list(trail)[trail[current] :]))
        names = [self.nodes[node_id].name for node_id in (*cycle, cycle[0])]
        route = " → ".join(names) if len(names) <= 12 else listed(names[:-1])
        return CycleError(f"The arrows form a cycle: {route}.", cycle)

    def _claim_name(self, node: Node) -> None:
        if self.ids.setdefault(node.name, node.id) != node.id:
            raise ModelError(f"Two nodes are named {node.name!r}.")

    def _follow_first_steps(self, before: "Network", node: Node) -> None:
        """An edit that changes a node's parents or states need not think of its first steps."""
        old = before.nodes.get(node.id)
        if (
            old is None
            or node.initial is not old.initial
            or not all(key in self.nodes for key in node.inputs)
        ):
            return
        scopes = before.scope(old), self.scope(node)
        if (old.parents, old.delayed, scopes[0].shape) != (node.parents, node.delayed, scopes[1].shape):
            self.nodes[node.id] = replace(node, initial=first_steps.followed(*scopes))

    def _check_shape(self, node: Node) -> None:
        try:
            scope = self.scope(node)
        except KeyError:
            raise ModelError(f"A parent of {node.name} is not in the network.") from None
        node.distribution.check(scope)
        if node.initial:
            first_steps.check(scope)


def _is_special(node: Node) -> bool:
    in_time = bool(node.delayed) or node.timing is Timing.EACH_STEP
    return in_time or node.distribution.needs is not None or node.type is not NodeType.CHANCE


def reachable(start: Iterable[Key], neighbours: Callable[[Key], Iterable[Key]]) -> set[Key]:
    found = set(start)
    stack = list(found)
    while stack:
        for other in neighbours(stack.pop()):
            if other not in found:
                found.add(other)
                stack.append(other)
    return found


def connected_groups(keys: Iterable[Key], links: Iterable[tuple[Key, Key]]) -> list[list[Key]]:
    """The groups that the links join, whichever way they point. Each keeps the order of `keys`."""
    neighbours: dict[Key, list[Key]] = {key: [] for key in keys}
    for one, other in links:
        neighbours[one].append(other)
        neighbours[other].append(one)
    first_of: dict[Key, Key] = {}
    groups: dict[Key, list[Key]] = {}
    for key in neighbours:
        if key not in first_of:
            first_of |= dict.fromkeys(reachable([key], neighbours.__getitem__), key)
        groups.setdefault(first_of[key], []).append(key)
    return list(groups.values())
