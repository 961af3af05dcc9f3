"""Checks refer to nodes and states by id in a project, and by name in a `.bnproj` file."""

from collections.abc import Iterable

from bnengine.formats import bnproj_schema as schema
from bnengine.formats.bnproj_schema import Reference, to_float, to_number
from bnengine.formats.draft import Draft
from bnengine.model import Network
from bnengine.model.checks import Between, Check, Independent, Monotone

GONE = -1  # no node or state ever gets this id, so none inherits the check of a deleted one


def with_names(check: Check, network: Network) -> schema.Check:
    def node(node_id: int) -> Reference:
        return network.nodes[node_id].name if node_id in network.nodes else None

    def states(node_id: int, state_ids: Iterable[int]) -> list[Reference]:
        known = network.nodes[node_id].states if node_id in network.nodes else ()
        return list(map({state.id: state.name for state in known}.get, state_ids))

    if isinstance(check, Independent):
        return schema.Independent(node(check.first), node(check.second), tuple(map(node, check.given)))
    if isinstance(check, Between):
        [state] = states(check.node, [check.state])
        low, high = to_number(check.low), to_number(check.high)
        return schema.Between(node(check.node), state, low, high, check.scenario)
    return schema.Monotone(
        node(check.cause),
        states(check.cause, check.cause_order),
        node(check.effect),
        states(check.effect, check.effect_order),
        bool(check.falling),
        check.scenario,
    )


def with_ids(entry: schema.Check, draft: Draft) -> Check:
    def look_up(name: Reference, found: int | None) -> int:
        if found is None and name is not None:
            draft.warn("Checks name nodes or states that do not exist", name)
        return GONE if found is None else found

    def node(name: Reference) -> int:
        return look_up(name, draft.nodes[name].id if name in draft.nodes else None)

    def states(owner: Reference, names: Iterable[Reference]) -> tuple[int, ...]:
        known = draft.nodes[owner].states if owner in draft.nodes else ()
        ids: dict[Reference, int] = {name: index for index, name in enumerate(known)}
        return tuple(look_up(name, ids.get(name)) for name in names)

    if isinstance(entry, schema.Independent):
        return Independent(node(entry.first), node(entry.second), tuple(map(node, entry.given)))
    if isinstance(entry, schema.Between):
        [state] = states(entry.node, [entry.state])
        return Between(node(entry.node), state, to_float(entry.low), to_float(entry.high), entry.scenario)
    return Monotone(
        node(entry.cause),
        states(entry.cause, entry.cause_order),
        node(entry.effect),
        states(entry.effect, entry.effect_order),
        entry.falling,
        entry.scenario,
    )
