"""The icon, in the forms that each system wants."""

from pathlib import Path

from common import WORK
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from bnresources import ICON


def icon_file(suffix: str, size: int = 256) -> Path:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    path = WORK / "icons" / f"bneditor-{size}{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    if not image.save(str(path)):
        raise OSError(f"Qt cannot write {path}.")
    return path
