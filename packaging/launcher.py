"""Where the frozen program starts."""

import os
import sys
from pathlib import Path

from platformdirs import user_cache_path


def choose_kernel_cache() -> None:
    """One for each user and executable: numba discards what another executable has cached."""
    folder = user_cache_path("bneditor", appauthor=False) / "kernels" / Path(sys.executable).stem
    os.environ.setdefault("NUMBA_CACHE_DIR", str(folder))


if __name__ == "__main__":
    for stream in ("stdout", "stderr"):  # a Windows program without a console has neither
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    choose_kernel_cache()
    from bneditor.cli import main

    main()
