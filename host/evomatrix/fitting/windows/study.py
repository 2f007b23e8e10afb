"""Weigh the designs for one cut of some recordings on held-out folds, and make the best."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.data.dataset import Dataset
from evomatrix.data.windows import cut as cut_windows
from evomatrix.errors import EvomatrixError
from evomatrix.fitting.budget import Budget, estimate
from evomatrix.fitting.listener import Listener
from evomatrix.fitting.recipe import Recipe
from evomatrix.fitting.windows import designs, features, held_out
from evomatrix.fitting.windows.build import build
from evomatrix.fitting.windows.costs import Room, flash_of
from evomatrix.fitting.windows.cuts import Cut, Cutting
from evomatrix.fitting.windows.designs import DESIGNS, Design, Draft
from evomatrix.model.model import Model
from evomatrix.model.trials import Trial
from evomatrix.signals.features import Measure
from evomatrix.signals.window import Window

EXAMPLES = 4000  # windows overlap, or leave gaps, so as to give about this many
TIE = 0.01  # of accuracy: within it, the likelier cut and the more watchful design win


class Study:
    """The designs for one way of cutting the data."""

    def __init__(self, recipe: Recipe, cut: Cut, cutting: Cutting) -> None:
        self.recipe, self.cut = recipe, cut
        window = cut.window
        self.slides = window.least == window.length and not (window.hold or window.rows)
        self.samples, self.fold_of = held_out.split(
            cut.samples, window.length if self.slides or window.hold else None
        )
        self.room = Room.of(recipe, len(cut.samples.classes), window.channels.rate)
        self.measures = cutting.measures
        self.designs = [
            replace(design, measures=design.measures & cutting.measures)
            for design in (designs.for_captures(window) if cut.captures else DESIGNS)
            if (design.watchful or (self.room.classes > 1 and not cut.spectra))
            and (Measure.BAND in cutting.measures or Measure.BAND not in design.measures)
        ]
        #: The share of held-out windows that each design got right, and one draft of it.
        self.scores: dict[Design, tuple[float, Draft]] = {}

    @property
    def score(self) -> float:
        return max(score for score, _ in self.scores.values())

    @cached_property
    def pool(self) -> Window:
        window = self.cut.window
        if self.cut.spectra:
            return features.binned(window, self.room)
        return features.measuring(window, features.pool(window, self.measures))

    @cached_property
    def stride(self) -> int:
        """The hop between the windows that are learned from."""
        length = self.cut.window.length
        wanted = max(len(self.samples) // EXAMPLES, length // 4, 1)
        # Beyond a window's length, short recordings would all give just their first.
        return min(wanted, length) if self.slides else length

    @cached_property
    def pooled(self) -> tuple[Array, Array, Array]:
        """Every feature of a sample of the windows, their labels and their folds."""
        vectors = self.vectors(self.pool)
        if missing := set(self.samples.classes) - set(vectors.classes):
            cause = (
                "moves enough; lower --trigger"
                if self.pool.hold
                else "fills a window; lower --window"
            )
            raise EvomatrixError(f"No recording of {min(missing)!r} {cause}, or record more.")
        labels = np.unique(vectors.require_labels(), return_inverse=True)[1]
        step = len(vectors) // (2 * EXAMPLES) + 1
        some = np.concatenate([np.flatnonzero(labels == c)[::step] for c in np.unique(labels)])
        return vectors.values[some], labels[some], self.fold_of[vectors.recordings[some]]

    def too_small(self) -> EvomatrixError:
        window = self.cut.window
        return EvomatrixError(
            f"No features fit the budgets with {len(window.channels.columns)} channels, "
            f"{self.room.classes} classes and a window of {window.length} every {window.hop}; "
            "raise --ram, --flash or --hop, or allow other --features."
        )

    def vectors(self, window: Window) -> Dataset:
        return cut_windows(replace(window, hop=self.stride), self.samples)

    def draft(self, design: Design, used: Array) -> Draft | None:
        x, labels, _ = self.pooled
        rng = self.recipe.generator()
        return designs.draft(design, self.pool, x[used], labels[used], self.room, rng)

    def weigh(self, design: Design, most_folds: int | None) -> None:
        """Score a design in floating point, unless an earlier one cannot be beaten."""
        if not self.pool.features or (self.scores and self.score > 1 - TIE):
            return
        x, labels, folds = self.pooled
        right = []
        masks = list(held_out.masks(folds)) or [np.zeros(len(x), bool)]
        for held in masks[:: -(-len(masks) // (most_folds or len(masks)))]:
            if (draft := self.draft(design, ~held)) is None:
                return
            right += (draft.classify(x[held]) == labels[held]).tolist()
            last = draft
        self.scores[design] = float(np.mean(right or [0])), last

    def choice(self) -> Design:
        """The most accurate design, or a watchful one that gives up little where that matters."""
        asked = self.recipe.states("false_alarms")
        tie = 3 * TIE if asked else TIE if self.score > 1 - 2 * TIE else 0
        return next(d for d, (score, _) in self.scores.items() if score >= self.score - tie)

    def finish(self, listener: Listener) -> Model:
        """Make the best design from all the data, and validate it on the integer emulator."""
        design = self.choice()
        folds = self.pooled[2]
        tests, right = [], []
        quick = self.recipe.within(gauge=None, flash=None)
        draft = self.draft(design, np.ones(len(folds), bool)) or self.scores[design][1]
        recipe = self.recipe.for_detector() if design.watchful else self.recipe
        model = build(recipe, draft, self.vectors(draft.window))
        if "rows" in model.params and "rows" in model.kind.options:
            quick = replace(quick, options={**quick.options, "rows": max(model.params["rows"], 2)})
            quick = replace(quick, budget=Budget())
        for done, held in enumerate(held_out.masks(folds)):
            listener.advance(0.8 + 0.2 * done / (folds.max() + 1))
            other = self.draft(design, ~held) or self.scores[design][1]
            vectors = self.vectors(other.window)
            unseen = self.fold_of[vectors.recordings] == folds[held][0]
            tested, test = build(quick, other, vectors.take(~unseen)), vectors.take(unseen)
            right += (tested.predict(test.values).labels == test.labels).tolist()
            tests.append((tested, test.values))

        found = []
        if right and self.room.classes > 1:
            found.append(f"{np.mean(right):.1%} right")
        rate = model.kind.choose(self.recipe.options).get("false_alarms")
        if right and rate and hasattr(model.view, "slack"):
            apart = self.stride / draft.window.length
            alarms = held_out.calibrate(model, tests, rate, apart)
            doubt = ", but these are too few to show it" if len(right) * apart * rate < 1 else ""
            found.append(f"{alarms:.1%} false alarms (the aim is {100 * rate:g}%{doubt})")
        listener.tell(
            f"On {len(right):,} windows of held-out recordings: {', '.join(found)}."
            if found
            else "There are too few recordings to hold any out, so the model is not validated."
        )
        model.trials = [
            _trial(model, other, float(np.mean(right)) if d == design else score, d == design)
            for d, (score, other) in (self.scores | {design: (0, draft)}).items()
            if right
        ]
        return model


def _trial(model: Model, draft: Draft, accuracy: float, chosen: bool) -> Trial:
    window = draft.window
    params = (
        model.params if chosen else model.params | {"inputs": window.inputs, "rows": draft.rows}
    )
    needs = estimate(model.kind, params, model.front, model.frozen)
    design = f"{len(window.features)} features, {draft.design.metric.value}"
    return Trial(
        design, accuracy, float(needs.cycles), needs.flash + flash_of(window), False, chosen
    )
