"""Expectations saved in a model. They refer to nodes and states by id, so they survive renaming.

A check may outlive what it names. It is then kept, and fails with the reason.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Between:
    """P(node = state) lies between `low` and `high`, under a scenario or, with none named, no evidence."""

    node: int
    state: int
    low: float
    high: float
    scenario: str = ""


@dataclass(frozen=True)
class Monotone:
    """Observing a higher state of `cause` never lowers `effect` (or, with `falling`, never raises it).
    The two orders list state ids from lowest to highest."""

    cause: int
    cause_order: tuple[int, ...]
    effect: int
    effect_order: tuple[int, ...]
    falling: bool = False
    scenario: str = ""


@dataclass(frozen=True)
class Independent:
    """The nodes `given` d-separate the two."""

    first: int
    second: int
    given: tuple[int, ...] = ()


Check = Between | Monotone | Independent
