"""What goes into the bundle. The product's own files are found by rule, so new ones need no mention here."""

import hashlib
import py_compile
import re
import sys
from importlib.metadata import files
from importlib.util import cache_from_source
from pathlib import Path

from common import WORK
from licences import SYSTEM_LIBRARIES, collect_licences

UNUSED_MODULES = [
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtPrintSupport", "PySide6.QtUiTools"),
    *("_curses", "_hashlib", "_sqlite3", "_ssl", "_uuid", "readline", "tkinter"),
    *("distutils", "pkg_resources", "pydoc_data", "setuptools"),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool"),
]
_UNUSED_FILES = re.compile(
    r"/translations/|^pygraphviz/bin/|opengl32sw|^pyqtgraph/(colors/maps|icons/peegee)/"
)


def _installed() -> dict[Path, Path]:
    """The wheel's files: from each one's place in the package to its place on disk."""
    listed = [each for each in files("bneditor") or () if each.parts[0].isidentifier()]
    return {Path(each): Path(each.locate()) for each in listed if each.suffix != ".pyc"}


def _module_name(path: Path) -> str:
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


def own_modules() -> list[str]:
    return [_module_name(path) for path in _installed() if path.suffix == ".py"]


def _kernel_sources() -> dict[Path, Path]:
    return {
        path: source
        for path, source in _installed().items()
        if path.suffix == ".py" and re.search(rb"(?m)^\s*@(kernel|helper)\b", source.read_bytes())
    }


def kernel_modules() -> list[str]:
    return list(map(_module_name, _kernel_sources()))


def digest() -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, _installed().values()))).hexdigest()


def own_data() -> list[tuple[str, str]]:
    """Pairs of a file and its folder in the bundle."""
    found = [(str(source), str(path.parent)) for path, source in _installed().items() if path.suffix != ".py"]
    for path, source in _kernel_sources().items():  # an installed program cannot write its own bytecode
        target = Path(cache_from_source(path))
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(str(source), str(WORK / "bytecode" / target), str(path), True, 0, unchecked)
        found.append((str(WORK / "bytecode" / target), str(target.parent)))
    return [*found, (str(collect_licences()), "licences")]


def keeps_start_up_hook(name: str) -> bool:
    """Each imports its library at every start. On Linux, Qt finds its own plugins; and the launcher runs
    the hook for multiprocessing itself, in child processes only."""
    needless = {"inspect", "multiprocessing", "pkgutil", "pygraphviz", "pyqtgraph_multiprocess"}
    return name.removeprefix("pyi_rth_") not in needless | ({"pyside6"} if sys.platform == "linux" else set())


def keeps_file(target: str, source: str, kind: str) -> bool:
    if _UNUSED_FILES.search(target.replace("\\", "/")):
        return False
    if sys.platform != "linux" or "/" in target:
        return True
    if kind == "SYMLINK":  # the programs that we start, such as a browser, would load our Qt through these
        return False
    return kind != "BINARY" or target.startswith("libpython") or bool(SYSTEM_LIBRARIES.match(target))
