"""The table that shows a chart: rows of text and bars, which a worker can make as plain values."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QRect, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from bneditor.widgets.basics import ENTER, add_item, popup_menu, set_role, tooltip
from bneditor.widgets.chart_layout import Brush, ChartLayout
from bneditor.widgets.drawings import Drawing, offer_picture
from bneditor.widgets.models import NOWHERE, Index, guarded
from bneditor.widgets.theme import LIGHT, themes
from bnengine.output.chart import Cell, Chart, Row

Role = Qt.ItemDataRole
Choice = tuple[str, Callable[[], object], bool | None]  # its text, what it does, and any tick
FITTED_AT_ONCE = 120  # rows; a longer chart gets the heights of the others as they scroll into view
MEASURED = 300  # rows; no others are read before they show, so `Chart.rows` may be a lazy sequence
MEASURED_CELLS = 3000  # so that a chart of many columns has fewer of its rows measured
PICTURE_WIDTH = 640
MOST_PICTURED = 200  # rows
MOST_COPIED = 200_000  # cells; of a larger chart, the current row alone is copied


class _Model(QAbstractTableModel):
    edited = Signal(object, str)
    chart = Chart()

    def cell(self, index: Index) -> Cell:
        return self.chart.rows[index.row()].cells[index.column()]

    def rowCount(self, parent: Index = NOWHERE) -> int:
        return len(self.chart.rows)

    def columnCount(self, parent: Index = NOWHERE) -> int:
        return len(self.chart.columns)

    @guarded
    def data(self, index: Index, role: int = 0) -> object:
        if role == Role.ToolTipRole:
            cell = self.cell(index)
            return tooltip(cell.tip or cell.text * self.chart.single_lines)
        return self.cell(index).spoken if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.edited.emit(self.chart.rows[index.row()].key, value)
        return True

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.isValid() and self.cell(index).editable else flags

    @guarded
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation != Qt.Orientation.Horizontal or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        column = self.chart.columns[section]
        return column.heading if role == Role.DisplayRole else tooltip(column.tip)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "ChartView") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._view.rows[index.row()]
        area = option.rect
        painter.save()
        painter.setClipRect(area)
        painter.setOpacity(1 if self._view.isEnabled() else 0.45)
        brush = Brush(painter, themes.current)
        if option.state & QStyle.StateFlag.State_Selected:
            brush.fill(area.x(), area.y(), area.width(), area.height(), "accent_soft")
        if row.ruled and index.row():
            brush.fill(area.x(), area.y(), area.width(), 1, "line")
        self._view.measures.paint_cell(brush, row.cells[index.column()], index.column(), area.x(), area.y())
        painter.restore()


class _Header(QHeaderView):
    """Its headings wrap."""

    def __init__(self, view: "ChartView") -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self._view = view
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        measures = self._view.measures
        return QSize(0, measures.height(measures.header, measures.telling) + 4)

    def paintSection(self, painter: QPainter, area: QRect, column: int) -> None:
        measures = self._view.measures
        brush = Brush(painter, themes.current)
        brush.fill(area.x(), area.y(), area.width(), area.height(), "raised")
        measures.paint_cell(brush, measures.header.cells[column], column, area.x(), area.y() + 2)


class ChartView(QTableView):
    """Its columns fit their contents and its text wraps. Its menu copies or saves it as a picture."""

    chosen = Signal(object)  # a row's key, on a click, Enter or Space
    edited = Signal(object, str)  # a row's key, and what was typed into its editable cell
    removed = Signal(object)  # a row's key, on Delete
    moved = Signal(int)  # the user went to this row
    opened = Signal(int, int)  # the row and column of a cell whose menu is wanted
    pointed = Signal(int)  # the row under the pointer, or -1

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.title = name  # over its picture
        self.caption = ""  # under the title
        self.measures = ChartLayout(Chart())
        self._most_height = 0
        self._fitted: list[int] | None = None  # the widths that the columns have
        self._following_user = True  # whether a change of the current row is the user's
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self._model = _Model(self)
        self._model.edited.connect(self.edited)
        self.setHorizontalHeader(_Header(self))
        self.horizontalHeader().hide()
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        # A bar that came and went would change the wrapping that decides whether it is needed.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        one_line = self.measures.height(Row([]))
        self.setMinimumHeight(2 * one_line)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(one_line)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.verticalScrollBar().rangeChanged.connect(self._hide_idle_scroll_bar)
        self._hide_idle_scroll_bar()
        self.clicked.connect(self._choose)
        self.setMouseTracking(True)
        self.entered.connect(lambda index: self.pointed.emit(index.row()))
        offer_picture(self, self.drawing, [("Copy as text", self.copy_text)])

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.chart.rows

    @property
    def current(self) -> Any:
        """The selected row's key."""
        return self.rows[self.currentIndex().row()].key if self.selectionModel().hasSelection() else None

    @property
    def row(self) -> int:
        """The current one, or -1."""
        return self.currentIndex().row()

    def show_chart(self, chart: Chart) -> None:
        """The selection follows its key. Without keys, it stays while the number of rows does."""
        current = self.current
        before = self._model.chart
        row = self.row if len(chart.rows) == len(before.rows) and current is None else -1
        place = self.verticalScrollBar().value()
        # A reset would also swallow a click whose press has just caused this call.
        reshaped = current is not None or (len(chart.rows), chart.columns) != (
            len(before.rows),
            before.columns,
        )
        if reshaped:
            self._model.beginResetModel()
            self._fitted = None
        measured = min(MEASURED, max(8, MEASURED_CELLS // (len(chart.columns) or 1)))
        self.measures = ChartLayout(chart, measured=measured)
        self._model.chart = chart
        if reshaped:
            self._model.endResetModel()
        self.horizontalHeader().setVisible(chart.headed and bool(chart.rows))
        self._fit()
        if current is not None and current in (keys := [row.key for row in chart.rows]):
            row = keys.index(current)
        if reshaped and row >= 0:
            self.go_to(row)
        self.verticalScrollBar().setValue(place)

    def go_to(self, row: int) -> None:
        """Without `moved`."""
        self._following_user = False
        self.setCurrentIndex(self._model.index(row, max(0, self.currentIndex().column())))
        self._following_user = True

    def step(self, rows: int) -> None:
        self.go_to(max(0, min(len(self.rows) - 1, self.row + rows)))
        self.moved.emit(self.row)

    def offer(self, row: int, column: int, choices: Iterable[Choice | None]) -> None:
        """A menu under the cell. None stands for a separator."""
        menu = popup_menu(self)
        set_role(menu, "long")
        for choice in choices:
            if choice:
                add_item(menu, *choice)
            else:
                menu.addSeparator()
        menu.popup(self.viewport().mapToGlobal(self.visualRect(self._model.index(row, column)).bottomLeft()))

    def hug(self, most_height: int) -> None:
        """Takes just the height that its rows need, up to a limit."""
        self._most_height = most_height
        self._fit()

    def drawing(self) -> Drawing | None:
        """The chart with its title and caption, in the light theme."""
        if not self.rows:
            return None
        chart = self._model.chart
        layout = ChartLayout(chart._replace(rows=list(islice(chart.rows, MOST_PICTURED))))
        layout.fit(max(PICTURE_WIDTH, self.viewport().width()))
        text = layout.text
        width = max(sum(layout.widths), PICTURE_WIDTH / 2)
        cut = (
            f" The first {MOST_PICTURED} of {len(chart.rows):,} rows."
            if len(chart.rows) > MOST_PICTURED
            else ""
        )
        lines = [(line, True) for line in text.wrap(self.title, width, True)]
        lines += [(line, False) for line in text.wrap(self.caption + cut, width) if line]
        rows = ([layout.header] if chart.headed else []) + list(layout.chart.rows)
        heights = [layout.height(row) for row in rows]
        margin = text.pixels
        top = 1.5 * margin + len(lines) * text.line

        def paint(painter: QPainter) -> None:
            brush = Brush(painter, LIGHT)
            for at, (line, bold) in enumerate(lines):
                baseline = margin + at * text.line + text.baseline
                brush.write(margin, baseline, line, text.fonts[bold], "ink" if bold else "muted")
            y = top
            for row, height in zip(rows, heights, strict=True):
                layout.paint_row(brush, row, margin, y, height)
                y += height

        return Drawing(self.title, QSizeF(width + 2 * margin, top + sum(heights) + margin), paint)

    def copy_text(self) -> None:
        """With tabs between the cells, for a spreadsheet."""
        from bnengine.output.sheets import guarded_text

        fits = len(self.rows) * self._model.columnCount() <= MOST_COPIED
        rows = [self.measures.header] if self._model.chart.headed else []
        rows += self.rows if fits else [self.rows[max(0, self.row)]]
        cells = ([guarded_text(" ".join(cell.spoken.split())) for cell in row.cells] for row in rows)
        QGuiApplication.clipboard().setText("".join("\t".join(line) + "\n" for line in cells))

    def sizeHint(self) -> QSize:
        return QSize(120, self.minimumHeight())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        choosing = event.key() in (*ENTER, Qt.Key.Key_Space)
        if choosing and self.state() != QTableView.State.EditingState and self.rows:
            if self.row < 0:
                self.step(0)
            cells = self.rows[self.row].cells
            columns = self.currentIndex().column(), *range(len(cells))
            self._choose(
                self._model.index(self.row, next((at for at in columns if cells[at].menu), columns[0]))
            )
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.current is not None:
            self.removed.emit(self.current)
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy_text()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Only in a chart short enough that every row may be read."""
        if len(self.rows) <= MEASURED:
            super().keyboardSearch(search)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if self._following_user and current.isValid() and current.row() != previous.row():
            self.moved.emit(current.row())

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would make the first row current, as though the user had chosen it."""
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1)

    def _fit(self) -> None:
        self.measures.fit(self.viewport().width())
        widths = list(map(int, self.measures.widths))
        if widths != self._fitted:  # a table of cases has thousands of columns
            for at, width in enumerate(widths):
                self.setColumnWidth(at, width)
            self._fitted = widths
        self._fit_rows()
        if self._most_height:
            header = self.horizontalHeader().sizeHint().height() * self._model.chart.headed
            bar = self.horizontalScrollBar().sizeHint().height() * (
                sum(self.measures.widths) > self.viewport().width()
            )
            self.setFixedHeight(min(self._most_height, header + self.verticalHeader().length() + bar + 2))
        self.updateGeometries()
        self.viewport().update()

    def _fit_rows(self) -> None:
        if self._model.chart.single_lines:
            return
        first = max(0, self.rowAt(0)) if len(self.rows) > FITTED_AT_ONCE else 0
        for at in range(first, min(len(self.rows), first + FITTED_AT_ONCE)):
            self.setRowHeight(at, self.measures.height(self.rows[at]))

    def _hide_idle_scroll_bar(self) -> None:
        bar = self.verticalScrollBar()
        bar.setVisible(bar.maximum() > 0)

    def _choose(self, index: QModelIndex) -> None:
        if self._model.cell(index).editable:
            self.edit(index)
        elif self._model.cell(index).menu:
            self.opened.emit(index.row(), index.column())
        elif (key := self.rows[index.row()].key) is not None:
            self.chosen.emit(key)
