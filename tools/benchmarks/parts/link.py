"""How well the link uses the line, on a simulated Uno and in simulated time."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import numpy as np

import evomatrix
from benchmarks.bench import Bench, Row
from evomatrix.link.device import Device, connect
from evomatrix.link.ports import BAUD
from evomatrix.virtual.avr import AvrBoard
from evomatrix.virtual.ports import SimulatedLine
from evomatrix.virtual.sim import build_model

VECTORS = 2000
LATENCIES = (0.0, 0.016)
LINE_RATE = BAUD / 10  # bytes a second, with a start bit and a stop bit


def measure(device: Device, job: Callable[[], object], vector_bytes: int) -> Row:
    """Time a whole command on an open port. Bytes that had to be sent again do not count."""
    channel = device.channel
    started, carried, retries = device.line.now(), channel.carried, channel.retries
    job()
    seconds = device.line.now() - started
    return {
        "vectors/s": round(VECTORS / seconds),
        "line used": f"{(channel.carried - carried) / seconds / LINE_RATE:.1%}",
        "by vectors alone": f"{VECTORS * vector_bytes / seconds / LINE_RATE:.1%}",
        "retries": channel.retries - retries,
    }


def run(bench: Bench) -> Iterator[Row]:
    for table, train, _ in bench.splits():
        chosen = np.random.default_rng(0).integers(len(train), size=VECTORS)
        values, labels = train.values[chosen], train.require_labels()[chosen]
        try:
            model = evomatrix.new(train, board="uno")
            image = build_model(model)
        except evomatrix.EvomatrixError:
            continue  # the table is too large for an Uno
        size = values.shape[1] * model.front.input_bits // 8
        for latency in LATENCIES:
            with (
                closing(AvrBoard(image.segments)) as board,
                connect(SimulatedLine(board, latency)) as device,
            ):
                jobs = {
                    "teach": partial(evomatrix.teach, model, values, labels, port=device),
                    "stream": partial(evomatrix.stream, model, values, port=device),
                }
                for command, job in jobs.items():
                    case: Row = {"table": table, "inputs": values.shape[1], "command": command}
                    figures = measure(device, job, size)
                    yield case | {"latency ms": round(1000 * latency)} | figures
