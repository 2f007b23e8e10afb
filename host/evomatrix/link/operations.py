"""The commands that move vectors and states. None of them changes the state of `model`.

`port` is a port's name, a board from `connect`, or None for the one board on USB. `name` is the
model's name in the sketch, needed only if the sketch has two of the same shape.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.api.using import learn_vectors, remarked
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.read import Data, as_dataset
from evomatrix.data.windows import vectors_for
from evomatrix.errors import EvomatrixError, warn
from evomatrix.files import StrPath
from evomatrix.fitting.kinds.memories import as_lessons
from evomatrix.link import backups
from evomatrix.link.device import Device, Where, connect
from evomatrix.link.errors import LinkLost, Mismatch
from evomatrix.link.frames import Op
from evomatrix.link.live import Vectors, live_vectors
from evomatrix.link.lockstep import Lockstep, linked_state
from evomatrix.model.model import Model, Predictions
from evomatrix.model.steps import Steps, Trace
from evomatrix.targets import stress
from evomatrix.targets.compare import Report
from evomatrix.targets.verify import steps_to_verify

EXTREME_STEPS = 200
STEPS_A_COMPARISON = 100  #: `verify_board` compares the whole state this often
#: What `learn` takes, or lines of text that may still be arriving, such as `sys.stdin`.
Rows: TypeAlias = Data | Iterator[str]


def _ignore(*_: object) -> None:
    """The default for callbacks."""


def teach(
    model: Model,
    data: Rows,
    labels: ArrayLike | None = None,
    *,
    port: Where = None,
    name: str | None = None,
    untaught: bool = False,
    on_names: Callable[[], None] = _ignore,
    on_rows: Callable[[int], None] = _ignore,
) -> Model:
    """Teach a board on top of what it holds, have it save, and return what it then knows.

    `model` gains the names of new classes, and `on_names` is called before the board learns
    them. `on_rows` gets the number of rows in each batch. As with `learn`, a table
    without labels is learned untaught.
    """
    untaught = untaught or model.kind.untaught
    model.require(Verb.OBSERVE if untaught else Verb.LEARN)
    parts, rows = _vectors(model, data, labels, taught=not untaught), 0
    with connect(port) as device, saving(board := _start(device, model, name)):
        try:
            for values, names in parts:
                if untaught or names is None:
                    steps = model.steps(Verb.OBSERVE, values)
                    batches = board.batches(len(steps), steps.__getitem__)
                else:
                    # Refuse what `learn` would, before the board has learned any of it.
                    learn_vectors(board.planned(model.classes_in(names)), values, names)
                    steps = model.steps(Verb.LEARN, values)
                    batches = give_lessons(board, steps, names, model, on_names)
                for trace in batches:
                    rows += len(trace.results)
                    on_rows(len(trace.results))
        except LinkLost as error:
            raise LinkLost(
                f"{error} It had confirmed {rows:,} rows; if it lost its power too, it may lack "
                "those of the last 10 s or so."
            ) from error
    return remarked(board.twin)


def _start(device: Device, model: Model, name: str | None) -> Lockstep:
    board = Lockstep(device, model, name)
    memory = slice(model.layout.memory.size)
    differ = not np.array_equal(board.pull().buffer[memory], model.buffer[memory])
    empty = "count" in model.view._fields and not model.view.count.any()
    if differ and not empty:
        warn(
            "The board and the model file have learned different things. This goes on from the "
            "board's; `pull` and `push` copy one over the other, and `merge` joins them."
        )
    return board


def give_lessons(
    board: Lockstep, steps: Steps, names: Array, model: Model, on_names: Callable[[], None]
) -> Iterator[Trace]:
    """Teach steps under names. Labels are looked up for each batch, as the sketch may move them."""
    classes = model.classes_in(names)

    def labelled(rows: slice) -> Steps:
        planned = board.planned(classes)
        if planned.names != model.names:
            model.names |= planned.names
            on_names()
        labels, batch = board.labels_for(classes), steps[rows]
        batch.arguments[:] = model.arguments(names[rows], labels)
        return batch

    return board.batches(len(steps), labelled)


@contextmanager
def saving(board: Lockstep) -> Iterator[None]:
    """Have the board save what the block teaches it, even if bad data or Ctrl-C ends the block."""
    try:
        yield
    except LinkLost:
        raise
    except (EvomatrixError, KeyboardInterrupt):
        board.device.choose(board.resident)
        board.save()
        raise
    board.save()


def stream(model: Model, data: Rows, *, port: Where = None, name: str | None = None) -> Predictions:
    """What a board says to each row. The emulator checks every answer."""
    said = list(stream_batches(model, data, port=port, name=name))
    return Predictions(
        np.concatenate([batch.labels for batch in said]),
        np.concatenate([batch.statuses for batch in said]),
        np.concatenate([batch.distances for batch in said]),
        {key: np.concatenate([batch.outputs[key] for batch in said]) for key in model.output_names},
    )


def stream_batches(
    model: Model,
    data: Rows,
    *,
    port: Where = None,
    name: str | None = None,
) -> Iterator[Predictions]:
    """As `stream`, but gives the answers as they come."""
    parts = _vectors(model, data, None, taught=False)
    with connect(port) as device:
        board, carried = _start(device, model, name), linked_state(model)

        def resumed(rows: slice) -> Steps:
            # A net carries signals from row to row, and the sketch's own calls must not get in.
            if model.frozen:
                board.impose(carried)
            return steps[rows]

        for values, _ in parts:
            steps = model.steps(Verb.PREDICT, values)
            for trace in board.batches(len(steps), resumed):
                carried = linked_state(board.twin)
                yield board.twin.read(trace)


def _vectors(model: Model, data: Rows, labels: ArrayLike | None, taught: bool) -> Iterable[Vectors]:
    """The model's vectors, in parts. Data that is all there is checked before a port is opened."""
    if isinstance(data, Iterator):
        if not isinstance(labels, str | None):
            raise EvomatrixError("Lines take one label for all, or carry their own.")
        return live_vectors(model.front, data, labels, taught)
    dataset = as_dataset(data, labels, model)
    dataset = as_lessons(dataset, model) if taught else dataset
    vectors = vectors_for(model.front, dataset)
    model.front.to_inputs(vectors.values)
    if taught and (dataset.labels is not None or dataset.label_doubt):
        dataset.labels_to_teach(model)
    return [Vectors(vectors.values, vectors.labels)]


