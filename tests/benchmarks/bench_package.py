"""The frozen bundle beside the same wheel under Python. Run `make package-check` first.

xvfb-run -a python -m tests.benchmarks.bench_package
"""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import bnresources
from tests.benchmarks.harness import heading, milliseconds, row

BUILT = Path(__file__).parents[2] / "build" / "package"
PROGRAMS = [BUILT / "frozen/bneditor/bneditor", BUILT / "venv/bin/bneditor"]
JOBS = {
    "Start, until the window is painted": ([], "qt.widgets.painting"),
    "A query on Asia": (["query", bnresources.example("asia").path], "%"),
}


def until_it_prints(command, wanted):
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | {"BNEDITOR_HOME": home, "QT_LOGGING_RULES": "qt.widgets.painting=true"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as child:
            next(line for line in child.stdout if wanted in line)
            elapsed = time.perf_counter() - start
            child.kill()
    return elapsed


def main():
    heading("The bundle (ms)", "", "Frozen", "Under Python")
    for title, (arguments, wanted) in JOBS.items():
        rounds = [[until_it_prints([each, *arguments], wanted) for each in PROGRAMS] for _ in range(15)]
        row(title, *(milliseconds(statistics.median(times)) for times in zip(*rounds, strict=True)))


if __name__ == "__main__":
    if PROGRAMS[0].exists():
        main()
    else:
        print("\nThere is no bundle to time; `make package-check` builds one.")
