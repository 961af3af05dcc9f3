"""Edits to how the network is drawn. None of them costs any inference."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from bnengine.graph.boxes import Boxes, box_around
from bnengine.graph.layout import Size
from bnengine.graph.layout_spread import free_spot, separate, stretch
from bnengine.model import Group, Note, Point, Project


def _with(project: Project, **fields: Any) -> Project:
    if all(getattr(project.layout, field) == value for field, value in fields.items()):
        return project
    return replace(project, layout=replace(project.layout, **fields))


def place(project: Project, positions: Mapping[int, Point]) -> Project:
    present = project.layout.positions
    if all(present.get(node_id) == point for node_id, point in positions.items()):
        return project
    return replace(project, layout=replace(project.layout, positions={**present, **positions}))


def shift(project: Project, nodes: Collection[int], notes: Collection[int], by: Point) -> Project:
    def moved(point: Point) -> Point:
        return point[0] + by[0], point[1] + by[1]

    layout = project.layout
    shifted = (
        replace(note, position=moved(note.position)) if note.id in notes else note for note in layout.notes
    )
    return _with(place(project, {key: moved(layout.positions[key]) for key in nodes}), notes=tuple(shifted))


def _along(point: Point, axis: int, value: float) -> Point:
    return (point[0], value) if axis else (value, point[1])


def align(project: Project, sizes: Mapping[int, Size], axis: int, side: int) -> Project:
    """Line up the cards in `sizes` along x (axis 0) or y, by their low edges (-1), centres or high edges."""
    at = project.layout.positions
    edges = [at[key][axis] + side * size[axis] / 2 for key, size in sizes.items()]
    line = {-1: min(edges), 0: sum(edges) / len(edges), 1: max(edges)}[side]
    return place(project, {key: _along(at[key], axis, line - side * sizes[key][axis] / 2) for key in sizes})


def distribute(project: Project, sizes: Mapping[int, Size], axis: int) -> Project:
    """Equal gaps between the cards in `sizes`; the outer two stay."""
    at = project.layout.positions
    order = sorted(sizes, key=lambda key: at[key][axis])
    edge = at[order[0]][axis] - sizes[order[0]][axis] / 2
    end = at[order[-1]][axis] + sizes[order[-1]][axis] / 2
    gap = (end - edge - sum(size[axis] for size in sizes.values())) / max(1, len(order) - 1)
    positions = {}
    for key in order:
        positions[key] = _along(at[key], axis, edge + sizes[key][axis] / 2)
        edge += sizes[key][axis] + gap
    return place(project, positions)


def flip(project: Project, axis: int) -> Project:
    """Mirror the whole drawing: tools disagree on which way y points."""
    at = project.layout.positions
    values = [point[axis] for point in at.values()] or [0.0]
    total = min(values) + max(values)
    notes = tuple(
        replace(
            note, position=_along(note.position, axis, total - note.position[axis] - (note.width, 40)[axis])
        )
        for note in project.layout.notes
    )
    return _with(
        place(project, {key: _along(at[key], axis, total - at[key][axis]) for key in at}), notes=notes
    )


def set_colour(project: Project, nodes: Collection[int], groups: Collection[int], colour: str) -> Project:
    """An empty colour takes it off."""
    colours = {**project.layout.colours, **dict.fromkeys(nodes, colour)}
    return _with(
        project,
        colours={key: value for key, value in colours.items() if value},
        groups=tuple(
            replace(each, colour=colour) if each.id in groups else each for each in project.layout.groups
        ),
    )


def set_compact(project: Project, nodes: Collection[int], compact: bool) -> Project:
    present = project.layout.compact
    return _with(project, compact=present.union(nodes) if compact else present.difference(nodes))


def next_id(present: Collection[Note] | Collection[Group]) -> int:
    return max((each.id for each in present), default=-1) + 1


def add_note(project: Project, text: str, position: Point, width: float = 240.0) -> Project:
    notes = project.layout.notes
    return _with(project, notes=(*notes, Note(next_id(notes), text, position, width)))


def update_note(project: Project, note_id: int, **fields: Any) -> Project:
    notes = project.layout.notes
    return _with(
        project, notes=tuple(replace(note, **fields) if note.id == note_id else note for note in notes)
    )


def add_group(project: Project, title: str, members: Collection[int], colour: str = "") -> Project:
    groups = project.layout.groups
    return _with(project, groups=(*groups, Group(next_id(groups), title, frozenset(members), colour)))


def retitle_group(project: Project, group_id: int, title: str) -> Project:
    groups = project.layout.groups
    return _with(
        project, groups=tuple(replace(each, title=title) if each.id == group_id else each for each in groups)
    )


def remove_annotations(project: Project, notes: Collection[int], groups: Collection[int]) -> Project:
    """A group's members stay."""
    return _with(
        project,
        notes=tuple(note for note in project.layout.notes if note.id not in notes),
        groups=tuple(group for group in project.layout.groups if group.id not in groups),
    )


def rearrange(project: Project, positions: Mapping[int, Point], sizes: Mapping[int, Size]) -> Project:
    """Place the cards, and move any note that they would cover out of their way."""
    cards = Boxes()
    for key, point in positions.items():
        cards.put(key, box_around(point, sizes[key]))
    notes: list[Note] = []
    for note in project.layout.notes:
        # Text is not measured here, so its height is a generous guess.
        lines = sum(1 + int(7.5 * len(line) / max(40.0, note.width - 20)) for line in note.text.split("\n"))
        size = note.width, 20.0 + 17 * lines
        centre = free_spot(cards, (note.position[0] + size[0] / 2, note.position[1] + size[1] / 2), size)
        cards.put(-1 - len(notes), box_around(centre, size))
        notes.append(replace(note, position=box_around(centre, size)[:2]))
    return _with(place(project, positions), notes=tuple(notes))


def make_room(project: Project, sizes: Mapping[int, Size]) -> Project:
    """Stretch an imported drawing until its cards fit. Nodes with no position go in rows below it."""
    given = project.layout.positions
    across, down = stretch(given, sizes) if project.layout.imported else (1.0, 1.0)
    positions = {key: (float(round(x * across)), float(round(y * down))) for key, (x, y) in given.items()}
    left = min((x for x, _ in positions.values()), default=0.0)
    bottom = max((y for _, y in positions.values()), default=0.0)
    for at, key in enumerate([key for key in sizes if key not in given]):
        positions[key] = left + 240 * (at % 8), bottom + 200 * (1 + at // 8)
    notes = (
        replace(note, position=(note.position[0] * across, note.position[1] * down))
        for note in project.layout.notes
    )
    return rearrange(_with(project, notes=tuple(notes)), separate(positions, sizes), sizes)
