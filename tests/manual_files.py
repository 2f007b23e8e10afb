"""Small synthetic files under the names that the manual's commands use."""

import shutil
from pathlib import Path

import numpy as np

import evomatrix
from signal_support import hum, recordings
from support import blobs, write_csv

TESTS = Path(__file__).parent


def write_all(folder):
    values, labels = blobs(rows=150)
    for name in ("train", "test", "readings", "data", "few-labels", "lessons"):
        write_csv(folder / f"{name}.csv", values, labels)
    write_csv(folder / "unlabelled.csv", values)
    for name, label in (("apple", "c1"), ("banana", "c2")):
        write_csv(folder / f"{name}.csv", values[labels == label])
    for name in ("m", "pump"):
        evomatrix.save(evomatrix.fit(folder / "train.csv"), folder / f"{name}.evm")
    (folder / "broken.csv").write_text("a,b,label\n1,2,x\n3,abc,y\n" + "5,6,x\n" * 4)
    (folder / "indexed/day1").mkdir(parents=True)
    write_csv(folder / "indexed/day1/a.csv", values)
    write_csv(folder / "dump.csv", *blobs(rows=60, inputs=9))
    log = np.column_stack([values, values @ [0.01, 0.02, 0, -0.01]])
    np.savetxt(folder / "log.csv", log, "%g", ",", header="a,b,c,d,temp", comments="")

    rng = np.random.default_rng(0)
    glyphs = rng.integers(2, size=(3, 35))
    write_csv(folder / "glyphs.csv", glyphs, "abc")
    write_csv(folder / "noisy.csv", glyphs ^ (rng.random(glyphs.shape) < 0.08))

    signal = recordings()
    for number in np.unique(signal.recordings):
        take = signal.take(signal.recordings == number)
        rows = np.column_stack([np.arange(len(take)) * 10, take.values])
        for root in ("recordings", "more_recordings", "normal"):
            (path := folder / root / take.labels[0]).mkdir(parents=True, exist_ok=True)
            np.savetxt(path / f"take{number}.csv", rows, "%g", ",", header="ms,x,y", comments="")
    rows = np.column_stack([np.arange(400) * 10, hum(rng, 14, 400)])
    np.savetxt(folder / "loose_blade.csv", rows, "%g", ",", header="ms,x,y", comments="")

    shutil.copy(TESTS / "strings/frescoes.txt", folder)
    shutil.copytree(TESTS.parent / "examples/diagnosis", folder / "examples/diagnosis")
