"""From a project to a path."""

import os
from pathlib import Path

from bnengine.errors import FileError
from bnengine.formats.atomic import write_atomically
from bnengine.formats.limits import MAX_BYTES, TOO_LARGE, ContentError
from bnengine.formats.registry import by_extension
from bnengine.model import Project


def save(project: Project, path: str | os.PathLike[str]) -> None:
    """In the format that the extension names. A failure raises `FileError` and leaves the old file whole."""
    try:
        data = by_extension(path).module.encode(project)
        if len(data) > MAX_BYTES:
            raise ContentError(TOO_LARGE)
    except ContentError as error:
        raise FileError(f"Cannot write {Path(path).name}: {error.cause}") from None
    write_atomically(path, data)


def losses(project: Project, path: str | os.PathLike[str]) -> list[str]:
    """What `save` to this path would leave out or change, a sentence each."""
    by_extension(path)
    return []
