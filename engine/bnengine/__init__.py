"""Bayesian networks without a window.

project = bnengine.load("alarm.bif")
result = bnengine.Solver(project.network).query({"HRBP": "HIGH"})
result["LVFAILURE"]["TRUE"]
"""

from bnengine.errors import BnError, FileError, ImpossibleEvidenceError, MethodError, ModelError
from bnengine.formats import load, read, save
from bnengine.inference.result import Result
from bnengine.inference.solver import METHODS, Solver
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
