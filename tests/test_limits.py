"""Input at each limit in docs/limits.md works. Past it, it is refused within caps, in one line."""

import json
import os
import re
import resource
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import evomatrix
from evomatrix.arithmetic import kind
from evomatrix.codegen.text import MAX_MODEL_NAME
from evomatrix.data import hand_written, header, sources, strings, text
from evomatrix.files import MAX_BYTES
from evomatrix.link import live
from evomatrix.model import file, names
from evomatrix.signals import window
from evomatrix.symbols import coding
from fuzzing import forged

ROOM = 300 << 20  # bytes of address space, beyond what Python and the libraries take
CPU_SECONDS = 15  # for each case, so that one which does the work first is ended
NEW = "new -o out.evm --inputs 4 --range 0:9"
CASES = {
    "inputs": ("new -o out.evm --inputs 2000000000 --range 0:9", "2,?048"),
    "inputs in data": ("fit wide.csv --form table -o out.evm", "2,?048"),
    "rows": (f"{NEW} --set rows=2000000000", "4,?096"),
    "classes": (f"{NEW} --set classes=1025", "1,?024"),
    "classes in data": ("fit ids.csv --label label -o out.evm", "1,?024"),
    "classes to learn": ("learn m.evm ids.csv --label label", "at most"),
    "class's name": (f"learn m.evm few.csv --as {'é' * 101}", "200 bytes"),
    "treatment": (f"ask expert.evm x0 --diagnosis a --treatment {'é' * 501}", "1,?000 bytes"),
    "alphabet": ("select symbols.txt", "254 symbols"),
    "strings": ("fit strings.txt --coding exclusive --length 1024 -o out.evm", "134,217,728"),
    "model's name": (f"export m.evm -o out --name {'m' * 41}", "40"),
    "magnitude": ("fit vast.csv -o out.evm", "1e\\+31"),
    "window": ("fit few.csv -o out.evm --window 2000000000", "4,?096"),
    "hop": ("fit few.csv -o out.evm --window 8 --hop 2000000000", "65,?535"),
    "channels": ("fit channels.csv -o out.evm --window 8", "64"),
    "rate": ("fit few.csv -o out.evm --rate 1e999", "--rate"),
    "columns": ("predict m.evm wider.csv", "20,000"),
    "line": ("predict m.evm line.csv", "a line of over"),
    "folder": ("predict m.evm crowded", "100,000 files"),
    "data file": ("predict m.evm huge", "1,024 MiB"),
    "endless data": ("predict m.evm /dev/zero", "memory"),
    "table": ("new --kind threshold --table line.csv -o out.evm", "too large"),
    "model file": ("inspect huge", "64 MiB"),
    "endless model file": ("inspect /dev/zero", "64 MiB"),
    "model's header": ("inspect wordy.evm", "header is too long"),
    "model's nesting": ("inspect nested.evm", "damaged"),
    "model's shape": ("inspect swollen.evm", "damaged"),
    "backup": ("push m.evm --port none --state huge", "64 MiB"),
    "board file": (f"{NEW} --board nested.toml", "does not describe a board"),
    "file in the way": ("learn m.evm few.csv --as a -o huge", "not a model file"),
}


