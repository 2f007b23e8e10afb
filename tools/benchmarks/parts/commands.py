"""Seconds for each command that works on files, from its start to its exit."""

from collections.abc import Iterator
from functools import partial

from benchmarks.bench import Bench, Row
from benchmarks.sizes import at_each_size, command, workplace

JOBS = [
    "new --like table.csv -o out.evm",
    "learn m.evm table.csv -o out.evm",
    "predict m.evm table.csv",
    "eval m.evm table.csv",
    "inspect m.evm",
    "classes m.evm --rename c0 idle -o out.evm",
    "merge m.evm m.evm -o out.evm",
    "ask expert.evm x0=500 x1=200 --no-learn",
    "select strings.txt --share 25%",
    "export m.evm --name m -o c",
    "verify m.evm table.csv --target host",
    "report m.evm table.csv -o m.html",
    "fit table.csv -o out.evm",
    "fit table.csv --board mega --ram 3000 -o out.evm",
    "fit table.csv --kind mlp -o out.evm",
    "fit table.csv --frozen -o out.evm",
    "fit recording.csv -o out.evm",
    "evolve table.csv --generations 3 -o out.evm",
]


def run(bench: Bench) -> list[Row]:
    def measure(size: str, lines: list[str]) -> Iterator[str]:
        with workplace(size):
            for line in lines:
                yield f"{bench.seconds(partial(command, line)):.1f}"

    return at_each_size(bench, JOBS, measure)
