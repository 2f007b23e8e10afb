"""Run a model's C beside the emulator, comparing results and state bytes after every step."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.codegen.source import Source
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps
from evomatrix.signals.window import Samples, Window
from evomatrix.symbols.coding import Coding
from evomatrix.targets import stress
from evomatrix.targets.target import (
    CONVERT,
    END,
    FEED,
    INIT,
    Call,
    Reply,
    Session,
    Stopped,
    Target,
    TooLarge,
)
from evomatrix.targets.tools import WARNINGS, Image

NAME = "subject"  # the model's name in the C that is checked
EXTREME_STEPS = 600
FLOAT_ROWS = 50
TIMED_STEPS = 100  # of each verb, where counting is slow
_TRACE_BYTES = 1 << 24  # the emulator runs ahead by at most this much state
_OWN_VERBS = {"INIT": INIT, "CONVERT": CONVERT, "FEED": FEED, "END": END}
_VERB_NAMES = [verb.name.lower() for verb in Verb]
_RESULT_FIELDS = ("result.label", "result.status", "result.distance")


@dataclass(frozen=True)
class Timing:
    mean: float
    worst: int
    steps: int  #: how many were counted


@dataclass
class Report:
    """How one target fared. Sizes are in bytes, over those of an empty program."""

    target: str
    runs_in: str
    unit: str | None
    steps: int = 0  #: how many were compared and found equal
    mismatch: str | None = None  #: the first step and field that differed
    too_large: str | None = None  #: why the model could not be run
    flash: int | None = None
    ram: int | None = None  #: the state, any static variables and the peak stack
    stack: int | None = None
    timings: dict[str, Timing] = field(default_factory=dict)  #: by verb, on the given steps
    results: Array | None = field(default=None, repr=False)  #: what the C said to those steps

    @property
    def exact(self) -> bool:
        return self.mismatch is None and self.too_large is None


class _Mismatch(Exception):
    """The C and the emulator differ."""


def check(
    model: Model,
    steps: Steps,
    target: Target,
    *,
    extremes: int = EXTREME_STEPS,
    timed: int = TIMED_STEPS,
    files: dict[str, str] | None = None,
    samples: Samples | None = None,
) -> Report:
    """Run the steps from a freshly initialised model, then some extreme ones.

    A model with a window is first fed `samples`, then extreme ones, and `feed` is timed.
    `files` replaces the C that is generated under the name `subject`. The model is not changed.
    """
    report = Report(target.name, target.runs_in, target.unit)
    source = Source(model, NAME)
    harness = source.render(
        "harness/harness.c.j2", all_verbs=Verb, width=_width(model), **_OWN_VERBS
    )
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for path, text in {**(files or source.files()), "harness.c": harness}.items():
            (folder / path).write_text(text, "utf-8")
        try:
            program = _build(target, folder, with_model=True, with_floats=False)
            with target.start(program, model.layout.state_size) as session:
                comparison = _Comparison(model, session, report)
                if window := model.front.window:
                    if samples is not None:
                        comparison.feed(window, samples, "the data", timed)
                    harsh = stress.extreme_samples(window)
                    comparison.feed(window, harsh, "the extreme samples", 0 if samples else timed)
                comparison.run(steps, "the data", timed)
                comparison.run(stress.extreme_steps(model, extremes), "the extreme inputs", 0)
                report.stack = session.peak_stack()
            if report.stack is not None:
                full = Image.read(program)
                empty = Image.read(_build(target, folder, with_model=False, with_floats=False))
                report.flash = full.flash - empty.flash
                report.ram = model.layout.state_size + max(full.ram - empty.ram, 0) + report.stack
            if (model.front.sensors.decimal or model.front.coding) and target.checks_floats:
                program = _build(target, folder, with_model=False, with_floats=True)
                with target.start(program, model.layout.state_size) as session:
                    if coding := model.front.coding:
                        _compare_texts(coding, source.context["text_size"] + 1, session, report)
                    else:
                        _compare_floats(model, session, report)
        except _Mismatch as mismatch:
            report.mismatch = str(mismatch)
        except TooLarge as error:
            report.too_large = f"the model has {model.layout.state_size} B of state: {error}"
    return report


def _build(target: Target, folder: Path, *, with_model: bool, with_floats: bool) -> Path:
    program = folder / f"harness{with_model:d}{with_floats:d}.exe"
    flags = [
        "-std=c99",
        *WARNINGS,
        f"-DWITH_MODEL={with_model:d}",
        f"-DWITH_FLOATS={with_floats:d}",
    ]
    target.build(sorted(folder.glob("*.c")), flags, program)
    return program


def _width(model: Model) -> int:
    """The length of the harness's `call.x`, which holds a vector or a sample."""
    return max(len(model.front.columns), len(model.front.sensors.columns))


def _padded(model: Model, inputs: Array) -> Array:
    """Rows as `call.x` holds them."""
    spare = _width(model) - inputs.shape[1]
    return np.pad(inputs, ((0, 0), (0, spare))).astype(model.front.input_type)


