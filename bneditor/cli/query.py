"""`bneditor query`."""

from argparse import ArgumentParser, Namespace

from bneditor.cli import options
from bneditor.cli.output import print_json, print_lines, print_table, warn
from bnengine import METHODS, Result, Solver, read
from bnengine.inference.solver import DEFAULT_MEMORY
from bnengine.wording import counted, from_log, percent


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_evidence(parser)
    options.add_targets(parser)
    parser.add_argument("--method", default="auto", metavar="M", help=", ".join(METHODS))
    parser.add_argument("--samples", type=int, metavar="N", help="how many samples to draw")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the samplers' seed")
    options.add_repeated(
        parser, "--eliminate", metavar="VAR", help="the next node for elimination to sum out"
    )
    parser.add_argument(
        "--memory",
        type=float,
        default=DEFAULT_MEMORY / 1e9,
        metavar="GB",
        help="the budget for exact inference",
    )
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    loaded = read(arguments.file, encoding=arguments.encoding)
    network = loaded.project.network
    result = Solver(network, memory=arguments.memory * 1e9, quick=True).query(
        options.read_evidence(network, arguments),
        arguments.target or None,
        method=arguments.method,
        samples=arguments.samples,
        seed=arguments.seed,
        order=arguments.eliminate,
    )
    warnings = [*loaded.warnings, *result.warnings]
    if arguments.json:
        print_json(_as_json(result, warnings))
    else:
        _print_for_people(result)
        warn(warnings)


def _as_json(result: Result, warnings: list[str]) -> dict[str, object]:
    answer: dict[str, object] = {
        "method": result.method,
        "exact": result.exact,
        "log_evidence": result.log_evidence,
        "posteriors": dict(result),
        "warnings": warnings,
    }
    if not result.exact:
        answer["samples"], answer["effective_samples"] = result.samples, result.effective_samples
        answer["standard_errors"] = {
            name: dict(zip(result[name], errors.tolist(), strict=True))
            for name in result
            if (errors := result.error(name)) is not None
        }
    return answer


def _print_for_people(result: Result) -> None:
    rows = [["Node", "State", "Posterior", "" if result.exact else "Standard error"]]
    for name, posterior in result.items():
        errors = result.error(name)
        for index, (state, probability) in enumerate(posterior.items()):
            error = f"± {percent(errors[index])}" if errors is not None and errors[index] else ""
            rows.append(["" if index else name, state, percent(probability), error])
    print_table(rows, "<<>>")
    evidence = from_log(result.log_evidence)
    if result.exact:
        print_lines(["", f"Exact ({result.method}). P(evidence) = {evidence}"])
    else:
        effort = f"{counted(result.samples or 0, 'sample')}, worth {result.effective_samples:,.0f}"
        print_lines(["", f"Approximate ({result.method}; {effort}). P(evidence) ≈ {evidence}"])
