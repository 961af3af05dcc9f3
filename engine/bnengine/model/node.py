"""A variable and its states. Ids never change; names are unique and can; captions are for show."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, SupportsIndex

from bnengine.display import Displayed
from bnengine.errors import ModelError, unknown_name
from bnengine.model.definitions.base import Definition, Feature

Arrow = tuple[int, int]  # the ids of a parent and its child


class NodeType(StrEnum):
    """What a node stands for in an influence diagram."""

    CHANCE = "chance"
    DECISION = "decision"
    UTILITY = "utility"


class Timing(StrEnum):
    """Where a node stands in a dynamic network. `Network.timings` adds what its arrows imply."""

    OUTSIDE = "outside"  # one value for all steps, which it can feed
    EACH_STEP = "each-step"
    AFTER = "after"  # reads its parents at the last step


class Annotation(NamedTuple):
    """Something that a user wrote in another tool, kept to be shown and written back."""

    key: str
    text: str
    origin: str = ""  # where that tool's format holds it


class Delayed(NamedTuple):
    """A parent as it was `lag` steps earlier."""

    parent: int
    lag: int = 1


class State(NamedTuple):
    """One of the values of a discrete node."""

    id: int  # unique within its node
    name: str
    caption: str = ""
    description: str = ""
    annotations: tuple[Annotation, ...] = ()

    @property
    def label(self) -> str:
        return self.caption or self.name


def make_states(names: Iterable[str]) -> tuple[State, ...]:
    return tuple([State(index, name) for index, name in enumerate(names)])


@dataclass(frozen=True, eq=False)
class Node(Displayed):
    """A variable: its type, its domain, its parents and, in `distribution`, how it depends on them."""

    id: int
    name: str
    states: tuple[State, ...]
    parents: tuple[int, ...]
    distribution: Definition
    caption: str = ""
    description: str = ""
    source: str = ""  # where the numbers came from
    intervals: tuple[float, ...] = ()  # of a discretised quantity: one edge more than states
    values: tuple[float, ...] = ()  # of a numeric node: one per state
    _: KW_ONLY
    type: NodeType = NodeType.CHANCE
    delayed: tuple[Delayed, ...] = ()  # their axes follow those of `parents`
    timing: Timing = Timing.OUTSIDE
    initial: tuple[Definition | None, ...] = ()  # for its first steps in time; see `first_steps`
    unit: str = ""
    annotations: tuple[Annotation, ...] = ()

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ModelError("A node needs a name.")
        if not isinstance(self.distribution, Definition):
            found = self.distribution.__class__.__name__
            raise TypeError(f"{self.name} needs a definition, such as Table([0.2, 0.8]), not a {found}.")
        if not self.states and not self.distribution.allows_no_states:
            raise ModelError(f"{self.name} needs at least one state.")
        try:
            names = self.state_names
        except AttributeError:
            raise TypeError(f"The states of {self.name} must come from make_states([...]).") from None
        if len(set(names)) < len(names):
            repeated = next(name for name in names if names.count(name) > 1)
            raise ModelError(f"{self.name} has two states named {repeated!r}.")
        if not all(map(str.strip, names)):
            raise ModelError(f"Each state of {self.name} needs a name.")
        if len({state.id for state in self.states}) < len(names):
            raise ModelError(f"Two states of {self.name} share an id.")
        if len(set(self.parents)) < len(self.parents):
            raise ModelError(f"{self.name} has the same parent twice.")
        if self.delayed and len({each for each in self.delayed if each.lag > 0}) < len(self.delayed):
            raise ModelError(f"Each delayed parent of {self.name} needs its own delay of one step or more.")
        if not isinstance(self.timing, Timing):
            if self.timing not in list(Timing):
                raise unknown_name(f"There is no timing {self.timing!r}", self.timing, list(map(str, Timing)))
            object.__setattr__(self, "timing", Timing(self.timing))
        if self.intervals and len(self.intervals) != len(names) + 1:
            raise ModelError(f"{self.name} has {len(names)} states, so it needs {len(names) + 1} edges.")
        if self.values and len(self.values) != len(names):
            raise ModelError(f"{self.name} needs one value for each state.")

    @property
    def label(self) -> str:
        return self.caption or self.name

    @property
    def is_numeric(self) -> bool:
        """Whether it stands for a number: it has intervals, values, or no states."""
        return bool(self.intervals or self.values or not self.states)

    @property
    def is_quantity(self) -> bool:
        """Whether it is a chance node that is a number, and so has no states."""
        return not self.states and self.type is NodeType.CHANCE

    @property
    def inputs(self) -> tuple[int, ...]:
        """The id of the parent on each axis of the definition, delayed ones included."""
        return (*self.parents, *[each.parent for each in self.delayed]) if self.delayed else self.parents

    @property
    def lags(self) -> tuple[int, ...]:
        """The delay of each of `inputs`."""
        return (*[0] * len(self.parents), *[each.lag for each in self.delayed])

    @cached_property
    def features(self) -> frozenset[Feature]:
        """What a solver needs for this node, beyond the discrete core."""
        needed = {
            Feature.TIME: self.delayed or self.timing is Timing.EACH_STEP,
            Feature.DECISIONS: self.type is not NodeType.CHANCE,
            Feature.QUANTITIES: not self.states and self.type is not NodeType.UTILITY,
        }
        return frozenset(each for each in Feature if needed.get(each) or each is self.distribution.needs)

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return tuple([state.name for state in self.states])

    @cached_property
    def state_ids(self) -> tuple[int, ...]:
        return tuple([state.id for state in self.states])

    def state(self, name: str) -> State:
        return self.states[self.state_index(name)]

    def describe_state(self, index: SupportsIndex) -> str:
        """Such as "Flu = yes"."""
        return f"{self.label} = {self.states[index].label}"

    def state_index(self, name: str) -> int:
        if name not in self.state_names:
            raise unknown_name(f"{self.name} has no state {name!r}", name, self.state_names)
        return self.state_names.index(name)

    def state_indices(self, states: Iterable[int | str]) -> list[int]:
        """Of states that are given by name or by index."""
        return [self.state_index(each) if isinstance(each, str) else each for each in states]
