"""The C of every kind equals its emulator on every target."""

import numpy as np
import pytest

from evomatrix.arithmetic.twin import Verb
from evomatrix.fitting.budget import estimate
from evomatrix.model.kinds import KINDS
from evomatrix.model.steps import Steps
from evomatrix.targets.compare import check
from evomatrix.targets.registry import TARGETS
from evomatrix.targets.stress import extreme_steps, ordinary_inputs
from specimens import LEARNERS, SPECIMENS, first_specimen, specimen
from support import target


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_a_specimen(kind):
    assert first_specimen(kind).kind.name == kind


@pytest.mark.parametrize("name", SPECIMENS)
def test_a_learner_is_listed_and_has_its_generator_seeded(name):
    model = specimen(name)
    assert model.frozen == (name not in LEARNERS), "correct _FIXED in specimens.py"
    if not model.frozen and hasattr(model.view, "random"):
        assert model.view.random[0] != 0


# The other AVRs have the ATmega328P's instructions, so one specimen is enough for them.
SIBLINGS = ["atmega2560", "atmega32u4"]
PAIRS = [(name, on) for name in SPECIMENS for on in ("sanitized", *TARGETS) if on not in SIBLINGS]


@pytest.mark.parametrize(("name", "target_name"), PAIRS + [("evolutive", on) for on in SIBLINGS])
def test_bit_exact(name, target_name):
    model = specimen(name)
    report = check(model, extreme_steps(model, 100, seed=1), target(target_name), timed=1)
    assert (report.mismatch, report.too_large) == (None, None)
    assert report.steps > 700


@pytest.mark.parametrize("frozen", [False, True], ids=["learning", "frozen"])
@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if kind.rule.learns])
def test_a_learner_is_exact_from_flash_and_within_its_estimates(kind, frozen):
    """Only on an AVR does a frozen model's memory need special loads."""
    model = first_specimen(kind).copy(frozen=frozen)
    inputs = ordinary_inputs(model.front, np.arange(20), np.random.default_rng(0))
    report = check(model, Steps.of(Verb.PREDICT, inputs), target("atmega328p"), extremes=20)
    assert report.mismatch is None
    needs = estimate(model.kind, model.params, model.front, frozen)
    assert report.flash <= needs.flash
    assert report.timings["predict"].mean <= needs.cycles
