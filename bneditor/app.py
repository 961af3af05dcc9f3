"""Starting the editor."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from bneditor.system import check_qt_can_start

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from bneditor.window import Window


def run(path: Path | None = None) -> int:
    """Open a window, and return when the last one closes."""
    import signal

    check_qt_can_start()
    from bneditor import faults, worker

    app = application()
    faults.install()
    worker.favour_gui_thread(app)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # like a kill: unsaved work is offered at the next start
    first_window(path)
    return app.exec()


def application() -> "QApplication":
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    import bnresources
    from bneditor import storage
    from bneditor.theme import themes

    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setApplicationName("bneditor")
    app.setDesktopFileName("bneditor")
    app.setWindowIcon(QIcon(str(bnresources.ICON)))
    themes.choose(str(storage.settings().value("theme", "system")))
    return app


def first_window(path: Path | None = None) -> "Window":
    """Shown at once; what can wait follows once it is on the screen."""
    from PySide6.QtCore import QTimer

    from bneditor.file_events import FileOpenEvents
    from bneditor.window import Window
    from bnengine.inference.runtime import warm_up

    window = Window()
    if path is None:
        window.show_welcome()
    window.show()
    if sys.platform == "darwin":  # elsewhere, filtering every event would only cost time
        FileOpenEvents()

    def settle() -> None:
        window.paint_icons()
        window.recovery.offer_orphans()
        if path is not None:
            window.files.open(path)
        warm_up()

    QTimer.singleShot(30, window, settle)
    return window
