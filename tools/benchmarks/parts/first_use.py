"""Seconds for a command on a tiny input, with every cache empty as after an install, and again."""

import os
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench, Row
from benchmarks.sizes import command, workplace

JOBS = [
    "--help",
    "kinds",
    "boards",
    "doctor",
    "demo",
    "fit table.csv -o out.evm",
    "fit table.csv --frozen -o out.evm",
    "evolve table.csv --generations 3 -o out.evm",
]
CACHES = "NUMBA_CACHE_DIR", "XDG_CACHE_HOME"  # zig and matplotlib use the second


def run(bench: Bench) -> Iterator[Row]:
    with workplace("tiny"):
        for line in bench.chosen(JOBS):
            with TemporaryDirectory() as cache:
                job = partial(command, line, os.environ | dict.fromkeys(CACHES, cache))
                first, again = (f"{bench.seconds(job):.1f}" for _ in range(2))
            yield {"job": f"`{line}`", "first use": first, "again": again}
