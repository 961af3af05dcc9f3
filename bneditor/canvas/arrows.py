"""A scene's arrows: where they run, and how they look."""

import math
import time
from collections.abc import Collection, Iterable

from PySide6.QtCore import QObject, QRectF, Qt, QTimer
from PySide6.QtWidgets import QGraphicsScene

from bneditor.canvas.card import BARS_FROM, NAMES_FROM, Look
from bneditor.canvas.items import ARROW_WIDTH, ArrowItem
from bneditor.overlays import Arrow, Overlay
from bneditor.theme import colour
from bnengine.graph import routing
from bnengine.graph.boxes import Box, Boxes, grown
from bnengine.model import Point

SLICE = 0.006  # seconds of routing between two turns of the event loop
KEY = 0  # the data slot of a line that holds its parent's id; the next holds its child's


class Arrows(QObject):
    def __init__(self, scene: QGraphicsScene, look: Look, cards: Boxes) -> None:
        super().__init__(scene)
        self.items: dict[Arrow, ArrowItem] = {}
        self.touching: dict[int, set[Arrow]] = {}
        self.overlay = Overlay()
        self.picked: Collection[Arrow] = ()
        self.cut: Collection[int] = ()  # nodes under an intervention
        self.hidden: Collection[int] = ()
        self._scene, self._look, self._cards = scene, look, cards
        self._unrouted: dict[Arrow, None] = {}
        self._routing = QTimer(self, interval=0)
        self._routing.timeout.connect(self.route)

    def add(self, arrow: Arrow) -> None:
        item = self.items[arrow] = ArrowItem(self._scene)
        for slot, end in enumerate(arrow, KEY):
            item.line.setData(slot, end)
            self.touching.setdefault(end, set()).add(arrow)
        self.restyle([arrow])

    def remove(self, arrow: Arrow) -> None:
        self.items.pop(arrow).remove()
        self._unrouted.pop(arrow, None)
        for end in arrow:
            self.touching[end].discard(arrow)

    def of(self, nodes: Iterable[int]) -> set[Arrow]:
        return {arrow for node_id in nodes for arrow in self.touching.get(node_id, ())}

    def near(self, box: Box) -> list[Arrow]:
        """The arrows whose bounds meet a box."""
        area = QRectF(box[0], box[1], box[2] - box[0], box[3] - box[1])
        found = self._scene.items(area, Qt.ItemSelectionMode.IntersectsItemBoundingRect)
        return [(item.data(KEY), item.data(KEY + 1)) for item in found if item.data(KEY) is not None]

    def at(self, point: Point, reach: float) -> Arrow | None:
        distances = {
            arrow: self.items[arrow].distance(point) for arrow in self.near(grown((*point, *point), reach))
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] <= reach else None

    def straighten(self, arrows: Iterable[Arrow]) -> None:
        boxes = self._cards.boxes
        for parent, child in arrows:
            self.items[parent, child].set_points(routing.direct(boxes[parent], boxes[child]))

    def reroute(self, arrows: Iterable[Arrow]) -> None:
        """As many as fit in a moment are routed now, and the rest between events."""
        self._unrouted.update(dict.fromkeys(arrows))
        self.route()

    def reroute_around(self, boxes: Collection[Box]) -> None:
        """After cards came to, or left, these places."""
        if len(boxes) > 16:
            self.reroute(self.items)
            return
        affected = []
        for box in boxes:
            x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
            reach = math.dist(box[:2], (x, y)) + 3 * routing.CLEARANCE
            affected += [
                arrow for arrow in self.near(grown(box, 24)) if self.items[arrow].distance((x, y)) < reach
            ]
        self.reroute(affected)

    def route(self, seconds: float = SLICE) -> None:
        deadline = time.perf_counter() + seconds
        while self._unrouted and time.perf_counter() < deadline:
            arrow, _ = self._unrouted.popitem()
            if arrow[0] not in self.hidden and arrow[1] not in self.hidden:
                points = routing.route(self._cards, *arrow)
                if points != self.items[arrow].points:
                    self.items[arrow].set_points(points)
        if self._unrouted:
            self._routing.start()
        else:
            self._routing.stop()

    def restyle(self, arrows: Iterable[Arrow]) -> None:
        theme, overlay, zoom = self._look.theme, self.overlay, self._look.zoom
        for arrow in arrows:
            if item := self.items.get(arrow):
                tone = "accent" if arrow in self.picked else overlay.arrows.get(arrow)
                cut = arrow[1] in self.cut
                dim = (
                    cut
                    or arrow in overlay.dimmed_arrows
                    or (not tone and any(end in overlay.dimmed for end in arrow))
                )
                width = overlay.widths.get(arrow, {None: ARROW_WIDTH, "blocked": 2.0}.get(tone, 3.0))
                alpha = 0.28 if dim else 0.55 if zoom < NAMES_FROM and not tone else 1.0
                ink = colour(getattr(theme, tone or "arrow"), alpha)
                item.set_style(ink, width, dashed=cut or tone == "blocked", hairline=zoom < BARS_FROM)
                item.set_visible(
                    arrow[0] not in self.hidden and arrow[1] not in self.hidden, zoom >= NAMES_FROM
                )
