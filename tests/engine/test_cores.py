import numpy as np
import pytest

import bnengine as bn
from bnengine import cores
from bnengine.analysis.doubt import credible_intervals
from tests.benchmarks import sized_models


def test_work_side_by_side_keeps_its_order_its_errors_and_numpys_settings():
    assert list(cores.side_by_side(lambda at: at * at, range(50))) == [at * at for at in range(50)]
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        list(cores.side_by_side(np.log, [1.0, 2.0, 0.0, 3.0]))


def test_samples_and_draws_do_not_depend_on_the_number_of_cores(monkeypatch):
    def numbers(count):
        monkeypatch.setattr(cores, "CORES", count)
        sampled = bn.Solver(sized_models.quantities(1).network).query(method="importance", samples=80_000)
        drawn = credible_intervals(bn.Solver(sized_models.discrete(1).network), targets=["Output"])
        return sampled.quantity("Output").mean, drawn.states

    assert numbers(1) == numbers(4)
