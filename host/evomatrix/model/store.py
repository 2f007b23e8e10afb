"""Where a board keeps what it has learned, and how a state is laid out there.

docs/storage.md gives the bytes and the reasons. `firmware_templates/runtime/store` is the C.
"""

import struct
import zlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from evomatrix.errors import EvomatrixError

if TYPE_CHECKING:
    from evomatrix.arithmetic.kind import Kind
    from evomatrix.arithmetic.layout import Member, Params, Struct
    from evomatrix.model.model import Model

VERSION = 1
DRIVERS = ("avr", "nvs", "esp8266", "rp2040", "mbed", "file", "own")
SCHEMES = ("journal", "copies", "sectors", "nvs")

LIFE_MS = round(10 * 365.25 * 24 * 3600 * 1000)
PACED_SHARE = 0.8766  # of the endurance: one write an hour from a part that lasts 100,000
CREDIT_SHARE = 0.02  # of the endurance: what lessons may take ahead of the pace
SHORTEST_PERIOD_MS = 60_000

HEADS = 12  # bytes at the start of an EEPROM
LONGEST_RUN = 128  # bytes that one token of a record covers
USUAL_RECORD = 255  # a longer record would hold up a lesson for longer
SEAL = 8  # bytes after a copy in flash
LEAST_CHUNK = 64  # bytes that are programmed at once
NVS_PAGE, NVS_PAYLOAD = 4096, 4000

Numbers = dict[str, tuple[int, str]]


@dataclass(frozen=True)
class Store:
    """The `[store]` table of a board's file."""

    driver: str
    size: int  #: bytes that may be used
    endurance: int  #: writes that a cell lasts, or erases that a sector does
    start: int = 0  #: the first address; for NVS, a number that tells models apart
    sector: int = 0  #: bytes that are erased together; 0 for an EEPROM
    page: int = 4  #: bytes that are programmed together

    def __post_init__(self) -> None:
        if self.driver not in DRIVERS:
            raise ValueError(f"the store's driver must be one of {', '.join(DRIVERS)}")
        numbers = (self.size, self.endurance, self.start, self.sector, self.page)
        if not all(type(number) is int and 0 <= number < 2**32 for number in numbers):
            raise ValueError("the store's sizes must be whole numbers")
        if self.endurance < 1000:
            raise ValueError("the store's endurance must be at least 1000")
        if self.driver not in ("file", "own") and bool(self.sector) == (
            self.driver in ("avr", "nvs")
        ):
            raise ValueError(f"a store on {self.driver} has {'no' if self.sector else 'a'} sector")
        if self.sector:
            chunk = max(self.page, LEAST_CHUNK)
            if not self.page or chunk % self.page or chunk % 4 or self.sector % chunk:
                raise ValueError("the store's sector must be whole pages, and its page whole words")
            if self.start % self.sector:
                raise ValueError("the store must start on a sector")
        elif (self.start if self.driver == "nvs" else self.start + self.size) >= 2**16:
            raise ValueError("a store without sectors must lie below 65536")

    def on_host(self) -> "Store":
        """The same store in a file, for a virtual board. Plain flash stands in for NVS."""
        if self.driver == "nvs":
            return replace(self, driver="file", start=0, sector=NVS_PAGE)
        return replace(self, driver="file", start=0)

    def holds(self, kind: "Kind", params: "Params") -> bool:
        try:
            self.geometry(kind, params)
        except EvomatrixError:
            return False
        return True

    def geometry(self, kind: "Kind", params: "Params") -> "Geometry":
        """How a model of this shape is stored. One that does not fit is refused."""
        from evomatrix.arithmetic.layout import Layout

        memory = Layout(kind.fields(params), params, frozen=False).memory
        if self.driver == "nvs":
            return _nvs(self, memory)
        if self.sector:
            return _sectors(self, memory)
        step = _step_cost(memory, kind.rows_a_step(params))
        if HEADS + 2 * memory.size <= self.size:
            waits = max(step, USUAL_RECORD)
            return Geometry(self, "copies", _pace(self, 2 * self.endurance, waits))
        return _journal(self, memory, step)


@dataclass(frozen=True)
class Geometry:
    """One shape of model in one store."""

    store: Store
    scheme: str
    numbers: Numbers  #: `EVM_STORE_<name>` in C, with what each means
    row_fields: "tuple[Member, ...]" = ()
    classes: bool = False  #: whether the journal has rows' classes to look after

    def __getitem__(self, name: str) -> int:
        return self.numbers[name][0]

    @property
    def switches(self) -> dict[str, bool]:
        """What the runtime's `#if`s test."""
        return {
            **{f"STORE_{scheme.upper()}": scheme == self.scheme for scheme in SCHEMES},
            **{f"DRIVER_{driver.upper()}": driver == self.store.driver for driver in DRIVERS},
            "STORE_EEPROM": self.scheme in ("journal", "copies"),
            "STORE_CLASSES": self.classes,
        }

    @staticmethod
    def stamp(model: "Model") -> int:
        """Ties a saved state to the exported one that it grew from, so a refit starts afresh."""
        return zlib.crc32(struct.pack("<HI", VERSION, model.fingerprint) + model.memory)


