"""Items for a project. It is told new values, finds what differs, and touches only that."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import QObject, QRectF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene

from bneditor.beliefs import Outcome
from bneditor.canvas.arrows import Arrows
from bneditor.canvas.card import BARS_FROM, LIKELIEST_FROM, NAMES_FROM, Card, Look
from bneditor.canvas.items import CARD_Z, GroupItem, NoteItem, PillsItem
from bneditor.overlays import Overlay
from bneditor.selection import Picked
from bneditor.theme import Theme
from bnengine.graph.boxes import Box, Boxes, box_around
from bnengine.model import Point, Project
from bnengine.model.evidence import intervened

K = TypeVar("K")
DIMMED = 0.28


def differing(old: Mapping[K, object], new: Mapping[K, object]) -> set[K]:
    """The keys whose values are not the same object in both."""
    if old is new:
        return set()
    lookup = old.get
    changed = {key for key, value in new.items() if lookup(key) is not value}
    if len(old) + sum(key not in old for key in changed) != len(new):
        changed |= old.keys() - new.keys()
    return changed


def rect_of(box: Box) -> QRectF:
    return QRectF(box[0], box[1], box[2] - box[0], box[3] - box[1])


class NetworkScene(QGraphicsScene):
    def __init__(self, theme: Theme, parent: QObject | None = None, cached: bool = True) -> None:
        """Without `cached`, cards are drawn as vectors every time, which exports need."""
        super().__init__(parent)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)  # the BSP index can crash
        self.setSceneRect(-1e6, -1e6, 2e6, 2e6)
        self.project = Project()
        self.look = Look(theme)
        self.cards: dict[int, Card] = {}
        self.boxes = Boxes()  # of the cards that show
        self.arrows = Arrows(self, self.look, self.boxes)
        self.notes: dict[int, NoteItem] = {}
        self.groups: dict[int, GroupItem] = {}
        self.hidden: frozenset[int] = frozenset()
        self._pills: dict[int, PillsItem] = {}
        self._picked = Picked()
        self._cached = cached

    def show_project(self, project: Project) -> None:
        old, self.project = self.project, project
        nodes, layout = project.network.nodes, project.layout
        changed = differing(old.network.nodes, nodes) | (old.layout.compact ^ layout.compact)
        gained, gone = [], []
        for key in changed:
            before = set(card.node.parents if (card := self.cards.get(key)) else ())
            after = set(nodes[key].parents if key in nodes else ())
            for parent in before - after:
                self.arrows.remove((parent, key))
            gained += [(parent, key) for parent in after - before]
            if key not in nodes:
                gone += self._remove_card(key)
            elif card:
                card.show_node(nodes[key], key in layout.compact)
            else:
                self._add_card(key)
        moved = differing(old.layout.positions, layout.positions)
        places = {key: layout.positions.get(key, (0.0, 0.0)) for key in changed | moved if key in nodes}
        for key in (
            changed
            | differing(old.evidence, project.evidence)
            | differing(old.layout.colours, layout.colours)
        ):
            if card := self.cards.get(key):
                card.finding, card.tint = project.evidence.get(key), layout.colours.get(key, "")
                card.update()
        if old.evidence is not project.evidence:
            was_cut, self.arrows.cut = set(self.arrows.cut), intervened(project.evidence)
            self.arrows.restyle(self.arrows.of(was_cut.symmetric_difference(self.arrows.cut)))
        self._show_annotations(old, project)
        disturbed = self.move_cards(places)
        for arrow in gained:
            self.arrows.add(arrow)
        shown = [arrow for arrow in gained if self.hidden.isdisjoint(arrow)]
        self.arrows.straighten(shown)
        self.arrows.reroute(shown)
        self.arrows.reroute_around([*gone, *disturbed])
        if gone or old.layout.groups is not layout.groups:
            self._fit_groups()

    def _add_card(self, key: int) -> None:
        card = self.cards[key] = Card(
            self.look, self.project.network.nodes[key], key in self.project.layout.compact
        )
        card.setZValue(CARD_Z)
        if self._cached:
            card.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.addItem(card)

    def _remove_card(self, key: int) -> list[Box]:
        box = self.boxes.boxes.get(key)
        self.boxes.discard(key)
        self.arrows.hidden = self.hidden = self.hidden - {key} if self.hidden else self.hidden
        for item in (self.cards.pop(key, None), self._pills.pop(key, None)):
            if item:
                self.removeItem(item)
        return [box] if box else []

    def move_cards(self, places: Mapping[int, Point], dragging: bool = False) -> list[Box]:
        """Returns the boxes that were left and entered. While `dragging`, arrows run straight."""
        disturbed, moved = [], []
        for key, point in places.items():
            card = self.cards[key]
            card.setPos(*point)
            before, after = self.boxes.boxes.get(key), box_around(point, card.metrics.size)
            if before != after and key not in self.hidden:
                self.boxes.put(key, after)
                disturbed += [before, after] if before else [after]
                moved.append(key)
                if pills := self._pills.get(key):
                    pills.setPos(*after[:2])
        if moved:
            arrows = [arrow for arrow in self.arrows.of(moved) if self.hidden.isdisjoint(arrow)]
            self.arrows.straighten(arrows)
            if not dragging:
                self.arrows.reroute(arrows)
            self._fit_groups(moved)
        return disturbed

    def _show_annotations(self, old: Project, new: Project) -> None:
        if old.layout.notes is not new.layout.notes:
            for note_item in self.notes.values():
                self.removeItem(note_item)
            self.notes = {note.id: NoteItem(self.look, note) for note in new.layout.notes}
            for key, note_item in self.notes.items():
                note_item.picked = key in self._picked.notes
                self.addItem(note_item)
        if old.layout.groups is not new.layout.groups:
            for group_item in self.groups.values():
                self.removeItem(group_item)
            self.groups = {group.id: GroupItem(self.look, group) for group in new.layout.groups}
            for key, group_item in self.groups.items():
                group_item.picked = key in self._picked.groups
                self.addItem(group_item)

    def _fit_groups(self, moved: Collection[int] | None = None) -> None:
        for item in self.groups.values():
            if moved is None or not item.group.members.isdisjoint(moved):
                members = self.bounds(item.group.members)
                item.surround(members)
                item.setVisible(not members.isNull())

    def bounds(self, nodes: Iterable[int]) -> QRectF:
        boxes = [box for key in nodes if (box := self.boxes.boxes.get(key))]
        if not boxes:
            return QRectF()
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return rect_of((min(lefts), min(tops), max(rights), max(bottoms)))

    def content(self) -> QRectF:
        """The bounds of all that shows, but for arrows."""
        area = self.bounds(self.boxes.boxes)
        for item in (*self.notes.values(), *self.groups.values(), *self._pills.values()):
            if item.isVisible():
                area = area.united(item.sceneBoundingRect())
        return area

    def show_outcome(self, outcome: Outcome, previous: Outcome | None = None, stale: bool = False) -> None:
        self.look.outcome, self.look.previous, self.look.stale = outcome, previous, stale
        if self.look.zoom >= NAMES_FROM:  # further out, cards show no numbers
            self._repaint_cards()

    def _repaint_cards(self) -> None:
        for card in self.cards.values():
            card.update()

    def show_theme(self, theme: Theme) -> None:
        self.look.theme = theme
        self._repaint_cards()
        self.arrows.restyle(self.arrows.items)
        self.update()

    def show_zoom(self, zoom: float) -> None:
        before, self.look.zoom = self.look.zoom, zoom
        if any((before < level) != (zoom < level) for level in (BARS_FROM, LIKELIEST_FROM, NAMES_FROM)):
            self._repaint_cards()
            self.arrows.restyle(self.arrows.items)

    def show_picked(self, picked: Picked) -> None:
        old, self._picked = self._picked, picked
        for items, before, after in (
            (self.cards, old.nodes, set(picked.nodes)),
            (self.notes, old.notes, set(picked.notes)),
            (self.groups, old.groups, set(picked.groups)),
        ):
            for key in after.union(before):
                if (item := items.get(key)) and item.picked != (key in after):
                    item.picked = key in after
                    item.update()
        self.arrows.picked = set(picked.arrows)
        self.arrows.restyle({*old.arrows, *picked.arrows})

    def show_overlay(self, overlay: Overlay) -> None:
        old, self.arrows.overlay = self.arrows.overlay, overlay
        faded = set(old.dimmed).symmetric_difference(overlay.dimmed)
        for key in faded | differing(old.nodes, overlay.nodes):
            if card := self.cards.get(key):
                card.setOpacity(DIMMED if key in overlay.dimmed else 1.0)
                if card.ring != (ring := overlay.nodes.get(key, "")):
                    card.ring = ring
                    card.update()
        for item in self._pills.values():
            self.removeItem(item)
        boxes = self.boxes.boxes
        self._pills = {
            key: PillsItem(self.look, pills) for key, pills in overlay.pills.items() if key in boxes
        }
        for key, item in self._pills.items():
            item.setPos(*boxes[key][:2])
            self.addItem(item)
        restyled = differing(old.arrows, overlay.arrows) | differing(old.widths, overlay.widths)
        restyled |= set(old.dimmed_arrows).symmetric_difference(overlay.dimmed_arrows)
        self.arrows.restyle(restyled | self.arrows.of(faded))

    def hide_nodes(self, hidden: Iterable[int]) -> None:
        """Only from sight: they still count in every posterior."""
        before, self.hidden = self.hidden, frozenset(hidden)
        self.arrows.hidden = self.hidden
        for key in before ^ self.hidden:
            self.cards[key].setVisible(key in before)
            self.boxes.discard(key)
        self.move_cards({key: self.project.layout.positions[key] for key in before - self.hidden})
        self.arrows.restyle(self.arrows.of(before ^ self.hidden))
        self.arrows.reroute(self.arrows.items)
        self._fit_groups()
        self.show_overlay(self.arrows.overlay)
