"""Memory and cycles against a board, measured on the compiled C where the tools exist."""

import numpy as np

from evomatrix.arithmetic.twin import Verb
from evomatrix.data.windows import excerpts
from evomatrix.errors import EvomatrixError
from evomatrix.model.boards import Board, find_board
from evomatrix.model.steps import Steps
from evomatrix.reporting.section import Cell, Line, Section, Table
from evomatrix.reporting.study import Study
from evomatrix.targets import stress
from evomatrix.targets.compare import Report, check
from evomatrix.targets.registry import find_target

USUAL_BOARD = "uno"
TIMED_ROWS = 100
FED_SAMPLES = 4000
CROWDED = 0.8  # of the board's RAM or flash: a sketch and its libraries need the rest


def section(study: Study) -> Section:
    board, state = study.board or find_board(USUAL_BOARD), study.model.layout.state_size
    result = Section("Memory and cycles")
    if state > 1:  # C has no empty struct
        result.headlines["of state"] = f"{state:,} B"
    if study.board is None:
        result.blocks.append(f"No --board was named, so this is for the {board.title}.")
    used, problems = [("state", state, board.ram)], []
    try:
        report = _measure(study, board) if state <= board.ram else None
    except EvomatrixError as error:
        result.blocks.append(f"Flash, stack and cycles were not measured. {error}")
        report = None
    if report and report.mismatch:
        result.findings.append(f"The C differs from the emulator, a bug. {report.mismatch}")
    elif report and report.too_large:
        result.blocks.append(f"It could not be run on the {report.target}: {report.too_large}.")
        problems.append(f"The model does not fit the {board.title}.")
    elif report:
        result.blocks.append(
            f"The C was built for the {report.target} and run in {report.runs_in}, not on a real "
            f"board. It equalled the emulator, bit for bit, on all {report.steps:,} steps."
        )
        if report.ram is not None and report.flash is not None:
            used += [
                ("RAM with stack", report.ram, board.ram),
                ("flash", report.flash, board.flash),
            ]
            result.headlines["of flash"] = f"{report.flash:,} B"

    sizes: list[Line] = [
        [what, f"{n:,}", f"{has:,}", Cell(f"{n / has:.0%}", bar=n / has, bad=n > CROWDED * has)]
        for what, n, has in used
    ]
    result.blocks.append(Table(["", "bytes", board.title, "share"], sizes))
    if state > board.ram:
        result.blocks.append("The state alone does not fit, so nothing was compiled.")
    problems += [
        f"The model's {what} takes {n / has:.0%} of what the {board.title} has."
        for what, n, has in used
        if n > CROWDED * has
    ]
    if problems and study.board:
        result.findings.append(f"{problems[0]} Make it again with --board, --ram or --flash.")
    if report and report.exact and report.timings:
        _add_timings(result, study, report)
    return result


def _measure(study: Study, board: Board) -> Report:
    """Time predictions, then lessons that agree with them."""
    model, target = study.model, find_target(board.target)
    if study.data is not None:
        steps = model.steps(Verb.PREDICT, study.data.values[study.sample[:TIMED_ROWS]])
    else:
        clusters = np.arange(TIMED_ROWS) % 4
        inputs = stress.ordinary_inputs(model.front, clusters, np.random.default_rng(0))
        steps = Steps.of(Verb.PREDICT, inputs)
    if Verb.LEARN in model.verbs:
        labels = np.maximum(model.copy().run(steps).results[:, 0], 0)
        steps = Steps.joined([steps, Steps.of(Verb.LEARN, steps.inputs, labels)])
    samples = None
    if model.front.window and study.samples:
        samples = excerpts(study.samples, 4 * model.front.window.length, FED_SAMPLES)
    return check(model, steps, target, extremes=0, samples=samples)


def _add_timings(result: Section, study: Study, report: Report) -> None:
    timings = report.timings
    result.headlines[f"{report.unit} to predict"] = f"{timings['predict'].mean:,.0f}"
    most = max(timing.mean for timing in timings.values())
    table: list[Line] = [
        [call, Cell(f"{timing.mean:,.0f}", bar=timing.mean / most), f"{timing.worst:,}"]
        for call, timing in timings.items()
    ]
    caption = "Counted on made-up inputs." if study.data is None else "Counted on this data."
    if "feed" in timings:
        caption += " feed is called once for each sample, and predict once for each window."
    result.blocks.append(Table(["call", f"mean {report.unit}", "worst"], table, caption))
