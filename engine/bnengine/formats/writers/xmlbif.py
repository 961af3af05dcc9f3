"""XMLBIF 0.3."""

from collections.abc import Iterator

from bnengine.formats.export import Dialect, Export, Keeps
from bnengine.formats.names import Spelling
from bnengine.formats.xml_tree import xml_escaped

_WORD = r"[^\s\x00-\x1f\ufffe\uffff]+"
_TEXT = Spelling(f"{_WORD}(?: {_WORD})*")  # readers trim and fold white space
DIALECT = Dialect(Keeps.BASICS | Keeps.PROPERTIES | Keeps.OBSERVATIONS, _TEXT, _TEXT)


def write(export: Export) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>'
    yield f"<NAME>{xml_escaped(export.identifier)}</NAME>"
    yield from _properties(export.properties())
    observed = export.observed(export.project.evidence)
    for each in export.nodes:
        yield '<VARIABLE TYPE="nature">'
        yield _element("NAME", each.name)
        yield from (_element("OUTCOME", state) for state in each.states)
        if each.position:
            yield _element("PROPERTY", f"position = {each.position}")
        if each.node.id in observed:
            yield _element("PROPERTY", f"observed {each.states[observed[each.node.id]]}")
        yield from _properties(each.properties())
        yield "</VARIABLE>"
    for each in export.nodes:
        yield "<DEFINITION>"
        yield _element("FOR", each.name)
        yield from (_element("GIVEN", parent.name) for parent in each.parents)
        yield f"  <TABLE>{' '.join(each.rows(' '))}</TABLE>"
        yield "</DEFINITION>"
    yield "</NETWORK>\n</BIF>"


def _element(tag: str, text: str) -> str:
    return f"  <{tag}>{xml_escaped(text)}</{tag}>"


def _properties(properties: dict[str, str]) -> list[str]:
    return [_element("PROPERTY", f"{key} = {value}") for key, value in properties.items()]
