"""Weigh the designs for one cut of some recordings on held-out folds, and make the best."""

from collections.abc import Iterator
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
NOT_VALIDATED = "There are too few recordings to hold any out, so the model is not validated."


class Study:
    """The designs for one way of cutting the data."""

    def __init__(self, recipe: Recipe, cut: Cut, cutting: Cutting, least_classes: int = 0) -> None:
        self.recipe, self.cut = recipe, cut
        window = cut.window
        self.slides = window.least == window.length and not (window.hold or window.rows)
        self.samples, self.fold_of = held_out.split(
            cut.samples, window.length if self.slides or window.hold else None
        )
        classes = len(cut.samples.classes)
        self.room = Room.of(recipe, max(classes, least_classes), window.channels.rate)
        self.measures = cutting.measures
        self.designs = [
            replace(design, measures=design.measures & cutting.measures)
            for design in (designs.for_captures(window) if cut.captures else DESIGNS)
            if (design.watchful or (classes > 1 and not cut.spectra))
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

    def draft(self, design: Design, used: Array | slice = slice(None)) -> Draft | None:
        """Fit a design to some of the pooled windows, by default all."""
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

    def general_designs(self) -> list[Design]:
        """Those that may suit other classes than these, the likeliest first."""
        general = [design for design in self.designs if design.watchful]
        if not self.cut.captures or len(self.samples.classes) == 1:
            return general
        # Captures that are badly aligned do better without their shape.
        self.scores = {design: found for design, found in self.scores.items() if design.watchful}
        for design in general:
            if design not in self.scores:
                self.weigh(design, None)
        close = [d for d, (score, _) in self.scores.items() if score >= self.score - 3 * TIE]
        return sorted(general, key=lambda design: design not in close)

    def best_draft(self, used: Array | slice = slice(None)) -> Draft:
        """The chosen design, fitted to some of the pooled windows if it can be."""
        design = self._choice()
        return self.draft(design, used) or self.scores[design][1]

    def _choice(self) -> Design:
        """The most accurate design, or a watchful one that gives up little where that matters."""
        asked = self.recipe.states("false_alarms")
        tie = 3 * TIE if asked else TIE if self.score > 1 - 2 * TIE else 0
        return next(d for d, (score, _) in self.scores.items() if score >= self.score - tie)

    def finish(self, recipe: Recipe, listener: Listener) -> Model:
        """Make the best design from all the data, and validate it on the integer emulator."""
        draft = self.best_draft()
        detector = recipe.for_detector() if draft.design.watchful else recipe
        model = build(detector, draft, self.vectors(draft.window))
        tests = list(self._tests(recipe, model, listener))
        if not tests:
            listener.tell(NOT_VALIDATED)
            return model
        right = np.concatenate([m.predict(test.values).labels == test.labels for m, test in tests])
        found = [f"{right.mean():.1%} right"] if self.room.classes > 1 else []
        rate = model.kind.choose(recipe.options).get("false_alarms")
        if rate and hasattr(model.view, "slack"):
            apart = self.stride / draft.window.length
            alarms = held_out.calibrate(model, [(m, test.values) for m, test in tests], rate, apart)
            doubt = ", but these are too few to show it" if len(right) * apart * rate < 1 else ""
            found.append(f"{alarms:.1%} false alarms (the aim is {100 * rate:g}%{doubt})")
        said = f"On {len(right):,} windows of held-out recordings: {', '.join(found)}."
        listener.tell(said if found else NOT_VALIDATED)
        scores = self.scores | {draft.design: (float(right.mean()), draft)}
        model.trials = [_trial(model, d, score, d is draft) for score, d in scores.values()]
        return model

    def _tests(
        self, recipe: Recipe, model: Model, listener: Listener
    ) -> Iterator[tuple[Model, Dataset]]:
        """For each fold, a model like this one that was made without it, and its windows."""
        quick, folds = recipe.within(gauge=None, flash=None), self.pooled[2]
        if "rows" in model.params and "rows" in model.kind.options:
            options = {**recipe.options, "rows": max(model.params["rows"], 2)}
            quick = replace(recipe, options=options, budget=Budget())
        for done, held in enumerate(held_out.masks(folds)):
            listener.advance(0.8 + 0.2 * done / (folds.max() + 1))
            draft = self.best_draft(~held)
            vectors = self.vectors(draft.window)
            unseen = self.fold_of[vectors.recordings] == folds[held][0]
            yield build(quick, draft, vectors.take(~unseen)), vectors.take(unseen)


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
