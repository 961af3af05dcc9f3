"""`bneditor fit`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import numpy as np

from bneditor.cli import case_options, options
from bneditor.cli.output import print_json, print_lines, warn
from bneditor.cli.progress import progress_line
from bnengine import read
from bnengine.formats import losses
from bnengine.learning import fit


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser)
    case_options.add_cases(parser)
    case_options.add_out(parser, "the learned network; its extension chooses the format")
    case_options.add_fitting(parser)
    parser.add_argument("--fresh", action="store_true", help="forget the present numbers first")
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    loaded = read(arguments.file, encoding=arguments.encoding)
    project, out = loaded.project, arguments.out
    losses(project, out)  # refuses an unknown extension before the work, not after
    cases = case_options.all_cases(arguments, project.network)
    with progress_line("Learning") as progress:
        found = fit(
            project.network, cases, case_options.fit_options(arguments, arguments.fresh), progress=progress
        )
    lost = case_options.save_learned(replace(project, network=found.network), out)
    warnings = [*loaded.warnings, *cases.warnings, *found.warnings, *lost]
    if arguments.json:
        unseen = {name: np.flatnonzero(rows).tolist() for name, rows in found.unseen.items() if rows.any()}
        print_json(
            {
                "method": found.method,
                "cases": found.cases,
                "iterations": found.iterations,
                "converged": found.converged,
                "log_likelihood": found.log_likelihood,
                "objective": [step.objective for step in found.steps],
                "unseen_rows": unseen,
                "warnings": warnings,
            }
        )
    else:
        print_lines([found.summary, f"Wrote {out}."])
        warn(warnings)
