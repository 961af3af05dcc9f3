"""Everything on the canvas but cards: arrows, pills, notes and group boxes."""

import math
from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import (
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsRectItem,
    QGraphicsScene,
    QStyleOptionGraphicsItem,
    QWidget,
)

from bneditor.canvas import glyphs
from bneditor.canvas.card import LEFT, Look
from bneditor.canvas.metrics import elided
from bneditor.overlays import Pill
from bneditor.theme import colour, font
from bnengine.model import Group, Note, Point

GROUP_Z, ARROW_Z, NOTE_Z, CARD_Z, PILL_Z, GESTURE_Z = range(-2, 4)
ARROW_WIDTH = 1.5
BEND_RADIUS = 26.0
NOTE_PAD, GROUP_PAD, GROUP_TITLE = 10.0, 18.0, 24.0
WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft


def _towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


class ArrowItem:
    """Two stock items, so that painting an arrow runs no Python."""

    def __init__(self, scene: QGraphicsScene, z: int = ARROW_Z) -> None:
        self.points: Sequence[Point] = ()
        self.width = ARROW_WIDTH
        self.line, self.head = QGraphicsPathItem(), QGraphicsPolygonItem()
        self.head.setPen(Qt.PenStyle.NoPen)
        for item in (self.line, self.head):
            item.setZValue(z)
            scene.addItem(item)

    def set_points(self, points: Sequence[Point]) -> None:
        self.points = points
        length = 7 + 2 * self.width
        tip, (x, y) = points[-1], _towards(points[-1], points[-2], length)
        path = QPainterPath(QPointF(*points[0]))
        for before, bend, after in zip(points, points[1:], points[2:], strict=False):
            radius = min(BEND_RADIUS, math.dist(before, bend) / 2, math.dist(bend, after) / 2)
            path.lineTo(*_towards(bend, before, radius))
            path.quadTo(*bend, *_towards(bend, after, radius))
        path.lineTo(x, y)
        self.line.setPath(path)
        across, down = (y - tip[1]) * 0.42, (tip[0] - x) * 0.42
        self.head.setPolygon(
            QPolygonF([QPointF(*tip), QPointF(x + across, y + down), QPointF(x - across, y - down)])
        )

    def set_style(self, ink: QColor, width: float, dashed: bool = False, hairline: bool = False) -> None:
        """A `hairline` stays visible however far one zooms out, and is much quicker to draw."""
        pen = QPen(ink, (0 if width <= ARROW_WIDTH else 2) if hairline else width)
        pen.setCosmetic(hairline)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if dashed:
            pen.setDashPattern([4, 2.5])
        self.line.setPen(pen)
        self.head.setBrush(ink)
        resized, self.width = width != self.width, width
        if resized and self.points:
            self.set_points(self.points)

    def distance(self, point: Point) -> float:
        def from_segment(start: Point, end: Point) -> float:
            length = math.dist(start, end) or 1
            along = sum((point[i] - start[i]) * (end[i] - start[i]) for i in (0, 1)) / length
            return math.dist(point, _towards(start, end, min(length, max(0, along))))

        return min(from_segment(*segment) for segment in pairwise(self.points))

    def set_visible(self, visible: bool, with_head: bool = True) -> None:
        self.line.setVisible(visible)
        self.head.setVisible(visible and with_head)

    def remove(self) -> None:
        for item in (self.line, self.head):
            item.scene().removeItem(item)


class _Painted(QGraphicsRectItem):
    def __init__(self, look: Look, z: int) -> None:
        super().__init__()
        self.look = look
        self.picked = False
        self.setZValue(z)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def draw_box(self, painter: QPainter, fill: QColor, edge: QColor, radius: float) -> None:
        painter.setPen(QPen(colour(self.look.theme.accent), 2) if self.picked else QPen(edge, 1))
        painter.setBrush(fill)
        painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), radius, radius)


class PillsItem(_Painted):
    """A row of labels. Its position is the top left corner of its card."""

    def __init__(self, look: Look, pills: Sequence[Pill]) -> None:
        super().__init__(look, PILL_Z)
        self.pills = [Pill(elided(pill.text, 260, 11, True), pill.tone) for pill in pills]
        self.setRect(0, -24, sum(glyphs.chip_width(pill.text, 11) + 4 for pill in self.pills), 19)

    def draw(self, painter: QPainter) -> None:
        theme, right = self.look.theme, 0.0
        for text, tone in self.pills:
            right += glyphs.chip_width(text, 11)
            glyphs.chip(painter, text, right, -14.5, getattr(theme, tone), theme.surface, 11)
            right += 4


class NoteItem(_Painted):
    def __init__(self, look: Look, note: Note) -> None:
        super().__init__(look, NOTE_Z)
        self.note = note
        width = max(60.0, note.width)
        room = QRectF(0, 0, width - 2 * NOTE_PAD, 1e5)
        text = QFontMetricsF(font(13, scalable=True)).boundingRect(room, WRAPPED, note.text or " ")
        self.setRect(0, 0, max(width, text.width() + 2 * NOTE_PAD), text.height() + 2 * NOTE_PAD)
        self.setPos(*note.position)

    def draw(self, painter: QPainter) -> None:
        theme = self.look.theme
        self.draw_box(painter, colour(theme.note), colour(theme.evidence, 0.3), 6)
        painter.setPen(colour(theme.ink))
        painter.setFont(font(13, scalable=True))
        painter.drawText(self.rect().adjusted(NOTE_PAD, NOTE_PAD, -NOTE_PAD, 0), WRAPPED, self.note.text)


class GroupItem(_Painted):
    def __init__(self, look: Look, group: Group) -> None:
        super().__init__(look, GROUP_Z)
        self.group = group

    def surround(self, members: QRectF) -> None:
        self.setRect(members.adjusted(-GROUP_PAD, -GROUP_PAD - GROUP_TITLE, GROUP_PAD, GROUP_PAD))

    def title_rect(self) -> QRectF:
        return QRectF(self.rect().x(), self.rect().y(), self.rect().width(), GROUP_TITLE + 8)

    def draw(self, painter: QPainter) -> None:
        tint = self.group.colour or self.look.theme.arrow
        self.draw_box(painter, colour(tint, 0.1), colour(tint, 0.55), 12)
        title = self.title_rect().adjusted(14, 2, -14, 0)
        painter.setPen(colour(self.look.theme.muted))
        painter.setFont(font(13, True, True))
        painter.drawText(title, LEFT, elided(self.group.title, title.width(), 13, True))
