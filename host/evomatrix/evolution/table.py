"""The job of classifying a table: nets learn on some rows, and are judged on the rest."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.evolution.assemble import Frame
from evomatrix.evolution.jobs import Job, Verdict
from evomatrix.evolution.net import Net
from evomatrix.evolution.recorded import Vectors
from evomatrix.evolution.settings import Settings
from evomatrix.evolution.training import BATCH, descend, score, wiring_of
from evomatrix.fitting.create import check_classes
from evomatrix.fitting.frozen.examples import Examples, places_among_equals
from evomatrix.fitting.target import refuse_measurements

HELD_OUT = 5  # one row in this many
LEAST_ROWS = 50  # a smaller table is learned and judged whole
MAX_ROWS, MAX_CELLS = 40_000, 4_000_000  # a larger table is sampled
MAX_JUDGED = 4000
WINDOWS = 8  # stretches of the file, among which the outer level chooses
STEPS = 50, 400  # the least and the most in one local search
PASSES = 20  # over the training rows, between those
RATES = 0.1, 1.5  # each local search draws its own from between these
DECAY = 5e-4
PARSIMONY = 0.1  # twice the cycles must bring 7% less error


def check_data(data: Dataset) -> None:
    data.require_labels()
    refuse_measurements(data, "an evolved net")
    check_classes(data.classes)
    if len(data.classes) < 2:
        raise EvomatrixError(
            "The data has one class, and a net needs two; use `fit` for a detector."
        )


class Table(Job):
    measure = "accuracy"

    def __init__(self, vectors: Vectors, settings: Settings) -> None:
        if settings.goal is not None and not 0 < settings.goal <= 1:
            raise EvomatrixError(
                f"--goal cannot be {settings.goal}; give an accuracy such as 0.95."
            )
        examples = Examples.of(vectors.data)
        front = replace(examples.front, window=vectors.window)
        self.frame = Frame(front, examples.classes, drops_unread=settings.selects("inputs"))
        self.goal = settings.goal
        learned, judged = _deal(examples, vectors.held, settings.generator())
        self.whole = learned is judged
        self.cells, self.labels = _columns(examples[learned])
        self.judged = _columns(examples[judged])
        #: Training rows that count in the fitness, unless a net may have been kept from them.
        fair = not (self.whole or settings.selects("windows"))
        self.recalled = _columns(examples[learned[:MAX_JUDGED]]) if fair else None
        self.windows = (learned * WINDOWS // len(examples)).astype(np.uint8)
        self.values = vectors.data.values[learned[:BATCH]]
        self.sample, self.rows = self.cells[:, :BATCH].copy(), len(learned)

    def identity(self) -> bytes:
        arrays = self.cells, self.labels, *self.judged
        return repr(self.frame).encode() + b"".join(array.tobytes() for array in arrays)

    def judge(self, net: Net) -> Verdict:
        """Fitness is mostly the Brier score, which parts nets that get the same rows right.

        Training rows count too, or the search would breed nets that are lucky on the held-out ones.
        """
        wiring = wiring_of(net)
        accuracy, brier = held_out = score(wiring, *self.judged)
        recall, strain = score(wiring, *self.recalled) if self.recalled else held_out
        solved = accuracy >= self.goal if self.goal else accuracy == recall == 1
        return Verdict(1 - ((1 - accuracy) + 3 * brier + 4 * strain) / 8, accuracy, bool(solved))

    def merit(self, fitness: float, cycles: float) -> float:
        error = 1 - fitness + 1 / len(self.judged[1])
        return -float(error * cycles**PARSIMONY)

    def improve(
        self, net: Net, effort: float, windows: Array | None, rng: Generator
    ) -> tuple[Net, float]:
        cells, labels = self.cells, self.labels
        if windows is not None and (used := windows[self.windows]).any():
            cells, labels = cells.compress(used, axis=1), labels[used]
        steps = round(effort * np.clip(PASSES * self.rows / BATCH, *STEPS))
        rate = np.exp(rng.uniform(*np.log(RATES))) * (3 if self.whole else 1)
        passes = steps * min(BATCH, len(labels)) / self.rows
        return _trained(net, cells, labels, steps, rate, rng), passes

    def finish(self, net: Net, rng: Generator) -> Net:
        """Learn from the rows that were held out as well."""
        if self.whole:
            return net
        order = rng.permutation(self.rows + len(self.judged[1]))
        cells = np.concatenate([self.cells, self.judged[0]], axis=1).take(order, axis=1)
        labels = np.concatenate([self.labels, self.judged[1]])[order]
        taught = _trained(net, cells, labels, 5 * STEPS[1], 0.4, rng)
        after, before = (score(wiring_of(n), cells, labels)[1] for n in (taught, net))
        return taught if after < before else net


def _trained(net: Net, cells: Array, labels: Array, steps: int, rate: float, rng: Generator) -> Net:
    net, starts = net.copy(), rng.integers(max(len(labels) - BATCH, 0) + 1, size=steps)
    rates = rate * np.minimum(np.linspace(0.2, 12, steps), np.linspace(1, 0, steps))
    descend(wiring_of(net), net.nodes, net.links, cells, labels, starts, rates, DECAY)
    return net


def _columns(examples: Examples) -> tuple[Array, Array]:
    return np.array(examples.cells.T, np.uint8, order="C"), examples.labels.astype(np.int16)


def _deal(examples: Examples, chosen: Array | None, rng: Generator) -> tuple[Array, Array]:
    """Shuffled rows to learn from, and rows to judge by. Each class is dealt on its own."""
    order = rng.permutation(len(examples))
    if len(order) < LEAST_ROWS or _is_truth_table(examples.inputs):
        return order, order
    places = places_among_equals(examples.labels[order])
    held = places % HELD_OUT == 2 if chosen is None else chosen[order]
    held &= (np.cumsum(held) <= MAX_JUDGED) | (places < 20)
    most = min(MAX_ROWS, MAX_CELLS // examples.inputs.shape[1])
    learned = ~held & ((np.cumsum(~held) <= most) | (places < 20))
    return (order[learned], order[held]) if held.any() else (order, order)


def _is_truth_table(inputs: Array) -> bool:
    """Whether there is one row for each combination of bits, and so nothing to generalise to."""
    if len(inputs) != 2 ** inputs.shape[1]:
        return False
    return len(np.unique(inputs > inputs.min(axis=0), axis=0)) == len(inputs)
