"""The one search loop. Each generation follows from the last and the seed, wherever it is run."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from evomatrix.evolution import tribes as outer
from evomatrix.evolution.life import CROSSED, Member, Nursery, Order
from evomatrix.evolution.selection import parent, pareto_front, ranked, survivors
from evomatrix.evolution.tribes import Tribe
from evomatrix.model.lineage import Generation
from evomatrix.workers import spread

MAX_HISTORY = 500


class State(NamedTuple):
    """A search between two generations."""

    tribes: list[Tribe]
    front: list[Member]
    history: list[Generation]
    best: Member | None = None
    stalled: int = 0  #: generations since the best changed

    @property
    def generations(self) -> int:
        return self.history[-1].number if self.history else 0


def first_state(nursery: Nursery) -> State:
    settings = nursery.settings
    return State(outer.founded(settings, nursery.site.inputs, settings.generator()), [], [])


def is_done(state: State, nursery: Nursery) -> bool:
    """Whether the job is solved, and no cheaper net has solved it for a while."""
    solved = state.best is not None and state.best.verdict.solved
    return solved and state.stalled >= nursery.settings.patience


def next_state(state: State, nursery: Nursery) -> State:
    job, settings, number = nursery.job, nursery.settings, state.generations
    rng = settings.generator(number, settings.population)
    tribes = state.tribes
    if len(tribes) > 1 and number and number % outer.EPOCH == 0:
        tribes = outer.renewed(tribes, job, rng)

    places = range(settings.population)
    orders = [_order(state, nursery, tribes[i % len(tribes)], i, rng) for i in places]
    # The largest go first, so that the workers finish together.
    orders.sort(key=lambda order: -len(order.parents[0][1].links) if order.parents else 0)
    born = {o.number[1]: child for o, child in zip(orders, spread(nursery, orders), strict=True)}
    children = [born[place] for place in places]

    kept = []
    for first, tribe in enumerate(tribes):
        own = children[first :: len(tribes)]
        members = survivors(own + tribe.members * tribe.settled, len(own), job)
        kept.append(tribe._replace(members=members, settled=True))
    best = ranked([*filter(None, [state.best]), *children], job)[0]
    cheaper = state.best is None or not state.best.verdict.solved or best.costs != state.best.costs
    spent = sum(child.evaluations for child in children)
    record = Generation(
        number=number + 1,
        evaluations=round(spent) + (state.history[-1].evaluations if number else 0),
        best=float(best.verdict.score),
        median=float(np.median([child.verdict.score for child in children])),
        cycles=int(best.costs.cycles),
    )
    stalled = 0 if best is not state.best and cheaper else state.stalled + 1
    return State(
        kept, pareto_front(state.front + children), _logged(state.history, record), best, stalled
    )


def _logged(history: list[Generation], record: Generation) -> list[Generation]:
    stride = 1 << (record.number // MAX_HISTORY).bit_length()
    return [*(past for past in history if (past.number - 1) % stride == 0), record]


def _order(state: State, nursery: Nursery, tribe: Tribe, place: int, rng: Generator) -> Order:
    crossed = nursery.settings.variation != "mutation" and rng.random() < CROSSED
    parents = [parent(tribe.members, rng) for _ in range(1 + crossed) if tribe.members]
    builds = nursery.encoding.builds_on_best
    return Order(
        (state.generations, place),
        [(member.genome, member.heritage) for member in parents],
        tribe.inputs,
        tribe.windows,
        state.best.heritage if state.best and builds else None,
        state.stalled,
    )
