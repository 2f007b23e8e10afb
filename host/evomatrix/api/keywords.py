"""Sort the keywords of `new`, `fit` and `evolve` into a recipe and a way to cut recordings."""

import sys
from collections.abc import Mapping
from dataclasses import fields, replace
from os import PathLike
from typing import Any

from evomatrix.arguments import WrongArgument, checked
from evomatrix.data.dataset import Dataset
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
    ram: float | None = None,
    flash: float | None = None,
    cycles: float | None = None,
    seed: int = 0,
    frozen: bool = False,
    options: Mapping[str, object] | None = None,
) -> Recipe:
    """A kind with its budgets, and with the options that `--set` would give.

    The kind is evolutive, or routed for a frozen model whose options suit that.
    """
    if kind is None:
        kind = "routed" if frozen and suits("routed", options or {}) else "evolutive"
    limits = _whole("ram", ram), _whole("flash", flash), _whole("cycles", cycles)
    budget = Budget(find_board(board) if board else None, *limits)
    if flash is not None or cycles is not None:
        from evomatrix.targets.gauge import gauge_for  # the simulators are slow to import

        budget = replace(budget, gauge=gauge_for(budget.board))
    recipe = Recipe(find_kind(kind), budget, options or {}, seed, frozen)
    return recipe.for_detector() if recipe.states("false_alarms") else recipe


def _whole(name: str, limit: float | None) -> int | None:
    """A budget is a ceiling, so a fraction of it goes unused."""
    if limit is not None and not limit >= 0:
        raise WrongArgument(f"`{name}` cannot be {limit}; give a number above 0.")
    return None if limit is None else int(min(limit, sys.maxsize))


def suits(kind: str, options: Mapping[str, object]) -> bool:
    return all(name.replace("-", "_") in find_kind(kind).options for name in options)


def take_cutting(keywords: dict[str, Any], data: Data | None) -> Cutting:
    """Take the keywords that say how to cut recordings out of the rest.

    Without any, an array is a table. Only files and datasets may turn out to be recordings.
    """
    taken = {f.name: keywords.pop(f.name) for f in fields(Cutting) if f.name in keywords}
    cutting = checked(Cutting)(**taken)
    first = data[0] if isinstance(data, list | tuple) and data else data
    if cutting.stated or isinstance(first, Dataset | str | PathLike):
        return cutting
    return Cutting("table")


def asks_for_window(cutting: Cutting) -> bool:
    return cutting.stated and cutting.form != "table"
