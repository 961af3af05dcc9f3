"""Samplers that draw causes before effects: direct, rejection, likelihood weighting and importance."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from bnengine.cancel import Cancel
from bnengine.errors import ImpossibleEvidenceError
from bnengine.inference.factors import Factors
from bnengine.inference.kernels.sampling import REJECT, WEIGH
from bnengine.inference.polytree import Messages
from bnengine.inference.potential import Potential
from bnengine.inference.samplers.estimate import Estimate, Tally
from bnengine.inference.samplers.program import Program, Term, as_terms
from bnengine.model.network import reachable

LOOPY_ROUNDS = 12
LOOPY_TOLERANCE = 1e-3


def forward_program(factors: Factors, method: str, cancel: Cancel) -> tuple[Program, float]:
    """The program, and the log of the constant taken out of the likelihoods to bring them down to one."""
    guides = _guides(factors, cancel) if method == "importance" else {}
    terms: list[list[Term]] = []
    log_scale = 0.0
    for variable, (scope, table) in enumerate(zip(factors.scopes, factors.tables, strict=True)):
        truth = table
        if (weights := factors.likelihoods.get(variable)) is not None:
            if not weights.any():
                raise ImpossibleEvidenceError
            truth, log_scale = table * (weights / weights.max()), log_scale + math.log(weights.max())
        if factors.sizes[variable] == 1:
            proposal = []
        elif variable in guides:
            proposal = as_terms(variable, guides[variable])
        else:
            proposal = [(scope[:-1], table if method == "rejection" else truth)]
        terms.append([(scope[:-1], truth), *proposal])
    return Program(factors.sizes, terms, REJECT if method == "rejection" else WEIGH, cancel), log_scale


def estimates(
    factors: Factors, method: str, stops: Iterable[int], random: np.random.Generator, cancel: Cancel
) -> Iterator[Estimate]:
    """An estimate at each of the ascending sample counts `stops`."""
    program, log_scale = forward_program(factors, method, cancel)
    counts = Tally(factors.sizes)
    for stop in stops:
        while counts.samples < stop:
            counts.add(*program.draw(min(program.batch, stop - counts.samples), random))
        yield counts.independent_estimate(log_scale)


def _guides(factors: Factors, cancel: Cancel) -> dict[int, list[Potential]]:
    """For each variable, what its families expect of it given the members already drawn.

    The members still to be drawn are summed out under loopy belief propagation. This extends EPIS-BN
    (Yuan and Druzdzel 2003), which ignores a child's other parents even when they are already drawn.
    """
    messages = Messages(factors, cancel=cancel)
    for _ in range(LOOPY_ROUNDS):
        if messages.there_and_back(list(range(len(factors)))) < LOOPY_TOLERANCE:
            break
    weighed = [v for v, size in enumerate(factors.sizes) if size == 1 or v in factors.likelihoods]
    guides: dict[int, list[Potential]] = {}
    for family in sorted(reachable(weighed, factors.scopes.__getitem__)):
        cancel.check()
        potential = Potential.of(factors, family)
        for member in reversed(potential.variables):
            guides.setdefault(member, []).append(potential)
            heard = Potential((member,), messages.heard_by(family, member))
            potential = Potential.product([potential, heard]).summed_over([member])
    return guides
