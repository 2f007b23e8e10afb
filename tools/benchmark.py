"""Rerun the figures in the docs, and print them as Markdown tables."""

import argparse
import pkgutil
import warnings
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from benchmarks import parts
from benchmarks.bench import Bench, Row
from benchmarks.sizes import SIZES

PARTS = [module.name.replace("_", "-") for module in pkgutil.iter_modules(parts.__path__)]


def markdown(rows: Sequence[Row]) -> str:
    header = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[row.get(key, "") for key in header] for row in rows]
    lines = [[f"{c:,}" if type(c) is int else str(c) for c in line] for line in cells]
    lines = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    add("--data", type=Path, metavar="DIR", help="holds tables/, streams/ and frescoes.txt")
    add("--tables", nargs="+", default=(), metavar="NAME", help="by default, all in DIR")
    add(
        "--only",
        nargs="+",
        default=(),
        metavar="TEXT",
        help="part of a job's or stream's name",
    )
    add("--sizes", nargs="+", default=(), choices=SIZES, help="of the jobs' inputs")
    add("--cpu", action="store_true", help="time jobs by the processor, for a busy machine")
    choices = vars(parser.parse_args())
    warnings.simplefilter("ignore")
    for name in choices.pop("parts"):
        part = import_module(f"{parts.__name__}.{name.replace('-', '_')}")
        print(f"## {name}\n\n{markdown(list(part.run(Bench(**choices))))}\n", flush=True)


if __name__ == "__main__":
    main()
