"""Turn lines that are still arriving into a model's vectors, a batch at a time."""

import threading
from collections.abc import Iterable, Iterator
from queue import Empty, Queue
from typing import NamedTuple, TypeVar

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.live import LineParser, StringParser
from evomatrix.data.read import as_dataset
from evomatrix.data.windows import vectors_for
from evomatrix.errors import EvomatrixError, warn
from evomatrix.signals.columns import FrontEnd
from evomatrix.signals.window import Samples

MOST_WAITING = 1 << 16  #: lines; a source that is further ahead than this has to wait
LONGEST_WAIT = 0.2  #: seconds; on Windows, Ctrl-C cannot end a wait for the queue
_Item = TypeVar("_Item")


class Vectors(NamedTuple):
    values: Array
    names: Array | None


class _Row(NamedTuple):
    values: list[float]
    label: str | None


def as_they_come(source: Iterable[_Item], patience: float) -> Iterator[list[_Item]]:
    """Read in a thread, and give all that has gathered. After `patience`, that may be nothing."""
    queue: Queue[list[_Item] | BaseException | None] = Queue(MOST_WAITING)

    def read() -> None:
        try:
            for item in source:
                queue.put([item])
        except Exception as error:
            queue.put(error)
        queue.put(None)

    def gather() -> Iterator[list[_Item]]:
        while True:
            try:
                entries = [queue.get(timeout=patience)]
            except Empty:
                entries = []
            entries += [queue.get() for _ in range(queue.qsize())]
            yield [entry[0] for entry in entries if isinstance(entry, list)]
            for entry in entries:
                if isinstance(entry, BaseException):
                    raise entry
                if entry is None:
                    return

    threading.Thread(target=read, daemon=True).start()
    return gather()


def live_vectors(
    front: FrontEnd, lines: Iterable[str], label: str | None, taught: bool
) -> Iterator[Vectors]:
    """The vectors in lines of numbers. `label` replaces any that the lines have.

    If they are to be `taught`, every line needs a label.
    """
    window, sensors = front.window, front.sensors
    whole_rows = window is not None and window.rows
    columns = None if whole_rows else [c.name for c in sensors.columns]
    parser = StringParser(front.coding) if front.coding else LineParser(columns, sensors.named)
    convert = _Windows(front).cut if window and not whole_rows else lambda rows: _table(front, rows)
    count = 0
    for batch in as_they_come(lines, LONGEST_WAIT):
        rows: list[_Row | None] = []
        for line in batch:
            if (values := parser.parse(line)) is not None:
                if taught and not (label or parser.label):
                    raise EvomatrixError(
                        "A line has no label; give it a column named label, or pass --as CLASS "
                        "or --untaught."
                    )
                rows.append(_Row(values, label or parser.label))
            elif not line.strip():
                rows.append(None)
        for number, reason in parser.skipped:
            warn(f"Skipped line {number:,}: {reason}.")
        parser.skipped.clear()
        if vectors := convert(rows):
            count += len(vectors.values)
            yield vectors
    if vectors := convert([None]):
        yield vectors
    elif not count:
        wanted = front.coding.description if front.coding else f"{len(sensors.columns)} values"
        raise EvomatrixError(
            f"The input ended without one whole {'window' if window else 'row'}; "
            f"give it lines of the model's {wanted}."
        )


def _names(rows: list[_Row]) -> Array | None:
    names = [row.label for row in rows]
    return None if None in names else np.array(names, object)


def _table(front: FrontEnd, entries: list[_Row | None]) -> Vectors | None:
    rows = [row for row in entries if row]
    if not rows:
        return None
    if front.coding:
        return Vectors(np.array([row.values for row in rows]), _names(rows))
    data = vectors_for(front, as_dataset([row.values for row in rows], _names(rows)))
    return Vectors(data.values, data.labels)


class _Windows:
    """Cuts windows across batches. A blank line or a new label ends a recording."""

    def __init__(self, front: FrontEnd) -> None:
        assert front.window
        self._window = front.window
        self._feeder = front.window.feeder(np.zeros(front.window.struct.size, np.uint8))
        self._last: _Row | None = None  # held back until it is known whether it ends a recording

    def cut(self, entries: list[_Row | None]) -> Vectors | None:
        rows, ends = [], []
        for entry in entries:
            if self._last:
                rows.append(self._last)
                ends.append(entry is None or entry.label != self._last.label)
            self._last = entry
        if not rows:
            return None
        inputs = self._window.channels.to_inputs(np.array([row.values for row in rows]))
        values, places = self._window.cut(Samples(inputs, np.array(ends)), self._feeder)
        return Vectors(values, _names([rows[place] for place in places])) if len(values) else None
