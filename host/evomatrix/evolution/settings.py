"""How to search. `evomatrix evolve --help` and docs/evolution.md describe each setting."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evomatrix.errors import EvomatrixError

if TYPE_CHECKING:
    from numpy.random import Generator

#: The first of each is the default.
CHOICES = {
    "encoding": (
        "direct",
        "parametric",
        "grammar",
        "axon",
        "cell-migration",
        "cellular",
        "fractal",
        "layerwise",
    ),
    "weights": ("evolved", "trained"),
    "variation": ("crossover", "macromutation", "mutation"),
    "local_search": ("lamarck", "baldwin", "off"),
    "transfer": ("evolved", "relu", "step", "sigmoid", "tent"),
    "select": ("none", "inputs", "windows", "both"),
}
BOUNDS = {"population": (8, 2000), "starts": (1, 100), "patience": (0, 10**6)}
GENERATIONS = 50  # unless there is a time limit


@dataclass(frozen=True)
class Settings:
    """All that the course of a search depends on, apart from the job and the budget."""

    encoding: str = "direct"
    weights: str = "evolved"
    variation: str = "crossover"
    local_search: str = "lamarck"
    transfer: str = "evolved"
    select: str = "none"
    population: int = 24
    starts: int = 3
    goal: float | None = None
    patience: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise _refusal(name, value, f"use one of {', '.join(choices)}")
        for name, (low, high) in BOUNDS.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise _refusal(name, value, f"give a whole number from {low} to {high:,}")
        if self.goal is not None and not math.isfinite(self.goal):
            raise _refusal("goal", self.goal, "give a number")
        if self.weights == "trained" and self.local_search != "lamarck":
            raise EvomatrixError(
                "--weights trained starts every net afresh, so nothing that it learns could be "
                "inherited; leave out --local-search."
            )
        if self.weights != "trained" and self.starts != Settings.starts:
            raise EvomatrixError("--starts is for --weights trained; add that, or leave it out.")
        if self.selects("windows") and not self.learns:
            raise EvomatrixError(
                "With --local-search off no rows are learned from, so there are no windows to "
                "select; use --select inputs, or leave one of the two out."
            )

    def generator(self, *purpose: int) -> "Generator":
        """A new generator, which begins alike for one seed and purpose."""
        from numpy.random import default_rng  # `--help` imports this file, and must be quick

        return default_rng([abs(self.seed), *purpose])

    @property
    def learns(self) -> bool:
        return self.local_search != "off"

    @property
    def inherits_learning(self) -> bool:
        return self.weights == "evolved" and self.local_search == "lamarck"

    def selects(self, what: str) -> bool:
        return self.select in (what, "both")


def _refusal(name: str, value: object, fix: str) -> EvomatrixError:
    return EvomatrixError(f"--{name.replace('_', '-')} cannot be {value!r}; {fix}.")