def make_files(folder):
    def table(name, rows, header=""):
        (folder / name).write_text(header + "".join(f"{row}\n" for row in rows), "utf-8")

    def numbers(rows, columns):
        values = np.random.default_rng(0).integers(9, size=(rows, columns))
        return (",".join(map(str, row)) for row in values)

    table("few.csv", numbers(40, 4))
    table("channels.csv", numbers(40, window.MAX_CHANNELS + 1))
    table("wide.csv", numbers(4, kind.MAX_INPUTS + 1))
    table("wider.csv", numbers(2, header.MAX_COLUMNS + 1))
    table("ids.csv", (f"{row},c{i}" for i, row in enumerate(numbers(5000, 4))), "a,b,c,d,label\n")
    table("vast.csv", ["1e31,x", "2e31,y"], "a,label\n")
    table("line.csv", ["1," * (hand_written.MAX_CHARS // 2 + 1)])
    table("symbols.txt", map(chr, range(0x4E00, 0x4E01 + coding.MAX_SYMBOLS)))
    table("strings.txt", ["ab"] * (strings.MAX_VALUES // 2048 + 1))
    (folder / "crowded").mkdir()
    for number in range(sources.MAX_FILES + 1):  # links are far quicker to make than files
        os.link(folder / ("few.csv", "vast.csv")[number % 2], folder / f"crowded/{number}.csv")
    table("nested.toml", ["usb = " + "[" * 100_000])
    with (folder / "huge").open("wb") as sparse:
        sparse.truncate(text.MAX_FILE_BYTES + 1)

    content = file.encode(evomatrix.new(inputs=4, ranges=[(0, 9)]))
    nested = content[:6] + (10**6).to_bytes(4, "little") + b"[" * 10**6 + bytes(4)
    for name, made in {
        "m.evm": content,
        "expert.evm": file.encode(evomatrix.new(inputs=4, ranges=[(0, 9)], kind="expert")),
        "nested.evm": forged(nested),
        "wordy.evm": forged(content, lambda header: header.update(x=" " * file.MAX_HEADER)),
        "swollen.evm": forged(content, lambda header: header["params"].update(rows=2**40)),
    }.items():
        (folder / name).write_bytes(made)


def run_capped():
    """The child: every case under the cap."""
    from click.testing import CliRunner

    from evomatrix.cli import main

    evomatrix.fit, evomatrix.export, evomatrix.push  # noqa: B018 (imported before the cap)
    for name in ("m.evm", "expert.evm"):  # compiled before the caps
        evomatrix.load(name).predict([0] * 4)
    taken = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (taken + ROOM, taken + ROOM))
    outcomes = {}
    for name, (command, _) in CASES.items():
        print(name, file=sys.stderr, flush=True)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        result = CliRunner().invoke(main, shlex.split(command))
        outcomes[name] = result.exit_code, result.stderr or repr(result.exception)
        del result  # its traceback holds whatever the command had read
    print(json.dumps(outcomes))


def test_input_past_a_limit_is_refused_under_caps_on_memory_and_time(tmp_path):
    make_files(tmp_path)
    before = {path.name: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, __file__], cwd=tmp_path, env=one_thread, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    wrong = {
        name: said
        for name, (status, said) in json.loads(done.stdout).items()
        if status != 2 or not re.search(f"Error: .*({CASES[name][1]}).*\n$", said)
    }
    assert not wrong
    assert {path.name: path.stat().st_mtime_ns for path in tmp_path.iterdir()} == before


def test_the_largest_model_learns_and_is_saved(tmp_path):
    values = np.random.default_rng(0).integers(1000, size=(kind.MAX_CLASSES, kind.MAX_INPUTS))
    labels = [f"{number:é>{names.MAX_NAME_BYTES // 2}}" for number in range(len(values))]
    largest = evomatrix.new(values, labels, options={"rows": kind.MAX_ROWS})
    largest.learn(values[-20:], labels[-20:])
    evomatrix.save(largest, tmp_path / "m.evm")
    assert evomatrix.load(tmp_path / "m.evm").predict(values[-1]).labels[0] == labels[-1]


def test_the_widest_file_is_read(tmp_path):
    cell = "1." + "0" * (text.MAX_LINE_CHARS // header.MAX_COLUMNS - 3)
    (tmp_path / "wide.csv").write_text(3 * (",".join([cell] * header.MAX_COLUMNS) + "\n"))
    assert evomatrix.read(tmp_path / "wide.csv").values.sum() == 3 * header.MAX_COLUMNS
    chosen = evomatrix.read(tmp_path / "wide.csv", columns=[*range(1, kind.MAX_INPUTS + 1)])
    assert chosen.values.shape == (3, kind.MAX_INPUTS)


def test_a_large_hand_written_table_is_read(tmp_path):
    (tmp_path / "t.csv").write_text("".join(f"r{i}" + ",1" * 500 + "\n" for i in range(2000)))
    assert np.shape(hand_written.read_table(tmp_path / "t.csv")) == (2000, 501)


def test_a_pipe_that_is_far_ahead_has_to_wait(monkeypatch):
    monkeypatch.setattr(live, "MOST_WAITING", 8)
    full = threading.Event()

    def source():
        for number in range(1000):
            if number == 8:
                full.set()
            yield number

    batches = live.as_they_come(source(), patience=60)
    assert full.wait(60)
    batches = list(batches)
    assert max(map(len, batches)) <= 9  # one was taken before the rest were counted
    assert [number for batch in batches for number in batch] == list(range(1000))


@pytest.mark.parametrize(
    ("what", "limit"),
    [
        ("inputs", kind.MAX_INPUTS),
        ("rows", kind.MAX_ROWS),
        ("classes", kind.MAX_CLASSES),
        ("a class's name", names.MAX_NAME_BYTES),
        ("a treatment", names.MAX_TREATMENT_BYTES),
        ("a model's name in C", MAX_MODEL_NAME),
        ("channels", window.MAX_CHANNELS),
        ("a window", window.MAX_LENGTH),
        ("a hop", window.MAX_HOP),
        ("an alphabet of [strings](strings.md#files)", coding.MAX_SYMBOLS),
        ("strings", strings.MAX_VALUES),
        ("a data file", text.MAX_FILE_BYTES >> 20),
        ("a line", text.MAX_LINE_CHARS),
        ("columns", header.MAX_COLUMNS),
        ("files in a folder", sources.MAX_FILES),
        ("a hand-written table", hand_written.MAX_CHARS),
        ("a model, backup or board file", MAX_BYTES >> 20),
        ("a model file's header", file.MAX_HEADER >> 20),
    ],
)
def test_the_manual_states_the_limit(what, limit):
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
    assert f"| {what} | {limit:,} " in page


if __name__ == "__main__":
    run_capped()
