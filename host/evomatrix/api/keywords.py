"""Sort the keywords of `new`, `fit` and `evolve` into a recipe and a way to cut recordings."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from evomatrix.arguments import checked
from evomatrix.data.read import Data
from evomatrix.fitting.budget import Budget
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.windows.cuts import Cutting
from evomatrix.model.boards import find_board
from evomatrix.model.kinds import find_kind


@checked
def make_recipe(
    *,
    kind: str | None = None,
    board: str | None = None,
    ram: int | None = None,
    flash: int | None = None,
    cycles: int | None = None,
    seed: int = 0,
    frozen: bool = False,
    options: Mapping[str, object] | None = None,
) -> Recipe:
    """A kind with its budgets, and with the options that `--set` would give.

    The kind is evolutive, or routed for a frozen model whose options suit that.
    """
    if kind is None:
        routed = find_kind("routed").options
        suits = all(name.replace("-", "_") in routed for name in options or {})
        kind = "routed" if frozen and suits else "evolutive"
    budget = Budget(find_board(board) if board else None, ram, flash, cycles)
    if flash is not None or cycles is not None:
        from evomatrix.targets.gauge import gauge_for  # the simulators are slow to import

        budget = replace(budget, gauge=gauge_for(budget.board))
    return Recipe(find_kind(kind), budget, options or {}, seed, frozen)


def take_cutting(keywords: dict[str, Any]) -> Cutting:
    """Take the keywords that say how to cut recordings out of the rest."""
    taken = {f.name: keywords.pop(f.name) for f in fields(Cutting) if f.name in keywords}
    return checked(Cutting)(**taken)


def may_be_recordings(data: Data, cutting: Cutting) -> bool:
    return cutting.stated or not hasattr(data, "shape")
