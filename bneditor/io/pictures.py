"""Exporting and copying what a window's canvas shows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QGuiApplication, QImage, QImageReader

from bneditor.canvas.canvas import Canvas
from bneditor.io import render
from bneditor.io.files import Files
from bneditor.runtime.worker import in_process, while_painting
from bneditor.widgets import dialogs
from bnengine.errors import BnError
from bnengine.formats.atomic import write_atomically

DRAWN_AT_ONCE = 12  # nodes; a larger picture would hold up the window, so another process draws it


def _draw(canvas: Canvas, suffix: str, done: Callable[[bytes], object], tables: bool = False) -> None:
    workspace = canvas.workspace
    project = workspace.project
    scene = canvas.network_scene
    outcome = workspace.beliefs.outcome
    if tables:
        draw = partial(render.with_tables, project, suffix, scene.hidden)
    elif outcome.result is not None and workspace.beliefs.current:
        overlay = workspace.overlays.merged()
        draw = partial(render.encoded, project, suffix, outcome.result, overlay, scene.hidden, scene.level)
    else:
        workspace.refuse(
            f"There are no posteriors to draw. {outcome.error or 'They are still being computed.'}"
        )
        return
    if len(project.network) <= DRAWN_AT_ONCE:
        done(draw())
    else:
        workspace.runner(writes=True).submit(
            lambda job: in_process(job.cancel, draw), done, label="Drawing the picture"
        )


def choose_and_export(canvas: Canvas, files: Files, tables: bool = False) -> None:
    filters = [f"{name} (*{suffix})" for suffix, name in render.SUFFIXES.items()]
    if path := dialogs.choose_file(canvas, "Export picture", files.suggestion(""), filters, saving=True):
        export(canvas, path, tables)


def export(canvas: Canvas, path: Path, tables: bool = False) -> None:
    def write(data: bytes) -> None:
        try:
            write_atomically(path, data)
        except BnError as error:
            canvas.workspace.refuse(error)
        else:
            canvas.workspace.notify(f"Exported {path.name}.")

    try:
        _draw(canvas, render.suffix_of(path), write, tables)
    except BnError as error:
        canvas.workspace.refuse(error)


def _decoded(png: bytes) -> QImage:
    """A reader lets go of the GIL, which `QImage.fromData` does not."""
    QImageReader.setAllocationLimit(512)  # MB: room for the largest picture that is drawn
    buffer = QBuffer()
    buffer.setData(png)
    return QImageReader(buffer).read()


def copy(canvas: Canvas) -> None:
    def offer(png: bytes) -> None:
        data = QMimeData()
        data.setImageData(while_painting(partial(_decoded, png)))
        QGuiApplication.clipboard().setMimeData(data)
        canvas.workspace.notify("Copied the network as a picture.")

    _draw(canvas, ".png", offer)
