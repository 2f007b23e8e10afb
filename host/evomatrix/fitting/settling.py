"""Hold a model to its budgets by measuring its compiled code."""

from collections.abc import Callable

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting.budget import Budget, Costs, estimate, limits_of, too_small
from evomatrix.fitting.recipe import Recipe
from evomatrix.model.model import Model

TIMED_ROWS = 300
CYCLE_MARGIN = 0.95  # of the budget: other data will take a little more or less than the sample
CLOSE = 0.93  # a model that uses this much of a budget is not worth making again
ATTEMPTS = 4  # to get closer to a budget; getting under it takes as many as it needs


def measure(budget: Budget, model: Model, values: Array) -> Costs | None:
    """What the compiled model takes on a sample of vectors, with the margin on its cycles."""
    if budget.gauge is None:
        return None
    sample = np.random.default_rng(0).permutation(len(values))[:TIMED_ROWS]
    costs = budget.gauge(model, values[sample])
    return costs and Costs(costs.flash, costs.cycles / CYCLE_MARGIN)


def settle(recipe: Recipe, make: Callable[[Recipe], Model], values: Array | None) -> Model:
    """Make a model again, correcting the estimates, until its compiled code just fits the budget.

    An empty model has no vectors to time, so it keeps the estimate of its cycles when full.
    """
    budget, asked = recipe.budget, recipe
    limits = limits_of(budget)
    best, seen = None, []
    while True:
        model = make(asked)
        guess = estimate(model.kind, model.params, model.front, model.frozen)
        if best and (model.params in seen or len(seen) >= ATTEMPTS):
            return best
        lows = np.array([[column.range[0] for column in model.front.columns]])
        costs = measure(budget, model, lows if values is None else values)
        if costs is None:
            return make(recipe.within(gauge=None)) if budget.gauge else model
        if values is None:
            costs = costs._replace(cycles=guess.cycles)
        used = {what: getattr(costs, what) / limits.get(what, np.inf) for what in Costs._fields}
        tightest = max(used, key=used.__getitem__)
        if used[tightest] <= 1:
            best = model
            if used[tightest] >= CLOSE:
                return best
        elif model.params in seen:
            least, inputs = getattr(costs, tightest), len(model.front.columns)
            count, noun = model.kind.bulk(model.params, len(model.labels))
            raise too_small(inputs, count, tightest, least, limits[tightest], noun)
        seen.append(model.params)
        if budget.flash is not None:
            flash = max(guess.flash + budget.flash - costs.flash, 1)
            asked = asked.within(flash=min(flash, budget.board.flash) if budget.board else flash)
        if budget.cycles is not None:
            asked = asked.within(cycles=int(guess.cycles / used["cycles"]))
