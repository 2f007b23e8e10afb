"""All that the chip has of a model: a front end, a rule and a state. It knows no names."""

import json
import zlib
from dataclasses import astuple
from typing import Any

import numpy as np

from evomatrix.arithmetic.identity import UNTAUGHT
from evomatrix.arithmetic.kind import Kind
from evomatrix.arithmetic.layout import Layout, Params
from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.model.steps import Steps, Trace, runner
from evomatrix.signals.columns import FrontEnd


class Emulator:
    """The exact twin of a model's C."""

    def __init__(
        self, kind: Kind, params: Params, front: FrontEnd, frozen: bool, content: bytes | None
    ) -> None:
        self.kind = kind
        self.params = {name: int(params[name]) for name in kind.params}
        self.front = front
        self.frozen = frozen or not kind.rule.learns
        self.layout = Layout(kind.fields(self.params), self.params, self.frozen, front.storage)
        #: The memory followed by the live storage and the window's.
        self.buffer = np.zeros(self.layout.size, np.uint8)
        if content is not None:
            self.buffer[:] = np.frombuffer(content, np.uint8)
        #: The buffer's fields and the parameters, by name.
        self.view = self.layout.view(self.buffer)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "view"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.buffer = self.buffer.copy()
        self.view = self.layout.view(self.buffer)

    @property
    def verbs(self) -> tuple[Verb, ...]:
        if self.frozen:
            return (Verb.PREDICT,)
        return (Verb.PREDICT, Verb.LEARN) if self.front.target else self.kind.rule.verbs

    @property
    def state(self) -> bytes:
        """The bytes of the C state struct."""
        return self.buffer[self.layout.state_start :].tobytes() or b"\0"

    @property
    def memory(self) -> bytes:
        """The bytes of what it has learned, which a board saves or a frozen model has in flash."""
        return self.buffer[: self.layout.memory.size].tobytes()

    @property
    def outputs(self) -> Array:
        """The further values that the last prediction gave. Most kinds have none."""
        return getattr(self.view, "outputs", np.zeros(0, np.int16))

    @property
    def fingerprint(self) -> int:
        """Equal for models whose states are interchangeable. Names and lessons do not count."""
        scales = [(*astuple(c.scale), c.centre, c.exponent) for c in self.front.columns]
        shape = [self.kind.name, self.params, self.frozen, scales]
        shape += self.front.window.settings if self.front.window else []
        shape += astuple(self.front.coding) if self.front.coding else []
        shape += astuple(self.front.target)[1:] if self.front.target else []
        shape += map(astuple, self.front.projection)
        return zlib.crc32(json.dumps(shape, sort_keys=True).encode())

    @property
    def identities(self) -> list[int]:
        """Each label's identity, or 0 for a free label. Not every kind's state holds them."""
        held = self.view.identity.tolist() if hasattr(self.view, "identity") else []
        return [identity % UNTAUGHT for identity in held]

    def is_sound(self) -> bool:
        """Whether the state is one that the emulator and the C can safely run on."""
        return (
            bool(self.front.target) == bool(self.params.get("numeric"))
            and self.kind.accepts(self.params)
            and self.kind.is_sound(self.view)
            and self.kind.agrees_with(self.view, self.front.scales)
        )

    def run(self, steps: Steps, *, keep_states: bool = False) -> Trace:
        """Do what the chip would do, step by step."""
        state = self.buffer[self.layout.state_start :]
        outputs = self.outputs
        classes = getattr(self.view, "identity", None)
        if classes is None:
            classes = np.array(self.identities, np.uint16)
        trace = Trace(
            np.empty((len(steps), 3), np.int32),
            np.zeros(len(steps), np.uint16),
            np.empty((len(steps), len(outputs)), np.int32),
            np.zeros((len(steps), self.layout.state_size if keep_states else 0), np.uint8),
        )
        front, inputs, strays = self.front, steps.inputs, np.zeros(len(steps), bool)
        if front.projection:  # it has no state, so all steps pass through it at once
            cells, strays = front.convert(inputs)
            front, inputs = front.behind, cells.astype(np.int32)
        runner(self.kind.rule)(
            self.view,
            (front.scales, front.raw, np.empty(len(front.columns), front.cell_type)),
            (steps.verbs, inputs, steps.arguments, strays),
            (classes, outputs, state if len(state) else np.zeros(1, np.uint8)),
            (trace.results, trace.identities, trace.outputs, trace.states),
        )
        return trace
