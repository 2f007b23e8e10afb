"""Try each design on held-out examples, and fit the best to all of them within the budget."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from evomatrix.arithmetic.twin import Array, Verb
from evomatrix.data.dataset import Dataset
from evomatrix.errors import EvomatrixError
from evomatrix.fitting import budget, create, prototypes
from evomatrix.fitting.budget import Costs
from evomatrix.fitting.frozen.assemble import Regions, assemble
from evomatrix.fitting.frozen.designs import Design, Style, candidates, last_resorts
from evomatrix.fitting.frozen.draft import Draft, fit_draft
from evomatrix.fitting.frozen.examples import Examples, places_among_equals
from evomatrix.fitting.frozen.trails import detour
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.settling import CLOSE, CYCLE_MARGIN, measure
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps
from evomatrix.model.trials import Trial
from evomatrix.network.routed import GROUP
from evomatrix.signals.columns import FrontEnd
from evomatrix.workers import spread

USUAL = Costs(flash=4096, cycles=10_000)  # what to aim for when the user states nothing
FOLDS = 4
ENOUGH_HELD_OUT = 2000  # close designs are tried on further folds until they have this many
FINALISTS = 3
MAX_EXAMPLES = 30_000
MAX_CELLS = 3_000_000
EFFORTS = (1.5, 4)  # of the final fit: one for each thousand examples, within these
TRIAL_EFFORT = 0.3  # of that
ATTEMPTS = 6


@dataclass(frozen=True)
class _Entry:
    """A design in the contest."""

    design: Design
    title: str = ""
    costs: Costs = field(default_factory=lambda: Costs(0, 0))  #: estimated
    right: list[bool] = field(default_factory=list)  #: for each held-out example
    excess: list[float] = field(default_factory=list)  #: likewise, beyond the regions' edge

    @property
    def accuracy(self) -> float:
        return sum(self.right) / max(len(self.right), 1)


def fit(recipe: Recipe, data: Dataset) -> Model:
    create.check_classes(data.classes)
    with threadpool_limits(1):
        return _Search(recipe, data).run()


def _try(known: Examples, unseen: Examples, room: Costs, seed: int, entry: _Entry) -> _Entry:
    """The entry after one more fold. This may run in another process."""
    effort = TRIAL_EFFORT * _effort(known)
    with threadpool_limits(1):  # so that sums round alike on every worker
        draft = fit_draft(entry.design, known, room, np.random.default_rng(seed), effort)
        model, costs = assemble(draft, known, 0)
        right, excess = entry.right, entry.excess
        if len(unseen):
            said = model.run(Steps.of(Verb.PREDICT, unseen.inputs)).results[:, 0]
            right = right + (said == unseen.labels).tolist()
            regions = Regions(draft, known)
            excess = excess + (regions.excess(unseen) - regions.edge).tolist()
    return _Entry(entry.design, _title(entry.design, model), costs, right, excess)


def _effort(examples: Examples) -> float:
    return float(np.clip(len(examples) / 1000, *EFFORTS))


class _Search:
    def __init__(self, recipe: Recipe, data: Dataset) -> None:
        self.recipe, self.values = recipe, data.values
        self.options = recipe.kind.choose(recipe.options)
        self.guarded = self.options["unknown"] == "on"
        self.examples, self.folds = _deal(Examples.of(data), self.recipe.generator())
        limits = budget.limits_of(recipe.budget)
        self.hard = Costs(limits.get("flash", 2**31), limits.get("cycles", np.inf))
        roomy = 1500 + 64 * len(data.classes) + 24 * len(data.columns)  # of bytes and of cycles
        self.aim = Costs(
            recipe.budget.flash or min(max(USUAL.flash, roomy), self.hard.flash),
            recipe.budget.cycles or max(USUAL.cycles, 2 * roomy),
        )
        #: What the chip takes for each byte and cycle that is estimated.
        self.rates = np.ones(2)

    def run(self) -> Model:
        examples, costs = self.examples, None
        for source in (candidates, last_resorts):
            # With no design in sight, measure a tree: the chip may be quicker than the estimates.
            self._find_rates([*self._designs(source), Design(Style.TREE, GROUP)][0])
            entries = self._contest(self._designs(source))
            smallest = sorted(entries, key=lambda entry: self._overrun(entry.costs))[:1]
            for entry in (*entries[:FINALISTS], *(e for e in smallest if e in entries[FINALISTS:])):
                model, costs, measured = self._finish(entry)
                if np.less_equal(costs, self.hard).all():
                    title = _title(entry.design, model)
                    chosen = Trial(title, entry.accuracy, *_plain(costs), measured, True)
                    model.trials = [
                        chosen if e is entry else self._trial(e) for e in entries if e.right
                    ]
                    return model
        if costs is None:
            raise EvomatrixError(
                f"No {self.options['design']} design suits these inputs and budgets; "
                "leave out --set design."
            )
        over = int(np.divide(costs, self.hard).argmax())
        shape = len(examples.front.columns), len(examples.classes)
        raise budget.too_small(*shape, Costs._fields[over], costs[over], int(self.hard[over]))

    def _room(self) -> Costs:
        """The budget, in the estimates' terms."""
        return Costs(int(self.aim.flash / self.rates[0]), self.aim.cycles / self.rates[1])

    def _designs(
        self, source: Callable[[FrontEnd, int, Costs, bool], list[Design]]
    ) -> list[Design]:
        examples = self.examples
        designs = source(examples.front, len(examples.classes), self._room(), self.guarded)
        return [d for d in designs if self.options["design"] in ("any", d.style.value.split()[0])]

    def _find_rates(self, design: Design) -> None:
        """Measure one rough model, since another chip is far from the estimates."""
        if self.recipe.budget.gauge:
            some = self.examples[np.arange(min(len(self.examples), 1000))]
            draft = fit_draft(design, some, self._room(), self.recipe.generator(), effort=0.1)
            model, guess = assemble(draft, some, 0)
            if costs := measure(self.recipe.budget, model, self.values):
                self.rates = np.divide(costs, guess)

    def _contest(self, designs: list[Design]) -> list[_Entry]:
        """The designs, best first. If the first makes no mistake, no other is tried."""
        entries = self._on_fold(0, [_Entry(design) for design in designs[:1]])
        if not all(all(e.right) and self._overrun(e.costs) < 0.9 for e in entries):
            entries += self._on_fold(0, [_Entry(design) for design in designs[1:]])
        entries.sort(key=self._rank)
        finalists = entries[:FINALISTS]
        for fold in range(1, FOLDS):
            if finalists and len(finalists[0].right) < ENOUGH_HELD_OUT:
                finalists = self._on_fold(fold, finalists)
        return sorted(finalists, key=self._rank) + entries[FINALISTS:]

    def _on_fold(self, fold: int, entries: list[_Entry]) -> list[_Entry]:
        known, unseen = self.examples[self.folds != fold], self.examples[self.folds == fold]
        return spread(partial(_try, known, unseen, self._room(), abs(self.recipe.seed)), entries)

    def _overrun(self, estimated: Costs) -> float:
        return float((self.rates * estimated / self.hard).max())

    def _rank(self, entry: _Entry) -> tuple[float, ...]:
        """Among equals, rows tell unknowns better than a tree does, unless nobody asks."""
        tree_last = self.guarded and entry.design.is_tree
        hopeless = max(self._overrun(entry.costs), 1.15)
        return hopeless, -entry.accuracy, tree_last, -entry.design.features, entry.costs.cycles

    def _trial(self, entry: _Entry) -> Trial:
        costs = Costs(*self.rates * entry.costs)
        return Trial(entry.title, entry.accuracy, *_plain(costs), measured=False, chosen=False)

    def _finish(self, entry: _Entry) -> tuple[Model, Costs, bool]:
        """Fit a design to every example, and resize it to just fit. Says if it was measured."""
        room, examples, best = np.array(self._room(), float), self.examples, None
        design = entry.design
        for attempt in range(ATTEMPTS):
            draft = fit_draft(
                design, examples, Costs(*room), self.recipe.generator(), _effort(examples)
            )
            model, guess = assemble(draft, examples, self._reaches(draft, entry))
            measured = measure(self.recipe.budget, model, self.values)
            costs = measured or Costs(*self.rates * guess)
            used = np.divide(costs, self.aim)
            if (np.divide(costs, self.hard) <= 1).all():
                best = model, costs, measured is not None
                if attempt or used.min() >= CLOSE or not measured:
                    break
                room /= np.maximum(used, 0.8) + 0.015
            elif best:
                break
            else:
                room = np.where(used > 1, room / (used + 0.01 * 2**attempt), room)
        return best or (model, costs, measured is not None)

    def _reaches(self, draft: Draft, entry: _Entry) -> Array | int:
        """How far each row of a final draft must reach, by how its trials fared."""
        if not self.guarded:
            return 0xFFFF
        regions, false_alarms = Regions(draft, self.examples), self.options["false_alarms"]
        excess = regions.edge + np.array(entry.excess) if entry.excess else regions.own
        slack = prototypes.slack_for(excess, false_alarms, max(draft.design.features, 1))
        return regions.reaches(
            slack, detour(draft, self.examples, false_alarms, self.recipe.generator())
        )


