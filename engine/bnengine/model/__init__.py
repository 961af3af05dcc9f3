"""Immutable values: nodes, distributions, networks, evidence and projects."""

from bnengine.model.distributions import Cause, Deterministic, Distribution, Gate, Table
from bnengine.model.evidence import Do, Evidence, Finding, Kind, Likelihood, RuledOut
from bnengine.model.network import Network
from bnengine.model.node import Node, State, make_states
from bnengine.model.project import Group, Layout, Note, Point, Project, Scenario

__all__ = [
    "Cause",
    "Deterministic",
    "Distribution",
    "Do",
    "Evidence",
    "Finding",
    "Gate",
    "Group",
    "Kind",
    "Layout",
    "Likelihood",
    "Network",
    "Node",
    "Note",
    "Point",
    "Project",
    "RuledOut",
    "Scenario",
    "State",
    "Table",
    "make_states",
]
