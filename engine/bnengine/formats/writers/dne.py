"""Netica DNE, in plain ASCII as DNET-1 demands."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from bnengine.formats.export import Dialect, Export, ExportNode, Keeps, remark
from bnengine.formats.names import Spelling, made_unique
from bnengine.model import Deterministic, Note

_NAME = Spelling(longest=30)
_EXTRAS = Keeps.FUNCTIONS | Keeps.STATE_CAPTIONS | Keeps.QUANTITIES | Keeps.COLOURS | Keeps.NOTES
DIALECT = Dialect(Keeps.BASICS | _EXTRAS | Keeps.OBSERVATIONS, _NAME, _NAME)


def losses(export: Export, _: Path) -> list[str]:
    both = [each.node.name for each in export.nodes if each.intervals and each.values]
    return [remark("Nodes with intervals lose their states' values", both)] if both else []


def write(export: Export) -> Iterator[str]:
    network = export.network
    yield f"// ~->[DNET-1]->~\n\nbnet {export.identifier} {{\nautoupdate = TRUE;"
    yield from _strings(title=network.name, comment=network.description)
    coloured = defaultdict(list)
    for each in export.nodes:
        if each.colour:
            coloured[each.colour[1:]].append(each.name)
    yield "\nvisual V1 {\n\tdefdispform = BELIEFBARS;\n\tnodelabeling = TITLE;"
    yield from (f"\tNodeSet Colour_{colour} {{Color = 0x00{colour};}};" for colour in coloured)
    yield "\t};"
    observed = export.observed(export.project.evidence)
    for each in export.parents_first():
        yield from _node(each, observed.get(each.node.id))
    notes = export.layout.notes
    for name, note in zip(
        made_unique(["NOTE"] * len(notes), [n.name for n in export.nodes]), notes, strict=True
    ):
        yield f"\nnode {name} {{\n\tkind = CONSTANT;\n\tdiscrete = FALSE;\n\tparents = ();"
        yield from _strings(title=note.text)
        yield _visual(export.point((note.position[0] + Note.width / 2, note.position[1])))
        yield "\t};"
    yield from (f"NodeSet Colour_{colour} {{Nodes = {_list(names)};}};" for colour, names in coloured.items())
    yield "};"


def _node(each: ExportNode, observed: int | None) -> Iterator[str]:
    deterministic = isinstance(each.node.distribution, Deterministic)
    yield f"\nnode {each.name} {{\n\tkind = NATURE;"
    yield f"\tdiscrete = {'FALSE' if each.intervals else 'TRUE'};"
    yield f"\tchance = {'DETERMIN' if deterministic else 'CHANCE'};"
    yield f"\tstates = {_list(each.states)};"
    if any(each.state_captions):
        yield f"\tstatetitles = {_list(map(_quoted, each.state_captions))};"
    if levels := each.intervals or each.values:
        yield f"\tlevels = {_list(map(repr, levels)).replace('inf', 'INFINITY').replace('nan', '@undef')};"
    yield f"\tparents = {_list(parent.name for parent in each.parents)};"
    field, rows = ("functable", each.outcomes()) if deterministic else ("probs", each.rows(", "))
    yield f"\t{field} =\n\t\t(" + ",\n\t\t ".join(rows) + ");"
    yield from _strings(title=each.caption, comment=each.node.description)
    if observed is not None:
        yield f"\tevidence = {each.states[observed]};"
    if each.position:
        yield _visual(each.position)
    yield "\t};"


def _visual(centre: tuple[int, int]) -> str:
    return f"\tvisual V1 {{\n\t\tcenter = {centre};\n\t\t}};"


def _list(items: Iterable[str]) -> str:
    return f"({', '.join(items)})"


def _strings(**fields: str) -> list[str]:
    return [f"\t{field} = {_quoted(text)};" for field, text in fields.items() if text]


def _quoted(text: str) -> str:
    return '"' + re.sub(r"[^ !#-\[\]-~]", _escape, text) + '"'


def _escape(match: re.Match[str]) -> str:
    named = {'"': '"', "\\": "\\", "\n": "n"}
    return "\\" + (named.get(match[0]) or match[0].encode().hex("\\").upper())
