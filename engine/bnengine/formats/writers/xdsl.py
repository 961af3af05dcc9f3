"""GeNIe XDSL. Nodes come parents first, as SMILE needs."""

from collections.abc import Iterator
from pathlib import Path

from bnengine.formats.export import Dialect, Export, ExportNode, Keeps, remark, scaled, valid_colour
from bnengine.formats.names import made_unique
from bnengine.formats.properties import PREFIX
from bnengine.formats.readers.xdsl import PLAIN_COLOUR
from bnengine.formats.xml_tree import xml_escaped
from bnengine.model import Deterministic, Gate, Group

_EXTRAS = Keeps.GATES | Keeps.FUNCTIONS | Keeps.NOTES | Keeps.GROUPS | Keeps.SCENARIOS
DIALECT = Dialect(Keeps.BASICS | Keeps.PROPERTIES | _EXTRAS)

_FONT = '<font color="000000" name="Arial" size="8" />'

Box = tuple[int, int, int, int]


def losses(export: Export, _: Path) -> list[str]:
    gates = [(node.name, node.distribution) for node in export.network if isinstance(node.distribution, Gate)]
    kept = {group.id for group in _submodels(export)}
    changes = {
        "Noisy-AND and noisy-MIN gates become the equivalent noisy-MAX": [
            n for n, g in gates if g.conjunctive
        ],
        "Groups that are empty or overlap an earlier one are left out": [
            group.title for group in export.layout.groups if group.id not in kept
        ],
    }
    return [remark(text, subjects) for text, subjects in changes.items() if subjects]


def write(export: Export) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<smile version="1.0" id="{export.identifier}" numsamples="10000">\n\t<nodes>'
    for each in export.parents_first():
        yield from _node(each)
    yield "\t</nodes>"
    if export.project.scenarios:
        yield from _cases(export)
    yield "\t<extensions>"
    yield f'\t\t<genie version="1.0" app="bneditor" name="{xml_escaped(export.network.name)}">'
    if export.network.description:
        yield f"\t\t\t{_prose('comment', export.network.description)}"
    yield from _drawing(export)
    yield "\t\t</genie>\n\t</extensions>\n</smile>"


def _node(each: ExportNode) -> Iterator[str]:
    given = each.node.distribution
    if isinstance(given, Gate):
        tag, fields = "noisymax", _gate(each, given)
    elif isinstance(given, Deterministic):
        tag, fields = "deterministic", {"resultingstates": each.outcomes()}
    else:
        tag, fields = "cpt", {"probabilities": each.rows(" ")}
    yield f'\t\t<{tag} id="{each.name}">'
    yield from (f'\t\t\t<state id="{state}" />' for state in each.states)
    for field, words in {"parents": [parent.name for parent in each.parents], **fields}.items():
        if words:
            yield f"\t\t\t<{field}>{' '.join(words)}</{field}>"
    for key, value in each.properties(native=("label", "description", "colour")).items():
        yield f'\t\t\t<property id="{PREFIX}{key}">{xml_escaped(value)}</property>'
    yield f"\t\t</{tag}>"


def _gate(each: ExportNode, gate: Gate) -> dict[str, list[str]]:
    strengths, parameters = [], []
    for parent, cause in zip(each.parents, gate.causes, strict=True):
        off_last = [*(state for state in parent.order if state != cause.off), cause.off]
        written_at = {state: index for index, state in enumerate(parent.order)}
        strengths += [str(written_at[state]) for state in off_last]
        parameters += scaled(cause.effects)[off_last][:, each.order].ravel().tolist()
    parameters += scaled(gate.leak)[each.order].tolist()
    return {"strengths": strengths, "parameters": list(map(repr, parameters))}


def _cases(export: Export) -> Iterator[str]:
    yield "\t<cases>"
    for scenario in export.project.scenarios:
        yield f'\t\t<case name="{xml_escaped(scenario.name)}">'
        for node_id, state in export.observed(scenario.evidence).items():
            each = export.by_id[node_id]
            yield f'\t\t\t<evidence node="{each.name}" state="{each.states[state]}" />'
        yield "\t\t</case>"
    yield "\t</cases>"


def _submodels(export: Export) -> list[Group]:
    """A node lies in one submodel at most."""
    free, kept = set(export.by_id), []
    for group in export.layout.groups:
        if group.members and group.members <= free:
            free -= group.members
            kept.append(group)
    return kept


def _drawing(export: Export) -> Iterator[str]:
    groups = _submodels(export)
    grouped = {member for group in groups for member in group.members}
    boxes = _boxes(export)
    yield from (_shape(each, boxes, "\t" * 3) for each in export.nodes if each.node.id not in grouped)
    ids = made_unique(["Submodel"] * len(groups), [each.name for each in export.nodes])
    for identifier, group in zip(ids, groups, strict=True):
        members = sorted(group.members)
        yield f'\t\t\t<submodel id="{identifier}">'
        yield "\t\t\t\t" + _look(group.title, valid_colour(group.colour), boxes[members[0]])
        yield from (_shape(export.by_id[member], boxes, "\t" * 4) for member in members)
        yield "\t\t\t</submodel>"
    for note in export.layout.notes:
        left, top = export.point(note.position)
        height = 16 * sum(1 + int(6 * len(line) // max(note.width, 1)) for line in note.text.split("\n"))
        box = _position((left, top, left + round(note.width), top + height))
        yield f"\t\t\t<textbox>{_prose('caption', note.text)}{_FONT}{box}</textbox>"


def _boxes(export: Export) -> dict[int, Box]:
    """GeNIe needs a position for every node. Those without one get a row for each generation."""
    top = max((each.position[1] for each in export.nodes if each.position), default=0)
    depth: dict[int, int] = {}
    filled: dict[int, int] = {}
    boxes = {}
    for each in export.parents_first():
        row = depth[each.node.id] = 1 + max((depth[parent] for parent in each.node.parents), default=0)
        filled[row] = filled.get(row, 0) + 1
        x, y = each.position or (140 * filled[row], top + 100 * row)
        boxes[each.node.id] = (x - 50, y - 25, x + 50, y + 25)
    return boxes


def _shape(each: ExportNode, boxes: dict[int, Box], indent: str) -> str:
    look = _look(each.caption or each.name, each.colour, boxes[each.node.id])
    comment = _prose("comment", each.node.description) if each.node.description else ""
    return f'{indent}<node id="{each.name}">{look}{comment}</node>'


def _look(name: str, colour: str, box: Box) -> str:
    colours = f'<interior color="{(colour or PLAIN_COLOUR)[1:]}" /><outline color="000080" />'
    return f"{_prose('name', name)}{colours}{_FONT}{_position(box)}"


def _position(box: Box) -> str:
    return f"<position>{' '.join(map(str, box))}</position>"


def _prose(tag: str, text: str) -> str:
    one_line = text.replace("\n", "\\n")
    return f"<{tag}>{xml_escaped(one_line)}</{tag}>"
