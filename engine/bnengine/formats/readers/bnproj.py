"""Reading `.bnproj`, of this version and every earlier one."""

import re
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Raw

from bnengine.errors import ModelError
from bnengine.formats import bnproj_schema as schema
from bnengine.formats.bnproj_checks import with_ids
from bnengine.formats.bnproj_schema import to_float
from bnengine.formats.draft import Draft, DraftNode
from bnengine.formats.limits import MAX_CELLS, MAX_ITEMS, TOO_DEEP, ContentError
from bnengine.formats.source import Source
from bnengine.model import Cause, Finding, Gate, Note, Scenario, Table

T = TypeVar("T")

_ROWS = list[list[schema.Number]]
_CHECK: Any = schema.Check


def read(source: Source) -> Draft:
    data = source.text.encode(errors="replace")
    if data.count(b",") > MAX_CELLS + MAX_ITEMS:
        raise ContentError(f"The file holds more than the limit of {MAX_CELLS:,} values.", 1)
    draft = Draft(lambda part: data.count(b"\n", 0, data.find(bytes(part))) + 1)
    whole = Raw(data)
    version = _decode(draft, whole, schema.Header).version
    if version > schema.VERSION:
        raise ContentError(
            f"A newer bneditor saved this file, in version {version} of the format; this one reads up to "
            f"version {schema.VERSION}. Update bneditor to open it.",
            1,
        )
    document = _decode(draft, whole, schema.Document)
    draft.name, draft.description = document.name, document.description
    draft.needs_spreading = document.imported_layout
    entries = [_add_node(draft, part) for part in document.nodes]
    for node, entry in entries:
        source.advance(node.id, len(entries))
        draft.link(node, entry.parents, node.at)
        try:
            _set_distribution(draft, node, entry)
        except ModelError as error:
            raise draft.error(f"{node.name}: {error}", node.at) from None
    for index, part in enumerate(document.notes):
        note = _decode(draft, part, schema.Note)
        draft.notes.append(Note(index, note.text, note.position, note.width))
    for part in document.groups:
        group = _decode(draft, part, schema.Group)
        draft.add_group(group.title, [draft.find(name, part) for name in group.members], group.colour)
    draft.evidence = dict(
        _finding(draft, _decode(draft, part, schema.Finding), part) for part in document.evidence
    )
    for part in document.scenarios:
        scenario = _decode(draft, part, schema.Scenario)
        evidence = dict(_finding(draft, each, part) for each in scenario.evidence)
        draft.scenarios.append(Scenario(scenario.name, evidence))
    draft.checks = [with_ids(_decode(draft, part, _CHECK), draft) for part in document.checks]
    return draft


def _decode(draft: Draft, part: Raw, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(part, type=shape)
    except RecursionError:
        raise draft.error(TOO_DEEP, part) from None
    except msgspec.DecodeError as error:
        cause, lines_down = str(error), 0
        if byte := re.search(r" \(byte (\d+)\)$", cause):
            cause, lines_down = cause[: byte.start()], bytes(part).count(b"\n", 0, int(byte[1]))
        elif cause == "Input data was truncated":
            cause, lines_down = "The file ends too soon", bytes(part).count(b"\n")
        raise ContentError(f"{cause[:200]}.", draft.locate(part) + lines_down) from None


def _add_node(draft: Draft, part: Raw) -> tuple[DraftNode, schema.Node]:
    entry = _decode(draft, part, schema.Node)
    node = draft.add(
        entry.name, [each if isinstance(each, str) else each.name for each in entry.states], part
    )
    if schema.State in map(type, entry.states):
        node.state_captions = ["" if isinstance(each, str) else each.caption for each in entry.states]
    node.caption, node.description, node.source = entry.caption, entry.description, entry.source
    node.position, node.colour, node.compact = entry.position, entry.colour, entry.compact
    if entry.cost:
        draft.costs[node.id] = entry.cost
    node.intervals, node.values = list(map(to_float, entry.intervals)), list(map(to_float, entry.values))
    return node, entry


def _set_distribution(draft: Draft, node: DraftNode, entry: schema.Node) -> None:
    if bool(entry.table) + (entry.gate is not None) + (entry.outcomes is not None) > 1:
        raise ModelError("A node has only one of a table, a gate and outcomes.")
    if entry.table:
        node.distribution = _table(draft, node, entry.table, node.shape)
    elif entry.outcomes is not None:
        draft.set_outcomes(node, entry.outcomes, node.at)
    elif gate := entry.gate:
        if len(gate.causes) != len(node.parents) or len(gate.levels) != len(node.states):
            raise ModelError("A gate needs a cause for each parent and a level for each state.")
        causes = tuple(
            Cause(
                draft.state(parent, cause.off, node.at),
                _table(draft, node, cause.effects, (len(parent.states), len(node.states))),
            )
            for parent, cause in zip(node.parents, gate.causes, strict=True)
        )
        levels = tuple(draft.state(node, name, node.at) for name in gate.levels)
        node.distribution = Gate(levels, causes, Table(list(map(to_float, gate.leak))), gate.conjunctive)


def _table(draft: Draft, node: DraftNode, part: Raw, shape: tuple[int, ...]) -> Table:
    draft.check_count(node, bytes(part).count(b",") + 1, draft.reserve(node, shape), part)
    rows = _decode(draft, part, _ROWS)
    if set(map(len, rows)) != {shape[-1]}:
        raise draft.error(f"Each row of {node.name} needs one number for each state.", part)
    return Table(np.array(rows, np.float64).reshape(shape))


def _finding(draft: Draft, entry: schema.Finding, at: Raw) -> tuple[int, Finding]:
    node = draft.find(entry.node, at)
    weights = sorted((draft.state(node, name, at), weight) for name, weight in entry.weights.items())
    finding = Finding(entry.kind, tuple(weights))
    if finding.picks_state and [weight for _, weight in weights] != [1]:
        raise draft.error(f"The finding on {node.name} must give one state the weight 1.", at)
    return node.id, finding
