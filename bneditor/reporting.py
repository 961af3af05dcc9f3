"""Writes a report with its diagram. It needs no window, and runs on a process's main thread."""

import base64
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSize, Qt, QUrl
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextCursor, QTextDocument, QTextFormat

from bneditor import render
from bneditor.theme import font
from bnengine.analysis.report import Contents, Report
from bnengine.errors import FileError
from bnengine.formats.atomic import write_atomically
from bnengine.model import Project
from bnengine.tabulate import export

SUFFIXES = {".html": "Web page", ".pdf": "PDF document", ".xlsx": "Excel workbook"}
DOTS_PER_INCH = 96
ROOM_BELOW_HEADING, MOST_BREAKS = 110, 12  # each break lays out the rest again
LONGEST_SIDE = 6000  # pixels of the diagram in a PDF


def write_report(
    project: Project, title: str, contents: Contents, memory: float, path: Path
) -> tuple[str, ...]:
    """Returns the warnings that the report carries."""
    suffix = path.suffix.lower()
    if suffix not in (*SUFFIXES, ".htm", ".csv"):
        raise FileError(f"Cannot write {path.name}: a report's name ends in one of {', '.join(SUFFIXES)}.")
    report = Report(project, title, contents, memory)
    if suffix in (".xlsx", ".csv"):
        export(path, report.sheets())
    elif suffix == ".pdf":
        write_atomically(path, _pdf(report))
    else:
        picture = base64.b64encode(render.encoded(project, ".svg", report.result)).decode()
        write_atomically(path, report.html(f"data:image/svg+xml;base64,{picture}").encode(errors="replace"))
    return report.result.warnings


def _pdf(report: Report) -> bytes:
    image = render.image(report.project, report.result)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(DOTS_PER_INCH)
    writer.setTitle(report.title)
    writer.setCreator("bneditor")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)

    keep, page = Qt.AspectRatioMode.KeepAspectRatio, QSize(writer.width(), writer.height())
    shown = image.size().scaled(
        QSize(page.width() - 10, page.height() * 2 // 3).boundedTo(image.size() / 2), keep
    )
    if max(image.width(), image.height()) > LONGEST_SIDE:
        image = image.scaled(LONGEST_SIDE, LONGEST_SIDE, keep, Qt.TransformationMode.SmoothTransformation)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font(11, scalable=True))
    document.setPageSize(page)
    document.setLayoutEnabled(False)
    document.setHtml(report.html("diagram", (shown.width(), shown.height())))
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("diagram"), image)
    document.setLayoutEnabled(True)
    _keep_headings_with_their_tables(document)
    document.print_(writer)
    return bytes(buffer.data().data())


def _keep_headings_with_their_tables(document: QTextDocument) -> None:
    block, height, breaks = document.begin(), document.pageSize().height(), 0
    while block.isValid() and breaks < MOST_BREAKS:
        style = block.blockFormat()
        if style.headingLevel():
            top = document.documentLayout().blockBoundingRect(block).top()
            if height - top % height < ROOM_BELOW_HEADING:
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)
                breaks += 1
        block = block.next()