def pull(model: Model, *, port: Where = None, name: str | None = None) -> Model:
    """A copy of the model that holds what the board has learned."""
    with connect(port) as device:
        return Lockstep(device, model, name).pull()


def push(
    model: Model, *, port: Where = None, name: str | None = None, state: StrPath | None = None
) -> Path:
    """Replace what a board has learned with the model's state, or with a `.state` backup.

    Returns the path of a backup of what the board knew. If the transfer is cut, the board goes
    back to that by itself.
    """
    if model.frozen:
        raise EvomatrixError("A frozen model lives in the board's flash; use `flash` to change it.")
    new = model if state is None else backups.restore(model, state)
    with connect(port) as device:
        device.choose(device.find(model, name))
        attempts = device.attempts()
        while True:
            next(attempts)
            backup = backups.keep(device.chosen, device.hold_and_read(), model)
            if device.begin_trial() and device.replace(linked_state(new)):
                device.save()
                device.tell(Op.RELEASE)
                backups.warn_of_forgetting(backup, new)
                return backup


def back_up(models: Iterable[Model] = (), *, port: Where = None) -> dict[str, Path]:
    """Back up every model on a board that has a state, whatever firmware it is from.

    The paths are by the models' names in the sketch. One that has the shape of any of `models`
    is written as a model file.
    """
    shapes, paths = {model.fingerprint: model for model in models}, {}
    with connect(port) as device:
        for resident in device.residents:
            if resident.state_size:
                device.choose(resident)
                state = device.hold_and_read()
                device.tell(Op.RELEASE)
                model = shapes.get(resident.fingerprint)
                paths[resident.name] = backups.keep(resident, state, model)
    return paths


def verify_board(
    model: Model,
    data: Data | None = None,
    labels: ArrayLike | None = None,
    *,
    port: Where = None,
    name: str | None = None,
) -> Report:
    """Check a board against the emulator. It runs on trial, and keeps what it had learned."""
    dataset = None if data is None else as_dataset(data, labels, model)
    report = Report("board", port if isinstance(port, str) else "its port", None)
    with connect(port) as device:
        board = Lockstep(device, model, name)
        start = board.pull()
        steps = steps_to_verify(start, dataset)
        steps = Steps.joined([steps, stress.extreme_steps(start, EXTREME_STEPS)])
        for _ in device.attempts():
            board.hold()
            before, board.steps = linked_state(board.twin), 0
            try:
                finished = device.begin_trial() and _runs_through(board, steps)
            except Mismatch as mismatch:
                finished, report.mismatch = True, str(mismatch)
            if not (model.frozen or device.status().stored):
                device.hold()  # with no store, the board could only go back to its first state
                device.begin_trial()
                device.replace(before)
            if finished:
                break
        report.steps = board.steps
        board.release()
    return report


def _runs_through(board: Lockstep, steps: Steps) -> bool:
    """False if the hold broke, which also ended the trial."""
    for start in range(0, len(steps), STEPS_A_COMPARISON):
        board.run(steps[start : start + STEPS_A_COMPARISON])
        if board.steps < min(start + STEPS_A_COMPARISON, len(steps)):
            return False
    return True
