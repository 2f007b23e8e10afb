"""Files of format 1 as a release wrote them, which every later release must open.

Each has a model file, the states that boards saved, and a record of what they held and answered.
"""

import json
import shutil
import zlib
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import evomatrix
from evomatrix.arithmetic.twin import Verb
from evomatrix.link import backups
from evomatrix.link.device import Resident
from evomatrix.link.lockstep import linked_state
from evomatrix.model.kinds import KINDS
from evomatrix.model.steps import Steps
from evomatrix.targets.stress import extreme_steps, ordinary_inputs
from signal_support import recordings
from specimens import first_specimen, specimen
from store_bench import SCHEMES, Bench, small_store
from support import blobs

FOLDER = Path(__file__).parent / "format_1"


def _evolved():
    return evomatrix.evolve(*blobs(), generations=2, select="both")


def _searched():
    """A model of a timed file, which keeps the designs that were tried."""
    data = recordings()
    rows = [[row / 50, *data.values[row], data.labels[row]] for row in range(len(data.values))]
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "log.csv")
        np.savetxt(path, rows, "%s", ",", header="time,a (g),b (g),label", comments="")
        return evomatrix.fit(path, ram=600)


#: These have parts of a header that the first specimen of each kind lacks.
EXTRAS = {"evolved": _evolved, "searched": _searched} | {
    name: partial(specimen, name) for name in ("window-capture", "window-fft", "evolutive-behind")
}


def answers(model, inputs):
    trace = model.copy().run(Steps.of(Verb.PREDICT, np.array(inputs)))
    return {
        "names": model.read(trace).labels.tolist(),
        "results": np.hstack([trace.results, trace.outputs]).tolist(),
    }


def add_missing(kinds=()):
    """Keep the first specimen of some kinds, or of all, and return the names that were added."""
    wanted = {kind: partial(first_specimen, kind) for kind in kinds or KINDS}
    wanted |= {} if kinds else EXTRAS
    missing = [name for name in wanted if not (FOLDER / name).exists()]
    for name in missing:
        with TemporaryDirectory() as scratch:
            (folder := Path(scratch, name)).mkdir()
            _write(folder, wanted[name]())
            shutil.copytree(folder, FOLDER / name)
    return missing


def _write(folder, model):
    evomatrix.save(model, folder / "model.evm")
    model = evomatrix.load(folder / "model.evm")
    inputs = ordinary_inputs(model.front, np.arange(12), np.random.default_rng(0)).tolist()
    record = {"facts": evomatrix.inspect(model), "inputs": inputs, "said": answers(model, inputs)}
    if not model.frozen and folder.name in KINDS:
        *earlier, learned = _two_lessons(model)
        record |= {
            "saved_crc": zlib.crc32(learned.memory),
            "saved_said": answers(learned, inputs),
            "stores": _write_boards(folder, model, [*earlier, learned]),
        }
        state = linked_state(learned)
        with patch.object(backups, "backup_folder", lambda: folder):
            kept = backups.keep(Resident(1, "m", model.fingerprint, len(state), 0), state, None)
        kept.rename(folder / "backup.state")
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items()]
    (folder / "record.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def _two_lessons(model):
    """The model after each of two steps that change its memory. A board saves nothing else."""
    steps, grown = extreme_steps(model, 300), [model]
    for step in np.flatnonzero(np.isin(steps.verbs, (Verb.LEARN, Verb.OBSERVE))):
        after = grown[-1].copy()
        after.run(steps[step : step + 1])
        after.buffer[model.layout.memory.size :] = model.buffer[model.layout.memory.size :]
        if after.memory != grown[-1].memory and len(grown) < 3:
            grown.append(after)
    assert len(grown) == 3, f"{model} learns nothing"
    return grown[1:]


def _write_boards(folder, model, lessons):
    """A board takes a compilation to read, so only the usual kind gets one of every scheme."""
    place = list(KINDS).index(model.kind.name)
    stores = {}
    for scheme in [SCHEMES[place % len(SCHEMES)]] if place else SCHEMES:
        store = small_store(model, scheme)
        with closing(Bench(folder.parent, model, store, flags=())) as bench:
            for learned in lessons:
                bench.change(learned.memory)
                assert bench.save()
            scheme = bench.geometry.scheme
            # A journal's record matters only if the power went while it was being applied.
            image = bench.writes[-1][0] if scheme == "journal" else bench.image
        (folder / f"{scheme}.bin").write_bytes(image.rstrip(b"\xff"))
        stores[scheme] = asdict(store)
    return stores
