"""Seconds for each command that talks to a board, and in brackets what its bytes need of the line.

The board is an Uno in simavr behind a pty, which runs in real time.
"""

import os
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory

import evomatrix
from benchmarks import sizes
from benchmarks.bench import Bench, Row, from_tests
from benchmarks.parts.link import LINE_RATE
from benchmarks.sizes import Form, Shape
from evomatrix.virtual.avr import AvrBoard
from evomatrix.virtual.bootloaders import bootloader
from evomatrix.virtual.ports import PtyPort
from evomatrix.virtual.sim import build_model
from evomatrix.virtual.sketch import build_sketch

LESSONS = Form(Shape(4, 3, 2), Shape(100, 6, 2))  # ten times either still fits an Uno
WATCHED = 40  # vectors, of which the example sketch reads ten a second
JOBS = [
    "sim m.evm",
    "flash m.evm --board uno",
    "teach m.evm table.csv",
    "stream m.evm table.csv",
    "verify m.evm table.csv",
    f"monitor m.evm --rows {WATCHED}",
    "pull m.evm -o out.evm",
    "push m.evm",
    "capture -o out.csv --rows ROWS",
]
PRINTER = 'void setup() { Serial.begin(115200); }\nvoid loop() { Serial.print(F("%s\\n")); }\n'


def run(bench: Bench) -> list[Row]:
    def measure(size: str, lines: list[str]) -> Iterator[str]:
        with TemporaryDirectory() as folder, chdir(folder):
            yield from _measure(bench, LESSONS.at(size), lines, settings)

    with TemporaryDirectory() as home:
        settings = os.environ | from_tests("offline_platformio").install(Path(home))
        settings["EVOMATRIX_BACKUPS"] = home
        return sizes.at_each_size(bench, JOBS, measure, rehearse=False)


def _measure(
    bench: Bench, shape: Shape, lines: list[str], settings: dict[str, str]
) -> Iterator[str]:
    values, labels = sizes.table(shape)
    sizes.write("table.csv", values, labels)
    model = evomatrix.new(evomatrix.read("table.csv", rate=100), board="uno", form="table")
    evomatrix.save(model, "m.evm")
    firmware, vector = build_model(model), shape.columns * model.front.input_bits // 8
    printed, sketch = ",".join(map(str, values[0])), Path("printer/printer.ino")
    sketch.parent.mkdir()
    sketch.write_text(PRINTER % printed)
    needs = {
        "flash": 2 * firmware.flash,  # it is written, and read back
        "teach": shape.rows * vector,
        "stream": shape.rows * vector,
        "verify": 2 * shape.rows * vector,  # each row is predicted, and learned
        "monitor": WATCHED * vector,
        "pull": len(model.state),
        "push": 2 * len(model.state),  # with the backup
        "capture": shape.rows * (len(printed) + 1),
    }
    for line in lines:
        if (name := line.split()[0]) == "sim":
            yield f"{bench.seconds(partial(_await_port, line)):.1f}"
            continue
        image = build_sketch(sketch) if name == "capture" else firmware
        with PtyPort(AvrBoard(image.segments, bootloader=bootloader("atmega328p"))) as port:
            whole = f"{line.replace('ROWS', str(shape.rows))} --port {port.name}"
            taken = bench.seconds(partial(sizes.command, whole, settings))
        yield f"{taken:.1f} ({needs[name] / LINE_RATE:.1f})"


def _await_port(line: str) -> None:
    with Popen(sizes.command_line(line), stdout=PIPE, stderr=DEVNULL) as board:
        assert board.stdout
        if not board.stdout.readline():
            raise RuntimeError(f"`{line}` printed no port")
        board.terminate()
