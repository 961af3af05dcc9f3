"""Questions to ask of a finished model. None of them changes it."""

from bnengine.analysis.checks import Verdict, run_checks
from bnengine.analysis.explanation import Explanation, most_probable
from bnengine.analysis.influence import strengths
from bnengine.analysis.parameters import Parameter
from bnengine.analysis.ranking import Candidate, rank_observations
from bnengine.analysis.scenarios import compare_scenarios
from bnengine.analysis.sensitivity import Bar, Change, Sensitivity

__all__ = [
    "Bar",
    "Candidate",
    "Change",
    "Explanation",
    "Parameter",
    "Sensitivity",
    "Verdict",
    "compare_scenarios",
    "most_probable",
    "rank_observations",
    "run_checks",
    "strengths",
]
