"""Read the table in which a user writes a threshold net.

    neuron, a, b, either, both, threshold
    either, 1, 1,       ,     , 1
    both,   1, 1,       ,     , 2
    xor,     ,  ,      1,   -1, 1

A row is named after the signal that it drives. The columns that no row drives are the inputs.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, lcm

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.arithmetic.written import NOTES, says_total
from evomatrix.errors import EvomatrixError, quoted
from evomatrix.network.loop import MAX_NET

MAX_WEIGHT = 32767


@dataclass(frozen=True)
class Wiring:
    inputs: list[str]
    neurons: list[str]
    weights: Array  #: a row for each neuron, over the inputs and then the neurons
    thresholds: Array

    @property
    def final(self) -> Array:
        """The neurons that no other reads, or all of them if the wiring is one loop."""
        read = self.weights[:, len(self.inputs) :] != 0
        np.fill_diagonal(read, False)
        unread: Array = ~read.any(axis=0)
        return unread if unread.any() else ~unread

    @classmethod
    def parse(cls, table: list[list[str]]) -> "Wiring":
        table = _in_order(table)
        if len(table) < 2 or table[0][-1].lower() not in ("threshold", "h"):
            raise EvomatrixError(
                "A net's table needs the header 'neuron,<each signal>,threshold' "
                "and a row for each neuron."
            )
        (_, *columns, _), *rows = table
        if _is_total(rows, columns):
            rows.pop()
        neurons = [row[0] for row in rows]
        for names in (columns, neurons):
            if "" in names or len(set(names)) < len(names):
                raise EvomatrixError("Give each column and each neuron a name of its own.")
        inputs = [name for name in columns if name not in neurons]
        unread = {name.casefold(): name for name in neurons if name not in columns}
        for name in inputs:
            if name.casefold() in unread:
                raise EvomatrixError(
                    f"The column {name} and the neuron {unread[name.casefold()]} differ only in "
                    "case; spell them alike if they are one signal, or rename one."
                )
        if not inputs:
            raise EvomatrixError("The net has no input; add a column that no neuron drives.")

        places = [(inputs + neurons).index(name) for name in columns]
        weights = np.zeros((len(rows), len(inputs) + len(rows)), np.int64)
        thresholds = np.zeros(len(rows), np.int64)
        for i, (name, *cells) in enumerate(rows):
            if len(cells) != len(columns) + 1:
                raise EvomatrixError(
                    f"The neuron {name} has {len(cells)} values; "
                    f"give it {len(columns)} weights and a threshold."
                )
            if not cells[-1]:
                raise EvomatrixError(
                    f"The neuron {name} has no threshold; give it one, even if that is 0."
                )
            weights[i, places], thresholds[i] = _whole_numbers(name, cells)
        return cls(inputs, neurons, weights, thresholds)


def _in_order(table: list[list[str]]) -> list[list[str]]:
    """Put the neurons' column first and the thresholds' last, and leave out a column of notes."""
    header = [name.lower() for name in table[0]] if table else []
    if "threshold" not in header or any(len(row) != len(header) for row in table):
        return table
    first, last = header.index("neuron") if "neuron" in header else 0, header.index("threshold")
    signals = [p for p, name in enumerate(header) if p not in (first, last) and name not in NOTES]
    return [[row[place] for place in (first, *signals, last)] for row in table]


def _is_total(rows: list[list[str]], columns: list[str]) -> bool:
    """Whether the last row is a spreadsheet's sums. An adder has a neuron named sum, too."""
    *above, (name, *cells) = rows
    if (name and not says_total(name)) or name in columns or not above:
        return False
    if any(len(row) != len(columns) + 2 for row in rows):
        return False
    sums = map(sum, zip(*(_numbers(row[0], row[1:]) for row in above), strict=True))
    return all(
        not cell or number == total
        for cell, number, total in zip(cells, _numbers(name, cells), sums, strict=True)
    )


def _numbers(name: str, cells: list[str]) -> list[Fraction]:
    return [_number(name, cell) for cell in cells]


def _number(name: str, cell: str) -> Fraction:
    try:
        return Fraction(str(float(cell.replace(",", ".") or 0)))
    except ValueError as error:
        raise EvomatrixError(
            f"The neuron {name} has {quoted(cell)}, which is not a number; correct it, or name "
            "its column notes."
        ) from error


def _whole_numbers(name: str, cells: list[str]) -> tuple[list[int], int]:
    """Multiply a neuron's numbers up until the weights are whole, which changes no answer."""
    *weights, threshold = _numbers(name, cells)
    factor = lcm(*(weight.denominator for weight in weights))
    if max(map(abs, weights)) * factor > MAX_WEIGHT or abs(threshold) * factor >= MAX_NET:
        raise EvomatrixError(
            f"The neuron {name} has numbers too large or too fine for 16-bit weights; round them."
        )
    return [int(weight * factor) for weight in weights], ceil(threshold * factor)
