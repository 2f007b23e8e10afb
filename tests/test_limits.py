"""Input past each limit in docs/limits.md is refused in one line, under a cap on memory."""

import json
import os
import re
import resource
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import evomatrix
from evomatrix.arithmetic import kind
from evomatrix.codegen.text import MAX_MODEL_NAME
from evomatrix.data import hand_written, header, sources, text
from evomatrix.files import MAX_BYTES
from evomatrix.model import file, model
from evomatrix.signals import window
from fuzzing import forged

ROOM = 300 << 20  # bytes of address space, beyond what Python and the libraries take
CPU_SECONDS = 300  # only so that a hang ends
NEW = "new -o out.evm --inputs 4 --range 0:9"
CASES = {
    "inputs": ("new -o out.evm --inputs 2000000000 --range 0:9", "2,?048"),
    "inputs in data": ("fit wide.csv --form table -o out.evm", "2,?048"),
    "rows": (f"{NEW} --set rows=2000000000", "4,?096"),
    "classes": (f"{NEW} --set classes=1025", "1,?024"),
    "classes in data": ("fit ids.csv --label label -o out.evm", "1,?024"),
    "classes to learn": ("learn m.evm ids.csv --label label", "at most"),
    "class's name": (f"learn m.evm few.csv --as {'é' * 101}", "200 bytes"),
    "model's name": (f"export m.evm -o out --name {'m' * 41}", "40"),
    "magnitude": ("fit vast.csv -o out.evm", "1e\\+31"),
    "window": ("fit few.csv -o out.evm --window 2000000000", "4,?096"),
    "hop": ("fit few.csv -o out.evm --window 8 --hop 2000000000", "65,?535"),
    "channels": ("fit channels.csv -o out.evm --window 8", "64"),
    "rate": ("fit few.csv -o out.evm --rate 1e999", "--rate"),
    "columns": ("predict m.evm wider.csv", "20,000"),
    "line": ("predict m.evm line.csv", "a line of over"),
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
    table("nested.toml", ["usb = " + "[" * 100_000])
    with (folder / "huge").open("wb") as sparse:
        sparse.truncate(text.MAX_FILE_BYTES + 1)

    content = file.encode(evomatrix.new(inputs=4, ranges=[(0, 9)]))
    nested = content[:6] + (10**6).to_bytes(4, "little") + b"[" * 10**6 + bytes(4)
    for name, made in {
        "m.evm": content,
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
    taken = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (taken + ROOM, taken + ROOM))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    outcomes = {}
    for name, (command, _) in CASES.items():
        result = CliRunner().invoke(main, shlex.split(command))
        outcomes[name] = result.exit_code, result.stderr or repr(result.exception)
        del result  # its traceback holds whatever the command had read
    print(json.dumps(outcomes))


def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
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


def test_a_folder_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 2)
    for name in "abc":
        (tmp_path / f"{name}.csv").touch()
    with pytest.raises(evomatrix.EvomatrixError, match="over 2 files"):
        evomatrix.read(tmp_path)


@pytest.mark.parametrize(
    ("what", "limit"),
    [
        ("inputs", kind.MAX_INPUTS),
        ("rows", kind.MAX_ROWS),
        ("classes", kind.MAX_CLASSES),
        ("a class's name", model.MAX_NAME_BYTES),
        ("a treatment", model.MAX_TREATMENT_BYTES),
        ("a model's name in C", MAX_MODEL_NAME),
        ("channels", window.MAX_CHANNELS),
        ("a window", window.MAX_LENGTH),
        ("a hop", window.MAX_HOP),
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
