"""Choose the largest model that the budgets allow."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import NamedTuple

from evomatrix.arithmetic.kind import Cost, Kind, Task
from evomatrix.arithmetic.layout import Layout
from evomatrix.arithmetic.twin import Array
from evomatrix.errors import EvomatrixError, counting
from evomatrix.model.boards import Board, find_board
from evomatrix.model.model import Model
from evomatrix.signals import projection
from evomatrix.signals.columns import FrontEnd

USUAL_BOARD = "uno"  # when nothing says otherwise, a model suits this


class Costs(NamedTuple):
    flash: int
    cycles: float  #: the mean for one prediction


#: Compiles a model and runs it on vectors. None means that the chip cannot hold it.
Gauge = Callable[[Model, Array], Costs | None]


@dataclass(frozen=True)
class Budget:
    board: Board | None = None
    ram: int | None = None  #: bytes of the whole state struct
    flash: int | None = None  #: bytes of code and constants
    cycles: int | None = None  #: for one prediction
    gauge: Gauge | None = None  #: without one, flash and cycles are held to estimates


@dataclass(frozen=True)
class Needs:
    """What one size of model takes. Flash and cycles are upper estimates for an ATmega328P."""

    ram: int
    flash: int
    cycles: int
    memory: int  #: bytes of what is learned, whether they are in RAM or in flash

    def over(self, limits: dict[str, int]) -> list[tuple[str, int, int]]:
        """Each limit that this exceeds: its name, what is needed, and what it allows."""
        needed = asdict(self)
        return [(what, needed[what], most) for what, most in limits.items() if needed[what] > most]


def estimate(kind: Kind, params: dict[str, int], front: FrontEnd, frozen: bool) -> Needs:
    layout = Layout(kind.fields(params), params, frozen, front.storage)
    cost = kind.cost(params, frozen)
    memory = layout.constants.size if frozen else layout.memory.size
    cost = Cost(
        cost.flash + projection.flash_of(front.projection),
        cost.cycles + projection.cycles_of(front.projection),
    )
    scales = len({column.scale for column in front.columns}) > 1
    bytes_a_scale = 3 + front.input_bits // 4
    cycles_an_input = 50 if front.input_bits == 16 else 90
    return Needs(
        ram=layout.state_size,
        flash=cost.flash + memory + scales * bytes_a_scale * len(front.columns),
        cycles=cost.cycles + sum(cycles_an_input + 8 * c.scale.shift for c in front.columns),
        memory=memory,
    )


def plan(kind: Kind, task: Task, front: FrontEnd, budget: Budget, frozen: bool) -> dict[str, int]:
    """The parameters of the largest model within the budgets."""
    sizes = kind.sizes(task)
    limits = limits_of(budget)
    count, noun = kind.bulk(kind.plan(task, sizes.least), task.classes)

    def needs(size: int) -> Needs:
        return estimate(kind, kind.plan(task, size), front, frozen)

    def largest(within: dict[str, int]) -> int:
        def too_large(size: int) -> bool:
            return bool(needs(size).over(within))

        return (
            sizes.least - 1 + bisect_left(range(sizes.least, sizes.most + 1), True, key=too_large)
        )

    for what, least, limit in needs(sizes.least).over(limits):
        if what == "ram" or not budget.gauge:  # the others are measured later
            raise too_small(task.inputs, count, what, least, limit, noun)
    size = max(largest(limits), sizes.least)
    if budget.flash is None and (frozen or "ram" not in limits):
        usual = budget.board or find_board(USUAL_BOARD)
        size = min(size, max(largest({"memory": budget.ram or usual.state}), sizes.modest))
        while not frozen and size > sizes.modest and usual.store:
            if usual.store.holds(kind, kind.plan(task, size)):
                break
            size -= 1
    if budget.board and (store := budget.board.store) and budget.ram is None and not frozen:
        while not store.holds(kind, kind.plan(task, size)):
            if size <= sizes.least:
                raise EvomatrixError(
                    f"The {budget.board.title} cannot save a model of "
                    f"{_shape(task.inputs, count, noun)} in its {store.size} bytes of storage; "
                    f"use fewer inputs or {noun}, lower any size given with --set, or use "
                    "another board."
                )
            size -= 1
    return kind.plan(task, size)


def _shape(inputs: int, count: int, noun: str) -> str:
    return f"{counting(inputs, 'inputs')} and {counting(max(count, 1), noun)}"


def too_small(
    inputs: int,
    count: int,
    what: str,
    least: float,
    limit: int,
    noun: str = "classes",
    sized: bool = True,
) -> EvomatrixError:
    unit = "cycles" if what == "cycles" else f"bytes of {'RAM' if what == 'ram' else what}"
    sizes = ", or lower any size given with --set" * sized
    return EvomatrixError(
        f"A model of {_shape(inputs, count, noun)} needs at least {least:.0f} "
        f"{unit} and the budget is {limit}; raise --{what}, or use fewer inputs or {noun}{sizes}."
    )


def limits_of(budget: Budget) -> dict[str, int]:
    """What the user stated, and what the board implies."""
    limits = {"ram": budget.ram, "flash": budget.flash, "cycles": budget.cycles}
    if board := budget.board:
        for what, has in (("ram", board.ram), ("flash", board.flash)):
            if (limits[what] or 0) > has:
                raise EvomatrixError(f"The {board.title} has only {has} bytes; lower --{what}.")
        limits["ram"] = board.state if budget.ram is None else budget.ram
        limits["flash"] = board.flash // 2 if budget.flash is None else budget.flash
    return {what: limit for what, limit in limits.items() if limit is not None}
