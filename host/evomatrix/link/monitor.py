"""Watch a board's own vectors and verdicts, and teach it what they were."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from evomatrix.arithmetic.identity import UNTAUGHT
from evomatrix.arithmetic.twin import Array, Status, Verb
from evomatrix.link.device import Where, connect
from evomatrix.link.errors import Nonsense
from evomatrix.link.frames import Op
from evomatrix.link.lockstep import Lockstep
from evomatrix.link.vectors import give_lessons, saving
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps

#: The board sends only the sightings that were asked for, so it goes quiet when nobody watches,
#: and a fast loop is not slowed to the pace of the line.
ASK_EVERY, ASK_FOR = 0.1, 4
_SIGHTING = struct.Struct("<BHihB")  # the verb, the class's identity, and the result


@dataclass(frozen=True)
class Sighting:
    """One call that the sketch made to its model."""

    values: Array  #: in the user's units
    label: str | None
    status: str  #: "known", "uncertain" or "unknown"; "taught" if the sketch gave a lesson
    distance: int
    inputs: Array = field(repr=False)  #: as the C took them
    outputs: dict[str, int] = field(default_factory=dict)  #: for the kinds that have them


class Monitor:
    """Make one with `monitor`. Iterating over it gives sightings for as long as they come."""

    def __init__(self, board: Lockstep, model: Model, on_names: Callable[[], None]) -> None:
        self._board, self._model, self._on_names = board, model, on_names
        self._asked = -np.inf

    def __iter__(self) -> Iterator[Sighting]:
        while True:
            if sighting := self.look():
                yield sighting

    def look(self) -> Sighting | None:
        """The next sighting, or None if there is none within a few milliseconds."""
        device = self._board.device
        if not device.channel.sightings:
            if device.line.now() - self._asked >= ASK_EVERY:
                self._asked = device.line.now()
                device.tell(Op.WATCH, ASK_FOR)
            device.channel.listen()
        return self._read(device.channel.sightings.popleft()) if device.channel.sightings else None

    def teach(self, sightings: Sighting | Sequence[Sighting], name: str) -> None:
        """Teach the board that sightings were of a class, which may be new, and have it save."""
        self._model.require(Verb.LEARN)
        seen = [sightings] if isinstance(sightings, Sighting) else sightings
        steps = Steps.of(Verb.LEARN, np.array([sighting.inputs for sighting in seen]))
        names = np.full(len(steps), name, object)
        with saving(self._board):
            for _ in give_lessons(self._board, steps, names, self._model, self._on_names):
                pass

    def _read(self, data: bytes) -> Sighting:
        front = self._model.front
        like = self._model.outputs
        if len(data) != _SIGHTING.size + like.nbytes + len(front.columns) * front.input_bits // 8:
            raise Nonsense
        verb, identity, distance, label, status = _SIGHTING.unpack_from(data)
        if status > max(Status):
            raise Nonsense
        inputs = np.frombuffer(data, "<" + front.input_type, offset=_SIGHTING.size + like.nbytes)
        given = np.frombuffer(data, like.dtype, like.size, _SIGHTING.size).tolist()
        outputs = dict(zip(self._model.output_names, given, strict=True))
        values = [
            c.centre + x * 2.0**-c.exponent
            for c, x in zip(front.columns, inputs.tolist(), strict=True)
        ]
        name: str | None
        if identity:
            name = self._model.name_of(identity % UNTAUGHT)
        else:
            fixed = self._model.frozen or not hasattr(self._model.view, "identity")
            name = dict(enumerate(self._model.labels)).get(label) if fixed else None
        if front.target:
            number = 256 * label if verb == Verb.LEARN else distance
            name = str(front.target.values(np.array(number)))
        said = "taught" if verb == Verb.LEARN else Status(status).name.lower()
        return Sighting(
            np.array(values), name, said, distance, inputs, {} if verb == Verb.LEARN else outputs
        )


@contextmanager
def monitor(
    model: Model,
    *,
    port: Where = None,
    name: str | None = None,
    on_text: Callable[[bytes], None] = lambda text: None,
    on_names: Callable[[], None] = lambda: None,
) -> Iterator[Monitor]:
    """Watch a board. `on_text` gets what its sketch prints. `on_names` is as for `teach`."""
    with connect(port) as device:
        board = Lockstep(device, model, name)
        device.channel.on_text = on_text
        device.channel.sightings.clear()
        yield Monitor(board, model, on_names)
