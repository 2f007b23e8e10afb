"""A model's store, compiled for the PC over an emulated part whose power can be cut."""

import struct
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

import evomatrix
from evomatrix.codegen.source import Source
from evomatrix.model.store import HEADS, Store
from evomatrix.targets.tools import WARNINGS, run_compiler
from support import SANITIZE, digits, need

SDK = Path(__file__).parent / "store_sdk"
DRIFT, STREAMED, LESSON, ASKED, FORCED = range(1, 6)
BYTE, PROGRAM, ERASE = range(3)
SECTOR = 4096
SCHEMES = ("journal", "copies", "sectors")

#: Flash has just its two sectors here, so that a few saves go all the way round.
STORES = {
    "journal": Store("own", 1024, 100_000),
    "copies": Store("own", 2048, 100_000, start=16),
    "nvs": Store("nvs", 0x5000, 100_000),
    "esp8266": Store("esp8266", 2 * SECTOR, 100_000, 0x100000, SECTOR),
    "rp2040": Store("rp2040", 2 * SECTOR, 100_000, 0x100000, SECTOR, 256),
    "mbed": Store("mbed", 2 * SECTOR, 10_000, 0xF0000, SECTOR),
}


@cache
def real_data():
    """The digits at a quarter of their size: 16 inputs."""
    images, labels, *_ = digits()
    return images.reshape(-1, 4, 2, 4, 2).sum(axis=(2, 4)).reshape(-1, 16), labels


def exported():
    """A model of an Uno's default size, which has had a few lessons before it is flashed."""
    values, labels = real_data()
    model = evomatrix.new(values, labels, board="uno")
    model.learn(values[:12], labels[:12])
    return model


def lessons(model, rows):
    """The memory after each lesson."""
    values, labels = real_data()
    trace = model.run(model.lessons(values[rows], labels[rows]), keep_states=True)
    return [state[: model.layout.memory.size].tobytes() for state in trace.states]


def with_memory(model, memory):
    copy = model.copy()
    copy.buffer[: len(memory)] = np.frombuffer(memory, np.uint8)
    return copy


def write_c(folder, model, store, main):
    """Write the model and a main that includes the store, and return the main's path."""
    source = Source(model, "m", store)
    files = source.files()
    model_c = source.render("model/model.c.j2").split("\n", 1)[1]
    files["m.c"] = source.stitch_text(model_c + main.replace('#include "m.c"\n', ""))
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder / "m.c"


def small_store(model, scheme, flash_driver="esp8266", sector=SECTOR):
    """The smallest store of a scheme. A model that no journal can hold gets two copies."""
    size = model.layout.memory.size
    if scheme == "nvs":
        return STORES["nvs"]
    if scheme == "sectors":
        return Store(flash_driver, 2 * sector * (size // sector + 2), 100_000, sector=sector)
    sizes = range(size if scheme == "journal" else HEADS + 2 * size, 2 * size + 20, 4)
    stores = (Store("own", size, 100_000) for size in sizes)
    return next(store for store in stores if store.holds(model.kind, model.params))


def switch_flags(geometry):
    """For C that tests the store's switches, which stitching has settled and dropped."""
    return [f"-DEVM_{switch}={on:d}" for switch, on in geometry.switches.items()]


def applied(image, write, rng=None):
    """An image after a write. With a random generator, the write is torn."""
    kind, offset, value = write
    after = bytearray(image)
    if kind == BYTE:
        after[offset] = rng.choice([0xFF, value, rng.randrange(256)]) if rng else value
    elif kind == PROGRAM:
        value |= rng.getrandbits(32) if rng else 0
        value &= int.from_bytes(image[offset : offset + 4], "little")
        after[offset : offset + 4] = value.to_bytes(4, "little")
    else:
        raised = (1 << 8 * SECTOR) - 1
        for _ in range(rng.choice([1, 4, 14]) if rng else 0):
            raised &= rng.getrandbits(8 * SECTOR)
        raised |= int.from_bytes(image[offset : offset + SECTOR], "little")
        after[offset : offset + SECTOR] = raised.to_bytes(SECTOR, "little")
    return bytes(after)


class Bench:
    """`image` follows the part. `writes` gathers (image before, write) until it is cleared."""

    def __init__(self, folder, model, store, flags=SANITIZE):
        need("gcc")
        self.model, self.geometry = model, store.geometry(model.kind, model.params)
        self.blank = b"\xff" * (2 * SECTOR if store.driver == "nvs" else store.size)
        source = write_c(folder, model, store, (SDK / "bench.c").read_text("utf-8"))
        shape = [f"-DSTART={store.start}u", f"-DBYTES={len(self.blank)}u", f"-DSECTOR={SECTOR}u"]
        shape += switch_flags(self.geometry)
        program = folder / "bench.exe"
        compiler = ["gcc", "-std=c99", "-pedantic", *WARNINGS, *flags, *shape, "-I", SDK]
        taught = f"-DTAUGHT={not model.kind.untaught:d}"
        run_compiler([*compiler, taught, source, SDK / "device.c", "-o", program])
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.boot(self.blank)

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def boot(self, image=None):
        """Lose the RAM, and return the memory that the board starts with."""
        self.image, self.writes, self.stall = image or self.image, [], 0
        self.found = bool(self._ask("B", data=self.image))
        return self.memory

    def change(self, memory, why=LESSON):
        self._ask("C", why, data=memory)

    def poll(self, ms, every=1):
        self._ask("P", ms, every)

    def request(self, why):
        self._ask("R", why)

    def save(self):
        return bool(self._ask("S"))

    def live(self, samples, every, why):
        """Learn from noise, and return the most wear on any cell. The image is not followed."""
        return self._ask("L", samples, every, why)

    def wear_out(self):
        self._ask("W")

    def _ask(self, command, *numbers, data=b""):
        self.process.stdin.write(struct.pack("<4I", ord(command), *(*numbers, 0, 0, 0)[:3]) + data)
        self.process.stdin.flush()
        read = self.process.stdout.read
        answer, self.busy, self.unsaved, self.failed, stall, count = struct.unpack("<6I", read(24))
        self.stall = max(self.stall, stall / 1e6)
        self.memory = read(self.model.layout.memory.size)
        for write in struct.iter_unpack("<3I", read(12 * count)):
            self.writes.append((self.image, write))
            self.image = applied(self.image, write)
        return answer
