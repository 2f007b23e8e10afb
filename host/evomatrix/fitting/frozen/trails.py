"""Regions for data that was logged faster than it changes.

Such examples lie along thin trails. One that is held out has a near twin among the rest, so it
cannot show how far off another day's trail will run. A whole stretch that is held out can.
"""

import numpy as np

from evomatrix.arithmetic.twin import Array
from evomatrix.fitting.descent import Rows
from evomatrix.fitting.frozen.draft import Draft
from evomatrix.fitting.frozen.examples import Examples
from evomatrix.fitting.prototypes import most_rows, seed_rows

MAX_EXAMPLES = 4000
STRETCHES, PIECES, STEPS = 8, 32, 64  # ever finer cuts of each class
THIN = 6  # steps come this many times nearer to a trail than stretches do; less so to a cloud
CLUMPED = 25  # pieces come 16 times nearer to a straight trail; more so to tight clusters


def detour(
    draft: Draft, examples: Examples, false_alarms: float, rng: np.random.Generator
) -> float:
    """The squared distance at which a stretch may run from the rest; 0 if there are no trails."""
    some, classes = examples[np.arange(min(len(examples), MAX_EXAMPLES))], len(examples.classes)
    if not draft.design.features or most_rows(some.labels).sum() <= PIECES * classes:
        return 0
    z = draft.features.of(some.cells)
    stretches, pieces, steps = (
        seed_rows(z, some.labels, count * classes, rng) for count in (STRETCHES, PIECES, STEPS)
    )
    coarse = _usual_gap(z, stretches)
    if not THIN * _usual_gap(z, steps) <= coarse <= CLUMPED * _usual_gap(z, pieces):
        return 0
    own = stretches.nearest(z)
    together = own[:, None] == stretches.nearest(steps.points)
    apart = np.where(together, np.inf, steps.distances(z)).min(axis=1)
    if classes == 1:
        # A stretch that touches no other is a state of its own, and a fault may lie between them.
        apart = apart[np.isin(own, own[apart <= coarse])]
    return float(np.quantile(apart, 1 - false_alarms, method="higher")) if len(apart) else 0


def _usual_gap(z: Array, rows: Rows) -> float:
    """The median squared distance, which counts as 1 where rounding hides it."""
    return max(float(np.median(((z - rows.points[rows.nearest(z)]) ** 2).sum(axis=1))), 1)