class _Comparison:
    """A model's C and a copy of its emulator, kept in step."""

    def __init__(self, model: Model, session: Session, report: Report) -> None:
        self.model, self.session, self.report = model.copy(), session, report
        nothing = np.zeros(_width(model), model.front.input_type).tobytes()
        replies = session.answer([Call(INIT, 0, nothing, timed=False)])
        self._compare("init", replies, (0, 0, 0), model.state)

    def run(self, steps: Steps, title: str, timed: int) -> None:
        """Compare steps, and report the cost of about `timed` of each verb if that is not 0."""
        verbs, inputs = steps.verbs.tolist(), map(bytes, _padded(self.model, steps.inputs))
        chosen = _spread_over(steps.verbs, timed).tolist()
        calls = map(Call, verbs, steps.arguments.tolist(), inputs, repeat(b""), chosen)
        replies = self.session.answer(list(calls))
        costs, results = defaultdict(list), []
        for step, (result, state) in enumerate(self._expected(steps)):
            verb = _VERB_NAMES[verbs[step]]
            reply = self._compare(f"step {step + 1} of {title} ({verb})", replies, result, state)
            results.append(reply.result)
            if reply.cost is not None:
                costs[verb].append(reply.cost)
        if timed:
            self.report.results = np.array(results)
            self.report.timings |= {verb: _timing(cost) for verb, cost in costs.items()}

    def feed(self, window: Window, samples: Samples, title: str, timed: int) -> None:
        """Compare sample by sample. If `timed` is not 0, report the cost of a whole run of them."""
        model, costs = self.model, []
        feeder = window.feeder(model.buffer[model.layout.window_start :])
        counted = max(timed, window.length + 2 * window.hop) if timed else 0
        calls = [
            (step, Call(verb, 0, sample.tobytes(), timed=step < counted))
            for step, sample in enumerate(_padded(model, samples.values))
            for verb in ([FEED, END] if samples.ends[step] else [FEED])
        ]
        replies = self.session.answer([call for _, call in calls])
        for step, call in calls:
            fed = call.verb == FEED
            given = Samples(samples.values[step : step + fed], np.array([not fed]))
            ready = len(window.cut(given, feeder)[0])
            where = f"sample {step + 1} of {title} ({'feed' if fed else 'end'})"
            cost = self._compare(where, replies, (0, ready, 0), model.state).cost
            costs += [] if cost is None else [cost]
        if timed and costs:
            self.report.timings["feed"] = _timing(costs)

    def _expected(self, steps: Steps) -> Iterator[tuple[tuple[int, ...], bytes]]:
        batch = max(_TRACE_BYTES // self.model.layout.state_size, 1)
        for start in range(0, len(steps), batch):
            trace = self.model.run(steps[start : start + batch], keep_states=True)
            yield from zip(
                map(tuple, trace.results.tolist()), map(bytes, trace.states), strict=True
            )

    def _compare(
        self, where: str, replies: Iterator[Reply], result: tuple[int, ...], state: bytes
    ) -> Reply:
        reply = _next(replies, where)
        for name, ours, theirs in zip(_RESULT_FIELDS, result, reply.result, strict=True):
            if ours != theirs:
                raise _differs(where, name, theirs, ours)
        if reply.state != state:
            at = next(i for i in range(len(state)) if reply.state[i] != state[i])
            name = f"{self.model.layout.name_at(at)} (state byte {at})"
            raise _differs(where, name, reply.state[at], state[at])
        self.report.steps += 1
        return reply


def _compare_floats(model: Model, session: Session, report: Report) -> None:
    front = model.front.sensors
    values = stress.extreme_floats(front, FLOAT_ROWS)
    costs = []
    for step, ours in enumerate(_padded(model, front.from_float(values))):
        where = f"row {step + 1} of the extreme floats"
        call = Call(CONVERT, 0, bytes(ours.nbytes), values[step].tobytes())
        reply = _next(session.answer([call]), where)
        theirs = np.frombuffer(reply.inputs, front.input_type)
        for i in np.flatnonzero(ours != theirs):
            raise _differs(where, f"x[{i}]", theirs[i], ours[i])
        report.steps += 1
        if reply.cost is not None:
            costs.append(reply.cost)
    if costs:
        report.timings["from_float"] = _timing(costs)


def _compare_texts(coding: Coding, size: int, session: Session, report: Report) -> None:
    costs = []
    for text in stress.extreme_texts(coding, FLOAT_ROWS):
        where, fits = f"the text {text!r}", not any(coding.faults([text]))
        call = Call(CONVERT, 0, bytes(2 * coding.inputs), text.encode().ljust(size, b"\0"))
        reply = _next(session.answer([call]), where)
        if reply.result[1] != fits:
            raise _differs(where, "the answer", reply.result[1], fits)
        if fits:
            ours, theirs = coding.encode([text])[0], np.frombuffer(reply.inputs, "<i2")
            for i in np.flatnonzero(ours != theirs):
                raise _differs(where, f"x[{i}]", theirs[i], ours[i])
            costs += [] if reply.cost is None else [reply.cost]
        report.steps += 1
    if costs:
        report.timings["from_text"] = _timing(costs)


def _next(replies: Iterator[Reply], where: str) -> Reply:
    try:
        return next(replies)
    except Stopped as error:
        raise _Mismatch(f"At {where}, the C stopped: {error}") from error


def _differs(where: str, name: str, theirs: int, ours: int) -> _Mismatch:
    return _Mismatch(f"At {where}, {name} is {theirs} in C and {ours} in the emulator.")


def _spread_over(verbs: Array, count: int) -> Array:
    """Choose up to `count` steps of each verb, evenly spaced."""
    chosen = np.zeros(len(verbs), bool)
    for verb in np.unique(verbs):
        places = np.flatnonzero(verbs == verb)
        chosen[places[np.linspace(0, len(places) - 1, min(count, len(places)), dtype=int)]] = True
    return chosen


def _timing(costs: list[int]) -> Timing:
    return Timing(round(sum(costs) / len(costs), 1), max(costs), len(costs))
