import os
import subprocess
import sys
from pathlib import Path

PLAIN = """
import sys
import numpy as np
import bnengine as bn
from bnengine.model.evidence import by_name
from tests import oracle

for seed in range(25):
    network = oracle.random_network(seed)
    evidence = oracle.random_evidence(network, seed)
    total, expected = oracle.posteriors(network, evidence)
    if total:
        result = bn.Solver(network, quick=True).query(by_name(network, evidence))
        assert all(np.allclose(result.vector(name), expected[name], atol=1e-12) for name in expected)
print("numba" in sys.modules)
"""


def test_small_networks_are_solved_rightly_without_the_compiler(tmp_path):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", PLAIN],
        cwd=Path(__file__).parents[3],
        env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("False\n", "")


NOWHERE_TO_WRITE = """
import os
from numba.core import caching
from bnengine.inference import runtime

def refuse(self):
    raise PermissionError

caching.InTreeCacheLocator.ensure_cache_path = caching.UserWideCacheLocator.ensure_cache_path = refuse
runtime.load_all(["analysis.kernels"])
print(os.environ["NUMBA_CACHE_DIR"], len(os.listdir(os.environ["NUMBA_CACHE_DIR"])))
"""


def test_kernels_compile_where_no_cache_folder_can_be_written():
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-c", NOWHERE_TO_WRITE], env=environment, capture_output=True, text=True
    )
    folder, entries = done.stdout.rsplit(maxsplit=1)
    assert (done.stderr, entries, Path(folder).exists()) == ("", "1", False)
