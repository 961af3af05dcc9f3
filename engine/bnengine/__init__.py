"""Bayesian networks without a window.

project = bnengine.load("alarm.bif")
result = bnengine.Solver(project.network).query({"HRBP": "HIGH"})
result["LVFAILURE"]["TRUE"]
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bnengine.errors import BnError, FileError, ImpossibleEvidenceError, MethodError, ModelError
from bnengine.model import (
    Deterministic,
    Do,
    Gate,
    Likelihood,
    Network,
    Node,
    Project,
    RuledOut,
    Table,
    make_states,
)
from bnengine.version import __version__

if TYPE_CHECKING:
    from bnengine.formats import load, read, save
    from bnengine.inference.result import Result
    from bnengine.inference.solver import METHODS, Solver
else:

    def __getattr__(name: str) -> object:
        """The window opens before it needs a reader or a solver."""
        if name not in __all__:
            raise AttributeError(f"module 'bnengine' has no attribute {name!r}")
        home = "formats" if name in ("load", "read", "save") else "inference.solver"
        return globals().setdefault(name, getattr(import_module(f"bnengine.{home}"), name))


__all__ = [
    "METHODS",
    "BnError",
    "Deterministic",
    "Do",
    "FileError",
    "Gate",
    "ImpossibleEvidenceError",
    "Likelihood",
    "MethodError",
    "ModelError",
    "Network",
    "Node",
    "Project",
    "Result",
    "RuledOut",
    "Solver",
    "Table",
    "__version__",
    "load",
    "make_states",
    "read",
    "save",
]
