"""Run steps on a board with the emulator beside it, starting from what the board really holds."""

import zlib
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from evomatrix.arithmetic.identity import identity_for
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.codegen.glue import linked_bytes
from evomatrix.link.device import ASK_STATUS, Device
from evomatrix.link.errors import InvalidState, Mismatch, Nonsense
from evomatrix.link.frames import Code, Op, Request, pieces
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps, Trace

#: Between batches the sketch's loop gets a turn. They are sized to take about this many seconds.
BATCH_TIME = 1.0
FIRST_BATCH, LARGEST_BATCH = 64, 4096


def linked_state(model: Model) -> bytes:
    return model.buffer[linked_bytes(model)].tobytes()


def with_state(model: Model, state: bytes) -> Model:
    """A copy of a model that holds a board's state."""
    twin = model.copy()
    if len(state) == len(linked_state(model)):
        twin.buffer[linked_bytes(twin)] = np.frombuffer(state, np.uint8)
        if twin.is_sound():
            return twin
    raise InvalidState(
        "The board's state is invalid, so its sketch may have run out of RAM; "
        "reset the board, or `push` a model."
    )


class Lockstep:
    """A model on a board, and `twin`, its emulator. The model that is given is left as it is."""

    def __init__(self, device: Device, model: Model, name: str | None = None) -> None:
        self.device, self.resident, self.twin = device, device.find(model, name), model.copy()
        self.steps = 0  #: how many have been found equal
        self._batch = FIRST_BATCH
        self._digest = self._counted = 0
        result = [("distance", "<i4"), ("label", "<i2"), ("status", "u1")]
        self._answer = np.dtype([*result, ("outputs", model.outputs.dtype, model.outputs.shape)])
        # The emulator is compiled on first use, which would outlast a hold.
        self.twin.run(Steps.of(Verb.PREDICT, np.zeros((0, len(model.front.columns)))))
        device.choose(self.resident)

    def hold(self) -> None:
        """Stop the sketch's loop, and bring the twin up to date with whatever it has learned."""
        known = linked_state(self.twin)
        if (state := self.device.hold_and_read(known)) != known:
            self.twin = with_state(self.twin, state)
        self._digest = self._counted = 0

    def release(self) -> None:
        self.device.tell(Op.RELEASE)

    def pull(self) -> Model:
        self.hold()
        self.release()
        return self.twin.copy()

    def save(self) -> None:
        """Have the board save. It is held meanwhile, so that the twin is what was saved."""
        self.hold()
        self.device.save()
        self.release()

    def impose(self, state: bytes) -> None:
        """Within a hold: give both sides a state. If the hold breaks, so do the steps after."""
        if state != linked_state(self.twin) and self.device.begin_trial():
            self.device.replace(state)
            self.twin = with_state(self.twin, state)

    def batches(self, count: int, make: Callable[[slice], Steps]) -> Iterator[Trace]:
        """Run `count` steps. `make` is called within a hold, when the twin is up to date."""
        done, attempts = 0, self.device.attempts()
        while done < count:
            next(attempts)
            self.hold()
            steps, started = make(slice(done, done + self._batch)), self.device.line.now()
            trace = self.run(steps)
            elapsed = max(self.device.line.now() - started, BATCH_TIME / 8)
            self.release()
            if len(steps) == self._batch:
                self._batch = min(int(self._batch * BATCH_TIME / elapsed) + 1, LARGEST_BATCH)
            if len(trace.results):
                done, attempts = done + len(trace.results), self.device.attempts()
                yield trace

    def recognise(self, names: Sequence[str]) -> None:
        """Name the classes that were taught to the board from another copy of the model file."""
        for name in set(names) - set(self.twin.labels):
            identity = identity_for(name, ())
            if identity in self.twin.identities:
                self.twin.names.setdefault(identity, name)

    def planned(self, names: Sequence[str]) -> Model:
        """The twin as it would be with a class for each name."""
        self.recognise(names)
        planned = self.twin.copy()
        planned.add_classes(names)
        return planned

    def labels_for(self, names: Sequence[str]) -> dict[str, int]:
        """Within a hold: give the board a class for each name that it lacks."""
        planned, present = self.planned(names), set(self.twin.labels)
        labels = {name: planned.label_of(name) for name in names}
        if new := [planned.identities[labels[name]] for name in names if name not in present]:
            self.twin.names |= planned.names
            nothing = np.zeros((len(new), len(planned.front.columns)))
            self.run(Steps.of(Verb.ADD_CLASS, nothing, np.array(new)))
        return labels

    def run(self, steps: Steps) -> Trace:
        """Within a hold: take steps on both sides, and compare their results and their states.

        If the hold ends on the way, the trace is of only the steps that the board took.
        """
        requests, ends = self._requests(steps)
        *replies, last = self.device.channel.exchange([*requests, ASK_STATUS])
        status = self.device.status_from(last)
        steps, self._counted = steps[: (status.steps - self._counted) % 2**16], status.steps
        trace = self.twin.run(steps)
        ours = self._answers(trace)
        for step, end in enumerate(ends[: len(steps)]):
            reply = replies[end]
            if reply and reply.code == Code.DONE and reply.data != ours[step].tobytes():
                if len(reply.data) != self._answer.itemsize:
                    raise Nonsense
                theirs = np.frombuffer(reply.data, self._answer)[0]
                field = next(f for f in theirs.dtype.names if np.any(theirs[f] != ours[step][f]))
                where = f"At step {self.steps + step + 1} ({Verb(steps.verbs[step]).name.lower()})"
                raise _mismatch(where, field, theirs[field], ours[step][field])
        self._digest = zlib.crc32(ours.tobytes(), self._digest)
        where = f"After step {self.steps + len(steps)}"
        if status.digest != self._digest:
            raise _mismatch(where, "the CRC of the results", status.digest, self._digest)
        if status.held:
            self._compare_states(where, status.crc)
        self.steps += len(steps)
        return trace

    def _compare_states(self, where: str, crc: int) -> None:
        ours = linked_state(self.twin)
        if zlib.crc32(ours) != crc:
            for at, byte in enumerate(self.device.read() or b""):
                if byte != ours[at]:
                    raise _mismatch(where, self.twin.layout.name_at(at), byte, ours[at])
            raise _mismatch(where, "the CRC of the state", crc, zlib.crc32(ours))

    def _requests(self, steps: Steps) -> tuple[list[Request], list[int]]:
        """The requests for steps, and the place of each step's last."""
        requests, ends = [], []
        vectors = steps.inputs.astype("<" + self.twin.front.input_type)
        for verb, vector, argument in zip(
            steps.verbs.tolist(), vectors, steps.arguments.tolist(), strict=True
        ):
            *leading, last = pieces(vector.tobytes())
            requests += [Request(Op.LOAD, place, piece) for place, piece in enumerate(leading)]
            ends.append(len(requests))
            requests.append(Request(verb, argument, last, self._answer.itemsize))
        return requests, ends

    def _answers(self, trace: Trace) -> Array:
        """The data of the replies that the board should have given."""
        answers = np.empty(len(trace.results), self._answer)
        answers["label"], answers["status"], answers["distance"] = trace.results.T
        answers["outputs"] = trace.outputs
        return answers


def _mismatch(where: str, what: str, theirs: object, ours: object) -> Mismatch:
    return Mismatch(f"{where}, {what} is {theirs} on the board and {ours} in the emulator.")
