"""Find out which targets work on this machine, by running a small model on each."""

from dataclasses import dataclass
from typing import Literal

from evomatrix.arithmetic.twin import Verb
from evomatrix.fitting import create
from evomatrix.fitting.recipe import Recipe
from evomatrix.model.kinds import find_kind
from evomatrix.targets.compare import check
from evomatrix.targets.registry import TARGETS
from evomatrix.targets.target import Target
from evomatrix.targets.tools import BuildError, advice


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["works", "missing", "broken"]
    advice: str


def examine() -> list[Finding]:
    return [_try(target) for target in TARGETS.values()]


def _try(target: Target) -> Finding:
    if fix := target.missing():
        return Finding(target.name, "missing", advice(fix))
    model = create.from_ranges(Recipe(find_kind("evolutive")), 4, [(0, 1023)])
    try:
        fault = check(model, model.steps(Verb.PREDICT, [0] * 4), target, extremes=50).mismatch
    except (BuildError, OSError) as error:
        fault = str(error)
    return Finding(
        target.name, "broken" if fault else "works", fault or f"runs in {target.runs_in}"
    )
