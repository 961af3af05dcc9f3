"""Stopping a long job from another thread."""

import numpy as np

from bnengine.errors import CancelledError


class Cancel:
    """Set from any thread. `flag` is an array so that kernels can watch it without the GIL."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.int64)

    def set(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.flag[0]:
            raise CancelledError


NEVER = Cancel()