def _pace(store: Store, saves: int, waits: int = 0) -> Numbers:
    """What all stores have, for one that wears out after so many saves."""
    period = max(round(LIFE_MS / (PACED_SHARE * saves)), SHORTEST_PERIOD_MS)
    return {
        "START": (store.start, "the first address"),
        "BYTES": (store.size, "how many there are"),
        "PERIOD": (min(period, 2**31), "milliseconds that pay for the wear of one write"),
        "CREDIT": (min(round(CREDIT_SHARE * saves), 50_000), "writes that may be owed"),
        "WAITS": (waits, "the most writes that one call waits for"),
    }


def _too_large(store: Store, memory: "Struct", needed: int) -> EvomatrixError:
    return EvomatrixError(
        f"Saving this model's {memory.size} bytes safely takes {needed} bytes of storage and the "
        f"board has {store.size}; make the model with --board, or with a smaller --ram."
    )


def _nvs(store: Store, memory: "Struct") -> Geometry:
    # The old blob stays until the new is whole. NVS keeps a page free, and Wi-Fi needs one.
    pages = -(-2 * memory.size // NVS_PAYLOAD) + 2
    if pages * NVS_PAGE > store.size:
        raise _too_large(store, memory, pages * NVS_PAGE)
    # At worst, a save has NVS move and erase all the pages that are in use.
    saves = store.endurance * (store.size // NVS_PAGE) // pages
    return Geometry(store, "nvs", _pace(store, saves))


def _sectors(store: Store, memory: "Struct") -> Geometry:
    chunk = max(store.page, LEAST_CHUNK)
    slot = _round_up(memory.size + SEAL, chunk)
    bank = _round_up(slot, store.sector)
    banks, slots = store.size // bank, bank // slot
    if banks < 2:
        raise _too_large(store, memory, 2 * bank)
    numbers = {
        "SECTOR": (store.sector, "bytes that are erased together"),
        "CHUNK": (chunk, "bytes that are programmed together"),
        "SLOT": (slot, "bytes for a copy"),
        "SLOTS": (slots, "slots in a bank"),
        "BANK": (bank, "bytes for a bank"),
        "BANKS": (banks, "how many there are"),
    }
    return Geometry(store, "sectors", _pace(store, store.endurance * banks * slots) | numbers)


def _journal(store: Store, memory: "Struct", step: int) -> Geometry:
    row_fields = _row_fields(memory)
    names = {member.field.name: member for member in memory.members}
    classes = {"identity", "label", "count"} <= names.keys()
    if not row_fields or (classes and names["label"].dtype.itemsize > 1):
        raise _too_large(store, memory, HEADS + 2 * memory.size)
    ring = store.size - HEADS - memory.size
    row_cost = sum(_span_cost(_stride(member)) for member in row_fields)
    # Tokens that only split long runs: the rest of a record's size is a sum over its parts.
    slack = 2 * _skips(memory)
    needed = max(step, _step_cost(memory, 0, small_rows=0) + slack + row_cost)
    if ring < needed:
        raise _too_large(store, memory, HEADS + memory.size + min(needed, memory.size))
    record = min(ring, max(needed, USUAL_RECORD))
    numbers = {
        "RING": (ring, "bytes of the journal"),
        "RECORD": (record, "the most in one record"),
        "ROWS": (row_fields[0].shape[0], "rows of the memory"),
        "ROW_COST": (row_cost, "the most that a row adds to a record"),
        "SLACK": (slack, "the most that splitting long runs adds"),
        "ROUNDS": (min(names["identity"].shape[0] + 2, 255) if classes else 1, "of a sweep"),
    }
    pace = _pace(store, store.endurance, waits=record + 1)
    return Geometry(store, "journal", pace | numbers, row_fields, classes)


def _step_cost(memory: "Struct", rows: int, small_rows: int | None = None) -> int:
    """The longest record of one step, which rewrites the vectors of so many rows.

    It may also change all that is not a row's, every count, and the scalars of one more row.
    """
    cost, shared_end = _skips(memory), None
    for member in memory.members:
        if member not in _row_fields(memory):
            cost += member.size if member.offset == shared_end else _span_cost(member.size)
            shared_end = member.offset + member.size
        elif member.field.name == "count":
            cost += _span_cost(member.size)
        else:
            scalars = rows + 1 if small_rows is None else small_rows
            changed = rows if len(member.shape) > 1 else scalars
            cost += min(changed * _span_cost(_stride(member)), _span_cost(member.size))
    return cost


def _row_fields(memory: "Struct") -> "tuple[Member, ...]":
    return tuple(m for m in memory.members if m.size and m.field.axes[:1] == ("rows",))


def _stride(member: "Member") -> int:
    return member.size // member.shape[0]


def _span_cost(size: int) -> int:
    """Changed bytes, their token, and the token of the skip that follows."""
    return size and size + 2 + 2 * (size // LONGEST_RUN)


def _skips(memory: "Struct") -> int:
    return memory.size // LONGEST_RUN + 1


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit
