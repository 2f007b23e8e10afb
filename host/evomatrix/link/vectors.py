"""Send vectors to a board: `teach` and `stream`. Neither changes the state of `model`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.api.using import learn_vectors, remarked
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.read import Data, as_dataset
from evomatrix.data.spelling import respelled
from evomatrix.data.windows import vectors_for
from evomatrix.errors import EvomatrixError, warn
from evomatrix.fitting.kinds.memories import as_lessons
from evomatrix.fitting.order import harm_of_order
from evomatrix.link.device import Device, Where, connect
from evomatrix.link.errors import LinkLost
from evomatrix.link.live import Vectors, live_vectors
from evomatrix.link.lockstep import Lockstep, linked_state
from evomatrix.model.model import Model, Predictions
from evomatrix.model.steps import Steps, Trace

#: What `learn` takes, or lines of text that may still be arriving, such as `sys.stdin`.
Rows: TypeAlias = Data | Iterator[str]


def teach(
    model: Model,
    data: Rows,
    labels: ArrayLike | None = None,
    *,
    port: Where = None,
    name: str | None = None,
    untaught: bool = False,
    on_names: Callable[[], None] = lambda: None,
    on_rows: Callable[[int], None] = lambda rows: None,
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
                    _rehearse(board, values, names, whole=not isinstance(data, Iterator))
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
    if board.pull().memory != model.memory and model.learned != set():
        warn(
            "The board and the model file have learned different things. This goes on from the "
            "board's; `pull` and `push` copy one over the other, and `merge` joins them."
        )
    return board


def _rehearse(board: Lockstep, values: Array, names: Array, whole: bool) -> None:
    """Refuse or warn of what `learn` would, before the board has learned any of it."""
    before = board.planned(board.twin.classes_in(names))
    learn_vectors(after := before.copy(), values, names)
    if whole and (harm := harm_of_order(before, after, values, names)):
        warn(harm)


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
        return (
            _as_spelled(model, part) for part in live_vectors(model.front, data, labels, taught)
        )
    dataset = as_dataset(data, labels, model)
    dataset = as_lessons(dataset, model) if taught else dataset
    vectors = vectors_for(model.front, dataset)
    model.front.to_inputs(vectors.values)
    if taught and (dataset.labels is not None or dataset.label_doubt):
        dataset.labels_to_teach(model)
    return [Vectors(vectors.values, vectors.labels)]


def _as_spelled(model: Model, vectors: Vectors) -> Vectors:
    values, names = vectors
    return Vectors(values, None if names is None else respelled(names, filter(None, model.labels)))
