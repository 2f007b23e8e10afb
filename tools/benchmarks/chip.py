"""Measure our models and the peers' C in the same harness, on the same simulated chip."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
import numpy as np

from benchmarks.bench import Row
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.files import TEMPLATES
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps
from evomatrix.targets.avr import AvrTarget
from evomatrix.targets.compare import check
from evomatrix.targets.registry import find_target
from evomatrix.targets.target import CONVERT, INIT, Call, Target, TooLarge
from evomatrix.targets.tools import Image

PEER_HEADER = """
#include "evomatrix.h"
#define PEER_INPUTS {inputs}
typedef int16_t peer_input_t;
typedef struct {{ {state} }} peer_t;
void peer_init(peer_t *state);
evm_result_t peer_predict(peer_t *state, const int16_t *x);
evm_outcome_t peer_learn(peer_t *state, const int16_t *x, int label);
"""


@dataclass(frozen=True)
class Measured:
    labels: Array  #: what the C said to each prediction
    flash: int  #: over an empty program
    mean: dict[str, float]  #: cycles or instructions, by verb
    worst: dict[str, int]


def builds(name: str) -> list[Target]:
    """The ways to build for a target. On an AVR, the faster of -Os and -O2 counts."""
    target = find_target(name)
    if isinstance(target, AvrTarget):
        return [replace(target, optimise=level) for level in ("-Os", "-O2")]
    return [target]


def measure_model(model: Model, steps: Steps, name: str = "atmega328p") -> Measured:
    """Run our C, built as users build it, and insist that it equals the emulator."""
    report = check(model, steps, find_target(name), extremes=50, timed=300)
    if not report.exact or report.results is None or report.flash is None:
        raise RuntimeError(report.mismatch or report.too_large)
    return Measured(
        report.results[steps.verbs == Verb.PREDICT, 0],
        report.flash,
        {verb: timing.mean for verb, timing in report.timings.items()},
        {verb: timing.worst for verb, timing in report.timings.items()},
    )


def costs_of(model: Model, values: Array, verb: Verb, labels: Array | int = 0) -> Row:
    """What a model takes to predict some vectors, and to learn them by a verb."""
    steps = Steps.joined([model.steps(Verb.PREDICT, values), model.steps(verb, values, labels)])
    measured = measure_model(model.copy(), steps)
    return {
        "state B": len(model.state),
        "flash B": measured.flash,
        "cycles to predict": round(measured.mean["predict"]),
        "to learn": round(measured.mean[verb.name.lower()]),
    }


def measure_peer(
    source: str,
    steps: Steps,
    *,
    state: str = "char unused;",
    flags: tuple[str, ...] = (),
    name: str = "atmega328p",
) -> Measured:
    """Run a peer at its fastest. Raises TooLarge if no build of it fits the chip.

    `source` defines the functions of PEER_HEADER, and `state` is the members of its peer_t.
    """
    verbs = [Verb(verb).name.lower() for verb in np.unique(steps.verbs)]
    harness = jinja2.Template((TEMPLATES / "harness/harness.c.j2").read_text()).render(
        name="peer", NAME="PEER", verbs=verbs, all_verbs=Verb, INIT=INIT, CONVERT=CONVERT
    )
    runs = []
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        header = PEER_HEADER.format(inputs=steps.inputs.shape[1], state=state)
        (folder / "peer.h").write_text(header)
        (folder / "peer.c").write_text(f'#include "peer.h"\n{source}')
        (folder / "harness.c").write_text(harness)
        for target in builds(name):
            try:
                runs.append(_run(target, folder, steps, flags))
            except TooLarge:
                continue
    if not runs:
        raise TooLarge(f"the peer does not fit the {name}")
    return min(runs, key=lambda run: run.mean["predict"])


def _run(target: Target, folder: Path, steps: Steps, flags: tuple[str, ...]) -> Measured:
    sizes = []
    program = folder / "peer.elf"
    for with_model in (0, 1):
        options = ["-std=gnu99", "-w", f"-I{TEMPLATES / 'runtime'}", f"-DWITH_MODEL={with_model}"]
        target.build(sorted(folder.glob("*.c")), [*options, *flags], program)
        sizes.append(Image.read(program).flash)
    labels, costs = [], defaultdict(list)
    with target.start(program, 1) as session:
        next(session.answer([Call(INIT, 0, b"")]))
        for verb, x, argument in zip(steps.verbs, steps.inputs, steps.arguments, strict=True):
            (reply,) = session.answer([Call(verb, argument, x.astype("<i2").tobytes())])
            costs[Verb(verb).name.lower()].append(reply.cost or 0)
            if verb == Verb.PREDICT:
                labels.append(reply.result[0])
    return Measured(
        np.array(labels),
        sizes[1] - sizes[0],
        {verb: float(np.mean(cost)) for verb, cost in costs.items()},
        {verb: max(cost) for verb, cost in costs.items()},
    )
