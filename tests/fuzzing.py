"""Hostile models for the fuzz tests, and an emulator that checks its bounds.

`tools/fuzz.py` raises EFFORT and changes SEED.
"""

import json
import os
import random
import struct
import zlib
from contextlib import suppress
from unittest.mock import patch

import numpy as np
from hypothesis import seed, settings

from evomatrix import EvomatrixError
from evomatrix.arithmetic.layout import Layout
from evomatrix.arithmetic.twin import Verb
from evomatrix.model.file import decode, encode
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps, runner
from specimens import specimen

EFFORT = int(os.environ.get("EVOMATRIX_FUZZ_EFFORT", "1"))
SEED = int(os.environ.get("EVOMATRIX_FUZZ_SEED", "0"))
LONGEST_STEP = 2_000_000  # reads of the state; a specimen's step that takes more is hanging


def examples(count):
    """Sets how long hypothesis tries."""
    return lambda test: seed(SEED)(settings(max_examples=count * EFFORT)(test))


def rng_for(name):
    return random.Random(f"{SEED} {name}")


def header_and_state(content):
    end = 10 + int.from_bytes(content[6:10], "little")
    return [json.loads(content[10:end]), content[end:-4]]


def forged(content, change=None):
    """A model file with a change to its header, if one is given, and a true checksum."""
    body = content[:-4]
    if change:
        header, state = header_and_state(content)
        change(header)
        text = json.dumps(header).encode()
        body = body[:6] + struct.pack("<I", len(text)) + text + state
    return body + struct.pack("<I", zlib.crc32(body))


def _members(model):
    return [m for m in model.layout.memory.members + model.layout.live.members if m.size]


def spoil(model, rng):
    """Overwrite an element, a row or the whole of one field, mostly with a value on an edge."""
    array = getattr(model.view, rng.choice(_members(model)).field.name)
    ends, flat = np.iinfo(array.dtype), array.reshape(-1)
    value = rng.choice(
        [
            rng.choice([0, 1, -1, ends.min, ends.max, ends.max // 2]),
            rng.choice(list(model.params.values())) + rng.randint(-1, 1),
            int(rng.choice(flat)) + rng.randint(-1, 1),
            rng.randint(ends.min, ends.max) >> rng.randrange(ends.bits),
        ]
    )
    value, style = np.int64(value).astype(array.dtype), rng.randrange(5)
    if style == 0:
        array[:] = value
    elif style == 1:
        array[rng.randrange(len(array))] = value
    else:
        flat[rng.randrange(len(flat))] = value


def with_hostile_state(model, rng, tries):
    """A copy that has taken every one of so many spoilings that `is_sound` lets through."""
    model = model.copy()
    for _ in range(tries):
        before = model.buffer.copy()
        spoil(model, rng)
        if not model.is_sound():
            model.buffer[:] = before
    return model


def with_extreme_state(model, rng, end):
    """A copy with each field at its "min" or "max", if `is_sound` lets that through."""
    model = model.copy()
    for member in rng.sample(_members(model), len(_members(model))):
        before, array = model.buffer.copy(), getattr(model.view, member.field.name)
        array[:] = getattr(np.iinfo(array.dtype), end)
        if not model.is_sound():
            model.buffer[:] = before
    return model


def hostile_states(model, rng, count):
    """The two extremes, and so many more."""
    return [with_extreme_state(model, rng, end) for end in ("max", "min")] + [
        with_hostile_state(model, rng, rng.choice([4, 15, 60])) for _ in range(count)
    ]


def with_hostile_params(model, rng, name):
    """A copy with another value for a parameter, and often for more, or None if it is too large.

    Its state is cut or padded to the new layout, so that the size does not give it away.
    """
    kind, params = model.kind, dict(model.params)
    for key in [name, *rng.sample(list(params), rng.choice([0, 0, 1]))]:
        low, high, now = *kind.params[key][:2], params[key]
        values = {low, high, now - 1, now + 1, now // 2, now * 2, now + 4}
        params[key] = rng.choice(sorted(v for v in values - {now} if low <= v <= high) or [now])
    try:
        size = Layout(kind.fields(params), params, False).size
    except (ValueError, LookupError, ArithmeticError):
        return None  # `load` meets the same, and refuses the file
    if size > 4 * model.layout.size + 2000:
        return None
    other = Model(kind, params, model.front, frozen=model.frozen, names=model.names)
    for field in {m.field.name for m in _members(model)} & {m.field.name for m in _members(other)}:
        old, new = getattr(model.view, field), getattr(other.view, field)
        if old.ndim == new.ndim:
            shared = tuple(map(slice, np.minimum(old.shape, new.shape)))
            new[shared] = old[shared]
    outputs = len(getattr(other.view, "outputs", ()))
    other.output_names = [f"y{i}" for i in range(outputs)]
    return other


class _Checked(np.ndarray):
    """Reads and writes as in compiled code, but refuses any index that C would."""

    reads = 0

    def __getitem__(self, index):
        _Checked.reads += 1
        assert _Checked.reads < LONGEST_STEP, "a step does not end"
        found = super().__getitem__(self._inside(index))
        return found if isinstance(found, np.ndarray) else np.int64(found)

    def __setitem__(self, index, value):
        super().__setitem__(self._inside(index), np.asarray(value).astype(self.dtype))

    @staticmethod
    def _inside(index):
        for part in index if type(index) is tuple else (index,):
            if isinstance(part, int | np.integer) and part < 0:
                raise IndexError(f"index {part} is before the array")
        return index


def _checked_runner(rule):
    def run(m, front, steps, watched, trace):
        fields = {k: v.view(_Checked) for k, v in m._asdict().items() if isinstance(v, np.ndarray)}
        scales, raw, x = front
        with np.errstate(divide="raise", over="ignore"):
            runner(rule).py_func(
                m._replace(**fields), (scales, raw, x.view(_Checked)), steps, watched, trace
            )

    return run


def run_checked(model, steps, reads):
    """Take steps in plain Python, one of each verb first, until the state is read so many times."""
    _, firsts = np.unique(steps.verbs, return_index=True)
    steps = Steps.joined([steps[firsts], steps])
    with patch("evomatrix.model.emulator.runner", _checked_runner):
        for step in range(len(steps)):
            _Checked.reads = 0
            trace = model.run(steps[step : step + 1])
            if steps.verbs[step] == Verb.PREDICT:
                model.read(trace)
            reads -= _Checked.reads
            if reads < 0 and step + 1 >= len(firsts):
                break


def opened(content):
    with suppress(EvomatrixError):
        return decode(content, "m.evm")


def hostile_params(name, count):
    """Those of so many tries at each parameter that `load` lets through."""
    model, rng = specimen(name), rng_for(name)
    others = [with_hostile_params(model, rng, key) for key in list(model.params) * count]
    others = {str(other.params): other for other in others if other}
    return [other for other in others.values() if opened(encode(other))]
