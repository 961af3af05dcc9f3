"""Sensitivity of a posterior to each parameter."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from bnengine.declaration import (
    Analysis,
    Answer,
    Count,
    Flag,
    Option,
    Options,
    Probability,
    QueryContext,
    ReportEntry,
)
from bnengine.declaration.statistics import StatisticOption
from bnengine.errors import ModelError
from bnengine.model.unrolling import origin
from bnengine.numeric.ranges import parse_number
from bnengine.output.chart import Cell, Chart, Column, Row, tornado_bars
from bnengine.output.tabulate import NUMBER, PARAMETER, PERCENT, TEXT, Amount, Sheet, Value, parameter
from bnengine.wording import listed

if TYPE_CHECKING:
    from bnengine.analysis import Bar, Change, Sensitivity

LEGEND = "Blue: with the parameter raised; orange: lowered."


def run(context: QueryContext, options: Options) -> Answer:
    from bnengine.analysis.sensitivity import DEFAULT_SPREAD, Sensitivity
    from bnengine.analysis.sensitivity_in_time import SensitivityInTime

    dynamic = context.network.unrolled_from
    network = context.solver.drawn
    target, state = options.target
    study = partial(SensitivityInTime, dynamic) if dynamic else Sensitivity
    analysis = study(
        context.solver, target, state, context.evidence, zeros=options.zeros, cancel=context.cancel
    )
    found: Sequence[Bar | Change]
    if options.want is None:
        found = bars = analysis.tornado(
            options.top, DEFAULT_SPREAD if options.spread is None else options.spread
        )
        sheet = _tornado(analysis, bars)
    else:
        wanted = _wanted(analysis, options.want)
        found = changes = analysis.changes(wanted, options.top)
        sheet = _changes(analysis, wanted, changes)
    entries = []
    for each in found:
        node = network.nodes[origin(network, each.parameter.node)[0]]
        entries.append(each._asdict() | {"parameter": analysis.describe(each.parameter), "node": node.name})
    data: dict[str, object] = {
        "posterior": analysis.posterior,
        "bars" if options.want is None else "changes": entries,
    }
    data["exact"] = not analysis.followed.binned
    return Answer(data, [sheet], context.solver.warnings(context.evidence, [target]), value=found)


def _wanted(analysis: "Sensitivity", typed: object) -> float:
    from bnengine.editing.typed import parse_probability

    if analysis.followed.is_probability:
        return parse_probability(str(typed))
    if (number := parse_number(str(typed), analysis.target.unit)) is None:
        raise ModelError(f"{typed!r} is not a number.")
    return number


def _caveats(analysis: "Sensitivity") -> str:
    parts = ["Approximate: the quantities were put into bins."] if analysis.followed.binned else []
    if analysis.first_order:
        parts.append("The ends are estimated to first order.")
    if analysis.unvaried:
        names = listed([node.label for node in analysis.unvaried], 4)
        parts.append(f"Only tables and gates are varied, so not {names}.")
    return "".join(f" {part}" for part in parts)


def _tornado(analysis: "Sensitivity", bars: "Sequence[Bar]") -> Sheet:
    columns = [
        ("Parameter", TEXT),
        ("Value", PARAMETER),
        ("Derivative", NUMBER),
        ("Low", PARAMETER),
        ("High", PARAMETER),
    ]
    what = "Posterior" if analysis.followed.is_probability else "Result"
    columns += [(f"{what} at low", PERCENT), (f"{what} at high", PERCENT)]
    rows: list[Sequence[Value]] = []
    for bar in bars:
        ends = [Amount.shown_as(end, analysis.followed.show(end)) for end in (bar.at_low, bar.at_high)]
        rows.append([analysis.describe(bar.parameter), bar.value, bar.derivative, bar.low, bar.high, *ends])
    method = (
        "The rest of each row varies in proportion." if bars else "No parameter between 0 and 1 moves it."
    )
    now = analysis.followed.show(analysis.posterior)
    note = f"{analysis.followed.name} is now {now}. {method}{_caveats(analysis)}"
    title = f"Sensitivity of {analysis.target.label}"
    return Sheet(title, columns, rows, note, draw=lambda: _tornado_chart(analysis, bars), legend=LEGEND)


def _tornado_chart(analysis: "Sensitivity", bars: "Sequence[Bar]") -> Chart:
    """A row's key is its parameter."""
    swings = tornado_bars(
        analysis.posterior, [(bar.at_low, bar.at_high) for bar in bars], analysis.followed.show
    )
    rows = []
    for bar, swing in zip(bars, swings, strict=True):
        name = analysis.describe(bar.parameter)
        rows.append(Row([Cell(name, aside=parameter(bar.value), below=swing)], bar.parameter))
    return Chart([Column(grows=True)], rows)


def _changes(analysis: "Sensitivity", wanted: float, found: "Sequence[Change]") -> Sheet:
    rows: list[Sequence[Value]] = [[analysis.describe(each.parameter), each.old, each.new] for each in found]
    followed = analysis.followed
    name = followed.name.replace("The ", "the ", not followed.is_probability)
    goal = f"{name} from {followed.show(analysis.posterior)} to {followed.show(wanted)}"
    note = f"Any one of these changes takes {goal}." if found else f"No single parameter can take {goal}."
    columns = [("Parameter", TEXT), ("Now", PARAMETER), ("Needed", PARAMETER)]

    def draw() -> Chart:
        moves = [Cell(f"{parameter(each.old)} → {parameter(each.new)}", "accent") for each in found]
        cells = [Cell(str(row[0]), below=move) for row, move in zip(rows, moves, strict=True)]
        return Chart(
            [Column(grows=True)],
            [Row([cell], each.parameter) for cell, each in zip(cells, found, strict=True)],
        )

    return Sheet("Smallest changes", columns, rows, note + _caveats(analysis), draw=draw)


ANALYSIS = Analysis(
    "tornado",
    "Sensitivity",
    "Which parameters a posterior depends on most.",
    run,
    options=(
        StatisticOption(
            "target",
            "the posterior to study; for a number also VAR=mean, VAR>30, VAR=sd or VAR=p95",
            flags=("-t", "--target"),
            required=True,
        ),
        Count("top", "how many parameters to list", default=20),
        Probability("spread", "each parameter moves this share of the way to 0 or 1", metavar="S"),
        Flag("zeros", "vary parameters that are 0 or 1 too"),
        Option("want", "list the smallest changes that bring the posterior to P", metavar="P"),
    ),
    search_words=(
        "tornado",
        "sensitivity analysis",
        "which numbers matter",
        "derivative",
        "parameter tuning",
        "parameter sensitivity",
    ),
    report=ReportEntry(fixed={"top": 10}),
    default_panel=False,
)
