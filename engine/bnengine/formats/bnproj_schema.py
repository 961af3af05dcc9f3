"""The shape of a `.bnproj` file. A new field needs a new version, a default, and a fixture of its own.

`Raw` parts are decoded one at a time, so that an error has a line and a table's size is checked first.
"""

import math
from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct, field

from bnengine.model import Kind

MARKER = "bnproj"
VERSION = 1

Number = float | None | Literal["inf", "-inf"]  # null is a missing number


class Header(Struct):
    format: Literal["bnproj"]
    version: Annotated[int, Meta(ge=1)]


class Strict(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt field is an error, since ignoring it would lose its content at the next save."""


class State(Strict):
    name: str
    caption: str = ""


class Cause(Strict):
    off: str
    effects: Raw


class Gate(Strict):
    levels: list[str]
    leak: list[Number]
    causes: list[Cause] = field(default_factory=list)
    conjunctive: bool = False


class Node(Strict):
    name: str
    states: list[str | State]
    caption: str = ""
    description: str = ""
    source: str = ""
    intervals: tuple[Number, ...] = ()
    values: tuple[Number, ...] = ()
    parents: tuple[str, ...] = ()
    position: tuple[float, float] | None = None
    colour: str = ""
    compact: bool = False
    cost: Annotated[float, Meta(gt=0)] | None = None
    table: Raw = Raw()
    gate: Gate | None = None
    outcomes: list[str] | None = None


class Note(Strict):
    text: str
    position: tuple[float, float]
    width: float


class Group(Strict):
    title: str
    members: list[str]
    colour: str = ""


class Finding(Strict):
    node: str
    kind: Kind
    weights: dict[str, Annotated[float, Meta(ge=0)]]


class Scenario(Strict):
    name: str
    evidence: tuple[Finding, ...] = ()


Reference = str | None  # a check may outlive the node or state that it named


class Between(Strict, tag_field="check", tag="between"):
    node: Reference
    state: Reference
    low: Number
    high: Number
    scenario: str = ""


class Monotone(Strict, tag_field="check", tag="monotone"):
    cause: Reference
    cause_order: list[Reference]
    effect: Reference
    effect_order: list[Reference]
    falling: bool = False
    scenario: str = ""


class Independent(Strict, tag_field="check", tag="independent"):
    first: Reference
    second: Reference
    given: tuple[Reference, ...] = ()


Check = Between | Monotone | Independent


class Document(Strict):
    format: str
    version: int
    nodes: list[Raw]
    name: str = ""
    description: str = ""
    imported_layout: bool = False
    notes: tuple[Raw, ...] = ()
    groups: tuple[Raw, ...] = ()
    evidence: tuple[Raw, ...] = ()
    scenarios: tuple[Raw, ...] = ()
    checks: tuple[Raw, ...] = ()


def to_number(value: float) -> Number:
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    return float(value)  # NaN is written as null


def to_float(number: Number) -> float:
    return float("nan" if number is None else number)
