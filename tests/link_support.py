"""Boards and lines for the tests of the serial link."""

import random
from contextlib import closing

import evomatrix
from evomatrix.link.errors import LinkLost
from evomatrix.virtual.host_board import HostBoard
from evomatrix.virtual.ports import SimulatedLine
from support import SANITIZE, blobs, need

BOOT_NOISE = b"ets Jun  8 2016 00:22:57\r\nrst:0x1 (POWERON_RESET)\r\n\xfe\x00\x80\x01\x00\x03\x80"


def learner(inputs=16, classes=4, rows=300, **recipe):
    """An empty model, and synthetic vectors with their labels."""
    values, labels = blobs(rows, inputs, classes, noise=60)
    return evomatrix.new(values, **{"ram": 600, **recipe}), values, labels


def learned(model, values, labels):
    """What the emulator alone makes of some lessons."""
    model = model.copy()
    evomatrix.learn(model, values, labels)
    return model


def host_board(models, sanitized=True, **how):
    need("gcc")
    return closing(HostBoard(models, compiler=("gcc", *SANITIZE * sanitized), **how))


def line_to(board, latency=0.0):
    """A line in simulated time. Making one resets the board, as opening an Uno's port does."""
    return SimulatedLine(board, latency, step=0.002)


def sketch(loop, setup="", names=("model",)):
    """C for the host board. Each model's state is called by the model's name."""
    return "\n".join(
        [
            '#include "sketch.h"\n#include "evomatrix_port.h"',
            *(f'#include "{name}.h"\nstatic {name}_t {name};' for name in names),
            "void setup(void) {",
            *(f"{name}_begin(&{name});" for name in names),
            setup + "}\nvoid loop(void) {",
            *(f"{name}_poll(&{name});" for name in names),
            loop + "}\n",
        ]
    )


class Tap:
    """A line that passes the bytes each way through a function."""

    def __init__(self, line, sent=bytes, received=bytes):
        self.line, self.sent, self.received, self.now = line, sent, received, line.now

    def write(self, content):
        self.line.write(self.sent(content))

    def read(self, timeout):
        return self.received(self.line.read(timeout))


def noisy(line, share, seed=0):
    """Drops or flips a share of the bytes in both directions, after a burst of boot noise."""
    rng, boot = random.Random(seed), [BOOT_NOISE]

    def spoil(content):
        spoilt = bytearray()
        for byte in content:
            if rng.random() >= share:
                spoilt.append(byte)
            elif rng.random() < 0.5:
                spoilt.append(byte ^ 1 << rng.randrange(8))
        return bytes(spoilt)

    line.write(BOOT_NOISE)
    return Tap(line, spoil, lambda content: (boot.pop() if boot else b"") + spoil(content))


def after_bytes(line, count, happen):
    """Calls `happen` once, when so many bytes have been sent."""
    left = [count]

    def sent(content):
        if 0 <= left[0] < len(content):
            line.write(content[: left[0]])
            content, left[0] = content[left[0] :], -1
            happen()
        left[0] -= len(content)
        return content

    return Tap(line, sent)


def pull_the_cable():
    raise LinkLost("The connection broke.")
