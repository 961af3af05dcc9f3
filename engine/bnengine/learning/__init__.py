"""Cases and learning.

cases = read_cases(network, "patients.csv")
fitted = fit(network, cases).network
validate(network, cases, "Cancer", folds=5).scores.log_loss
"""

from bnengine.learning.case_file import CaseFile
from bnengine.learning.case_table import CaseTable, CellError
from bnengine.learning.cases import Cases
from bnengine.learning.constraints import Constraints
from bnengine.learning.fitting import Fit, FitOptions, fit
from bnengine.learning.kernels.rows import MISSING
from bnengine.learning.matching import Matching, encode, match, read_cases
from bnengine.learning.metrics import Scores
from bnengine.learning.prediction import Prediction, predict, predict_file
from bnengine.learning.sampling import sample, sample_file
from bnengine.learning.structure import NOT_CAUSAL, Learned, SearchOptions, learn
from bnengine.learning.validation import Validation, validate
from bnengine.learning.variables import Survey, Variable

__all__ = [
    "MISSING",
    "NOT_CAUSAL",
    "CaseFile",
    "CaseTable",
    "Cases",
    "CellError",
    "Constraints",
    "Fit",
    "FitOptions",
    "Learned",
    "Matching",
    "Prediction",
    "Scores",
    "SearchOptions",
    "Survey",
    "Validation",
    "Variable",
    "encode",
    "fit",
    "learn",
    "match",
    "predict",
    "predict_file",
    "read_cases",
    "sample",
    "sample_file",
    "validate",
]
