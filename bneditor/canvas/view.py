"""The camera: panning, zooming and the dotted paper."""

import math

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QInputDevice,
    QNativeGestureEvent,
    QPainter,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsView

from bneditor.canvas.card import BARS_FROM, NAMES_FROM
from bneditor.canvas.scene import NetworkScene
from bneditor.theme import colour

LEAST_ZOOM, MOST_ZOOM = 0.01, 4.0
DOT_SPACING, DOTS_PER_TILE = 24, 8


class View(QGraphicsView):
    moved = Signal()

    def __init__(self, scene: NetworkScene) -> None:
        super().__init__(scene)
        self.network_scene = scene
        self.setInteractive(False)  # Qt would search every item on each mouse move
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.SmartViewportUpdate)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._paper: tuple[object, QPixmap] = None, QPixmap()
        self._fitted: QRectF | None = None  # stays fitted through resizes, until the user moves

    @property
    def zoom(self) -> float:
        return self.network_scene.look.zoom

    def to_scene(self, point: QPointF) -> QPointF:
        return self.viewportTransform().inverted()[0].map(point)

    def visible_area(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def pan(self, by: QPoint) -> None:
        """Move the drawing by so many pixels."""
        self._fitted = None
        for bar, step in ((self.horizontalScrollBar(), by.x()), (self.verticalScrollBar(), by.y())):
            bar.setValue(bar.value() - step)
        self.moved.emit()

    def look_at(self, centre: QPointF, zoom: float | None = None) -> None:
        self._fitted = None
        self._set_zoom(zoom or self.zoom)
        self.centerOn(centre)
        self.moved.emit()

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        """The point `around`, in the viewport, stays where it is."""
        around = QRectF(self.viewport().rect()).center() if around is None else around
        anchor = self.to_scene(around)
        self._set_zoom(self.zoom * factor)
        self.pan((around - self.viewportTransform().map(anchor)).toPoint())

    def fit(self, area: QRectF | None = None) -> None:
        area = self.network_scene.content() if area is None else area
        room = self.viewport().size()
        zoom = min(
            1.0, (room.width() - 56) / (area.width() or 1), (room.height() - 72) / (area.height() or 1)
        )
        self.look_at(area.center(), zoom)
        self._fitted = area

    def bring_into_view(self, area: QRectF) -> None:
        """Near enough to read, if it fits at that zoom."""
        if self.zoom < BARS_FROM or not self.visible_area().contains(area):
            zoom = self.zoom if self.zoom >= BARS_FROM else 1.0
            self.fit(area)
            self.look_at(area.center(), zoom if self.zoom >= min(zoom, 1) else self.zoom)

    def _set_zoom(self, zoom: float) -> None:
        zoom = min(MOST_ZOOM, max(LEAST_ZOOM, zoom))
        self.network_scene.show_zoom(zoom)
        self.setRenderHint(QPainter.RenderHint.Antialiasing, zoom >= NAMES_FROM)
        self.setTransform(QTransform.fromScale(zoom, zoom))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, as a wheel does with Shift."""
        keys, turn = event.modifiers(), event.angleDelta()
        fingers = (
            event.deviceType() == QInputDevice.DeviceType.TouchPad
            or event.phase() != Qt.ScrollPhase.NoScrollPhase
        )
        pans = fingers or turn.x() or keys & Qt.KeyboardModifier.ShiftModifier
        if pans and not keys & Qt.KeyboardModifier.ControlModifier:
            self.pan(turn / 2 if event.pixelDelta().isNull() else event.pixelDelta())
        else:
            self.zoom_by(1.0015 ** turn.y(), event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_by(1 + event.value(), event.position())
            elif event.gestureType() == Qt.NativeGestureType.SmartZoomNativeGesture:
                self.fit()
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitted is not None:
            self.fit(self._fitted)
        self.moved.emit()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        theme = self.network_scene.look.theme
        if self.zoom < BARS_FROM:
            painter.fillRect(QRectF(rect).adjusted(-200, -200, 200, 200), colour(theme.canvas))
            return
        step, ratio = round(DOT_SPACING * self.zoom / 2) * 2, self.devicePixelRatioF()
        side = step * DOTS_PER_TILE
        if self._paper[0] != (step, ratio, theme):
            tile = QPixmap(math.ceil(side * ratio), math.ceil(side * ratio))
            tile.setDevicePixelRatio(ratio)
            tile.fill(colour(theme.canvas))
            with QPainter(tile) as dots:
                for at in range(DOTS_PER_TILE**2):
                    dots.fillRect(
                        at % DOTS_PER_TILE * step, at // DOTS_PER_TILE * step, 1, 1, colour(theme.border)
                    )
            self._paper = (step, ratio, theme), tile
        area = painter.transform().mapRect(QRectF(rect)).toAlignedRect()
        origin = self.viewportTransform().map(QPointF()).toPoint()
        painter.save()
        painter.resetTransform()
        painter.drawTiledPixmap(
            area, self._paper[1], QPoint((area.x() - origin.x()) % side, (area.y() - origin.y()) % side)
        )
        painter.restore()