def _deal(examples: Examples, rng: np.random.Generator) -> tuple[Examples, Array]:
    """Shuffle, sample and number the folds. Every class's first example comes first, in none."""
    order = rng.permutation(len(examples))
    places = places_among_equals(examples.labels[order])
    most = min(MAX_EXAMPLES, MAX_CELLS // examples.inputs.shape[1])
    kept = np.flatnonzero((np.arange(len(order)) < most) | (places < 20))
    kept = kept[np.argsort(places[kept] > 0, kind="stable")]
    return examples[order[kept]], np.where(places[kept] > 0, (places[kept] - 1) % FOLDS, -1)


def _plain(costs: Costs) -> tuple[float, int]:
    """Cycles without their margin, and flash, as a trial holds them."""
    return round(float(costs.cycles) * CYCLE_MARGIN, 1), int(costs.flash)


def _title(design: Design, model: Model) -> str:
    if design.trees:
        return f"forest of {design.trees} trees, {model.params['forks'] + design.trees} leaves"
    leaves = f"{model.params['nodes'] + 1} leaves"
    if design.is_tree:
        return f"{design.style.value}, {leaves}" + ", ranges only" * design.watches
    terms = f" of {design.terms} terms" if design.style is Style.SPARSE else ""
    shape = f"{design.features} {design.style.value} features{terms}, {model.params['rows']} rows"
    return f"{shape}, {leaves}" if model.params["nodes"] else shape
