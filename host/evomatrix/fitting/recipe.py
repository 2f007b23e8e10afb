"""What the user asked for, apart from the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evomatrix.arithmetic.kind import Kind
from evomatrix.fitting.budget import Budget
from evomatrix.signals.columns import FrontEnd


@dataclass(frozen=True)
class Recipe:
    kind: Kind
    budget: Budget = field(default_factory=Budget)
    options: Mapping[str, object] = field(default_factory=dict)
    seed: int = 0
    frozen: bool = False
    front: FrontEnd | None = None  #: a fitted net's, in place of scales from the data

    def generator(self) -> np.random.Generator:
        """A new generator, which always begins alike for one seed."""
        return np.random.default_rng(abs(self.seed))

    def within(self, **budget: Any) -> "Recipe":
        """The same with some fields of its budget changed."""
        return replace(self, budget=replace(self.budget, **budget))

    def states(self, option: str) -> bool:
        return any(name.replace("-", "_") == option for name in self.options)

    def for_detector(self) -> "Recipe":
        """Taught rows stay put, or they would follow a fault that creeps. The user may overrule."""
        if "drift" not in self.kind.options:
            return self
        return replace(self, options={"drift": 0, **self.options})
