"""Inference by enumeration: write down every term of the joint distribution, then add."""

import math

from bnengine.cancel import Cancel
from bnengine.errors import MethodError
from bnengine.inference.factors import SMALL_GATE, Factors
from bnengine.inference.potential import Potential, normalised
from bnengine.inference.result import Result
from bnengine.model import Evidence, Network
from bnengine.wording import big_number

MOST_TERMS = 2**22


def terms(factors: Factors) -> Potential:
    """P(assignment, evidence) for every assignment of the variables."""
    if (count := math.prod(factors.sizes)) > MOST_TERMS:
        raise MethodError(
            f"Enumeration would add {big_number(count)} terms, and its limit is {MOST_TERMS:,}. "
            "Ask for fewer nodes, or use the junction tree."
        )
    return Potential.product([Potential.of(factors, variable) for variable in range(len(factors))])


def solve(network: Network, evidence: Evidence, targets: list[int], cancel: Cancel) -> Result:
    factors = Factors.given(network, evidence, targets, SMALL_GATE)
    joint = terms(factors)
    _, log_evidence = normalised(joint.logs)
    vectors = {}
    for target in targets:
        cancel.check()
        vectors[target] = factors.posterior(target, normalised(joint.marginal(factors.variable[target]))[0])
    return Result.from_vectors(network, vectors, log_evidence, "enumeration")
