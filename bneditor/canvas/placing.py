"""Giving cards their places: automatic layout, and room for imported positions. Any thread may call it."""

from collections import defaultdict
from dataclasses import replace

from bneditor.canvas import stage
from bneditor.canvas.design import card_sizes
from bneditor.runtime.worker import MANY_NODES, in_process
from bnengine.cancel import NEVER, Cancel
from bnengine.editing import arranging
from bnengine.graph import layout_groups
from bnengine.graph.boxes import Boxes, box_around
from bnengine.graph.layout import USUAL_VIEW, Size
from bnengine.graph.layout_spread import free_spot
from bnengine.graph.nesting import Nesting, card_positions
from bnengine.graph.unfolding import moved
from bnengine.model import Point, Project

QUICK_LAYOUT = 250  # nodes plus arrows that Graphviz lays out within a frame or two
MOST_WATCHED = 300  # nodes; measuring more at every edit would be felt
BUNDLE_ROOM = 50.0  # more space around an imported submodel, for the counts on its arrows
FARTHEST = 1e8  # a position beyond this counts as none


def arranged(
    project: Project, cancel: Cancel = NEVER, level: int | None = None, view: Size = USUAL_VIEW
) -> Project:
    """One level, by default the top one, for a view of this size.

    With a `cancel`, someone is waiting at a window, and Graphviz must not hold this process's GIL.
    """
    nesting = Nesting(project.layout)
    if (shown := nesting.levels(project.network.order).get(level)) is None:
        return project
    every_size = card_sizes(project)
    sizes = {key: every_size[key] for key in shown.cards}
    arrows = list(nesting.bundles(project.network.arrows, level))
    boxes = [nesting.cards_for(group.members, level) for group in shown.boxes]
    if cancel is NEVER or len(sizes) + len(arrows) <= QUICK_LAYOUT:
        positions = layout_groups.arrange(sizes, arrows, boxes, view)
    else:
        positions = in_process(cancel, layout_groups.arrange, sizes, arrows, boxes, view)
    return arranging.rearrange(project, positions, sizes, shown.notes)


def clear_of_others(before: Project, after: Project) -> Project:
    """A card that an edit has made grow over another, as with more states, moves to the nearest free spot."""
    if after.network is before.network or max(len(before.network), len(after.network)) > MOST_WATCHED:
        return after
    old_sizes = card_sizes(before)
    sizes = card_sizes(after)
    places = card_positions(after.layout)
    old_places = card_positions(before.layout)
    grown = [
        key
        for key, (width, height) in old_sizes.items()
        if key in sizes
        and key in places
        and places[key] == old_places.get(key)
        and (sizes[key][0] > width or sizes[key][1] > height)
    ]
    if not grown:
        return after
    nesting = Nesting(after.layout)
    levels: defaultdict[int | None, Boxes] = defaultdict(Boxes)
    for key in sizes.keys() & places.keys():
        levels[nesting.level_of(key)].put(key, box_around(places[key], sizes[key]))
    moves: dict[int, Point] = {}
    for key in grown:
        others = levels[nesting.level_of(key)]
        others.discard(key)
        if others.within(box_around(places[key], sizes[key])):
            moves[key] = free_spot(others, places[key], sizes[key])
        others.put(key, box_around(moves.get(key, places[key]), sizes[key]))
    return replace(after, layout=moved(after.layout, moves, {})) if moves else after


def prepared(project: Project) -> Project:
    """For the end of a job: the window will then show the project without a pause."""
    if len(project.network) >= MANY_NODES:
        stage.prepare(project)
    return project


def _is_near(point: Point | None) -> bool:
    return point is None or abs(point[0]) + abs(point[1]) <= FARTHEST


def placed(project: Project, cancel: Cancel = NEVER) -> Project:
    """Every card gets a position, and imported positions are spread until no cards overlap."""
    layout = project.layout
    if not all(map(_is_near, card_positions(layout).values())):
        layout = replace(
            layout,
            positions={key: point for key, point in layout.positions.items() if _is_near(point)},
            groups=tuple(g if _is_near(g.position) else replace(g, position=None) for g in layout.groups),
        )
        project = replace(project, layout=layout)
    sizes = card_sizes(project)
    given = card_positions(layout)
    if len(given) == len(sizes) and not layout.imported:
        return project
    roomy = {key: (w + BUNDLE_ROOM, h + BUNDLE_ROOM) if key < 0 else (w, h) for key, (w, h) in sizes.items()}
    for key, level in Nesting(layout).levels(project.network.order).items():
        places = [given[card] for card in level.cards if card in given]
        if 2 * len(set(places)) <= len(level.cards):  # too few to be anyone's arrangement
            project = arranged(project, cancel, key)
        elif layout.imported or len(places) < len(level.cards):
            project = arranging.make_room(project, roomy, level)
    return replace(project, layout=replace(project.layout, imported=False))
