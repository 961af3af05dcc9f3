"""The free-text properties of BIF and XMLBIF, which by convention read "key = value"."""

import re
from urllib.parse import unquote

from bnengine.formats.draft import Draft, DraftNode
from bnengine.formats.tokens import place, unquoted

_KEY = re.compile(r"\s*(\w*)\s*=?\s*")


def split_property(text: str) -> tuple[str, str]:
    text = unquoted(text.strip())
    match = _KEY.match(text)
    assert match  # every part is optional
    return match[1].lower(), unquoted(text[match.end() :].strip())


def apply_property(draft: Draft, node: DraftNode | None, text: str) -> None:
    """To the node, or without one to the network."""
    key, value = split_property(text)
    if not value or value == "None":  # pgmpy writes "weight = None"
        return
    if key == "description":
        (node or draft).description = unquote(value)
    elif node is None:
        if key == "title":
            draft.name = unquote(value)
    elif key == "position":
        place(node, value)
    elif key == "observed":
        draft.observe(node, value)
    elif key == "label":
        node.caption = unquote(value)
    elif key == "statelabels":
        node.state_captions = list(map(unquote, value.split(",")))
    else:
        draft.warn("Properties of nodes are left out", key or "unnamed")
