"""Hugin NET, with y up as under a `net` header."""

import math
from collections.abc import Iterator
from itertools import pairwise

from bnengine.formats.export import Dialect, Export, ExportNode, Keeps
from bnengine.formats.names import Spelling
from bnengine.formats.properties import PREFIX, escaped

_KINDS = frozenset(["discrete", "continuous", "decision", "utility", "function", "instance", "temporal"])
_KEYWORDS = _KINDS | {"net", "class", "node", "potential", "states", "data"}
DIALECT = Dialect(
    Keeps.BASICS | Keeps.PROPERTIES,
    Spelling("[A-Za-z_][A-Za-z0-9_]*", _KEYWORDS),
    Spelling(r'[^"\\\x00-\x1f]+'),
)
# Some readers end a string at an escaped quote.
_PLAIN = str.maketrans(
    {'"': "'", "\\": "/", "\n": "\\n"} | {chr(code): " " for code in range(32) if code != 10}
)


def write(export: Export) -> Iterator[str]:
    yield "net\n{\n  node_size = (100 40);"
    yield from _text("name", "title", export.network.name)
    yield from _text("HR_Desc", "description", export.network.description)
    yield "}"
    top = max((each.position[1] for each in export.nodes if each.position), default=0) + 40
    for each in export.nodes:
        yield f"\nnode {each.name}\n{{"
        states = " ".join(f'"{state}"' for state in each.states)
        yield f"  states = ({states});"
        yield from _text("label", "label", each.caption)
        if each.position:
            yield f"  position = ({each.position[0]} {top - each.position[1]});"
        yield from _text("HR_Desc", "description", each.node.description)
        native = ["label", "description"]
        for key, subtype, values in (
            ("intervals", "interval", each.intervals),
            ("values", "number", each.values),
        ):
            if values and all(map(math.isfinite, values)) and all(a < b for a, b in pairwise(values)):
                yield f"  subtype = {subtype};\n  state_values = ({' '.join(map(repr, values))});"
                native.append(key)
                break
        yield from (f'  {PREFIX}{key} = "{value}";' for key, value in each.properties(native).items())
        yield "}"
    for each in export.nodes:
        yield f"\npotential ({each.family(' ')})\n{{\n  data = {_nested(each)};\n}}"


def _text(attribute: str, key: str, text: str) -> Iterator[str]:
    """In Hugin's own attribute, and again in ours if that had to be simplified."""
    if text:
        plain = text.translate(_PLAIN)
        yield f'  {attribute} = "{plain}";'
        if plain != text.replace("\n", "\\n") or "\\" in text:
            yield f'  {PREFIX}{key} = "{escaped(text)}";'


def _nested(each: ExportNode) -> str:
    parts = [f"({row})" for row in each.rows(" ")]
    for parent in reversed(each.parents):
        size = len(parent.states)
        parts = ["(" + "\n    ".join(parts[at : at + size]) + ")" for at in range(0, len(parts), size)]
    return parts[0]
