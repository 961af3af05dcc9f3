"""What the item models share."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex

Index = QModelIndex | QPersistentModelIndex
NOWHERE = QModelIndex()
Arguments = ParamSpec("Arguments")
T = TypeVar("T")


def guarded(read: Callable[Arguments, T]) -> Callable[Arguments, T | None]:
    """For `data` and `headerData`. On Python 3.11, PySide 6.12 crashes if an IndexError escapes from one."""

    @functools.wraps(read)
    def safely(*arguments: Arguments.args, **named: Arguments.kwargs) -> T | None:
        try:
            return read(*arguments, **named)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return safely
