"""The whole drawing in a corner, while some of it is out of view. A click or a drag goes there."""

from collections.abc import Collection
from itertools import chain

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from bneditor.canvas.canvas import Canvas
from bneditor.runtime import storage
from bneditor.widgets.theme import colour, themes
from bnengine.graph.boxes import Box

WIDTH, HEIGHT = 176, 116
PAD = 8
MARGIN = 12
REDRAW_AFTER_MS = 250


class Minimap(QWidget):
    """Every card as a dot, and the part in view as a box."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.wanted = bool(storage.settings().value("minimap", True, bool))
        self._content = QRectF()
        self._picture = QPixmap()
        self._to_map = QTransform()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or the canvas would be painted for it too
        self.setAccessibleName("Minimap")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.resize(WIDTH, HEIGHT)
        self.hide()
        self._due = QTimer(self, singleShot=True, interval=REDRAW_AFTER_MS)
        self._due.timeout.connect(self.redraw)
        for signal in (canvas.workspace.document.changed, canvas.hidden_changed, themes.changed):
            signal.connect(self._due.start)
        canvas.workspace.document.replaced.connect(self._forget)
        canvas.moved.connect(self._follow)

    def toggle(self) -> None:
        self.wanted = not self.wanted
        storage.settings().setValue("minimap", self.wanted)
        self._follow()

    def _forget(self) -> None:
        self._content = QRectF()
        self.hide()

    def redraw(self) -> None:
        scene = self._canvas.network_scene
        area = self._content = scene.bounds(scene.boxes.boxes)
        scale = min((WIDTH - 2 * PAD) / (area.width() or 1), (HEIGHT - 2 * PAD) / (area.height() or 1))
        shift = QPointF(WIDTH / 2, HEIGHT / 2) - area.center() * scale
        self._to_map = QTransform(scale, 0, 0, scale, shift.x(), shift.y())
        self._picture = QPixmap()
        self._follow()

    def _follow(self) -> None:
        canvas = self._canvas
        area = self._content
        needed = self.wanted and not area.isNull() and not canvas.visible_area().contains(area)
        self.move(canvas.width() - WIDTH - MARGIN, canvas.height() - canvas.covered - HEIGHT - MARGIN)
        self.setVisible(needed and canvas.width() > 2 * WIDTH and canvas.height() > 2 * HEIGHT)
        self.update()

    def _drawn(self) -> QPixmap:
        if self._picture.isNull():
            theme = themes.current
            scene = self._canvas.network_scene
            ratio = self.devicePixelRatioF()
            self._picture = QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(colour(theme.surface))
            boxes = scene.boxes.boxes
            with QPainter(self._picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(colour(theme.border))
                painter.drawRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
                painter.drawImage(self.rect(), self._cards(boxes.values(), theme.arrow))
                painter.setTransform(self._to_map)
                painter.setPen(QPen(colour(theme.evidence), 0))
                painter.setBrush(colour(theme.evidence))
                painter.drawRects([scene.cards[key].rect for key in scene.project.evidence if key in boxes])
        return self._picture

    def _cards(self, boxes: Collection[Box], ink: str) -> QImage:
        """The pixels that any card covers. A call to the painter for each of thousands would be felt."""
        to_map = self._to_map
        size = self._picture.size()
        corners = np.fromiter(chain.from_iterable(boxes), float).reshape(-1, 2, 2)
        pixels = (corners * to_map.m11() + (to_map.dx(), to_map.dy())) * self.devicePixelRatioF()
        (left, top), (right, bottom) = pixels.round().astype(int).transpose(1, 2, 0)
        changes = np.zeros((size.height() + 1, size.width() + 1), int)
        for row, down in ((top, 1), (np.maximum(bottom, top + 1), -1)):
            for column, across in ((left, 1), (np.maximum(right, left + 1), -1)):
                np.add.at(changes, (row.clip(0, size.height()), column.clip(0, size.width())), down * across)
        covered = changes.cumsum(0).cumsum(1)[:-1, :-1] > 0
        dots = (covered * np.uint32(colour(ink).rgba())).tobytes()
        return QImage(dots, size.width(), size.height(), QImage.Format.Format_ARGB32).copy()

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._drawn()
        accent = themes.current.accent
        seen = self._to_map.mapRect(self._canvas.visible_area()).toRect() & self.rect().adjusted(0, 0, -1, -1)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, picture)
            painter.setPen(colour(accent))
            painter.setBrush(colour(accent, 0.12))
            painter.drawRect(seen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._canvas.look_at(self._to_map.inverted()[0].map(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()
