"""Where the frozen program starts."""

import atexit
import os
import sys
from pathlib import Path


def choose_kernel_cache() -> None:
    """One for each user and executable: numba discards what another executable has cached.
    Child processes inherit the choice."""
    if os.environ.get("NUMBA_CACHE_DIR"):
        return
    from platformdirs import user_cache_path

    folder = user_cache_path("bneditor", appauthor=False) / "kernels" / Path(sys.executable).stem
    try:
        folder.mkdir(parents=True, exist_ok=True)
        writable = os.access(folder, os.W_OK)
    except OSError:
        writable = False
    if not writable:
        import shutil
        import tempfile

        folder = Path(tempfile.mkdtemp(prefix="bneditor-"))  # private, since a cache holds code
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)


if __name__ == "__main__":
    for stream in ("stdout", "stderr"):  # a Windows program without a console has neither
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    choose_kernel_cache()
    from bneditor.cli import main

    main()
