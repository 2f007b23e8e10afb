"""A model file with a true checksum and false contents is refused, or harmless, for every kind."""

import json
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.codegen.source import Source
from evomatrix.link import backups
from evomatrix.link.device import Resident
from evomatrix.link.lockstep import linked_state
from evomatrix.model.file import encode
from evomatrix.targets.compare import check
from evomatrix.targets.stress import extreme_samples, extreme_steps
from fuzzing import (
    EFFORT,
    examples,
    forged,
    header_and_state,
    hostile_params,
    hostile_states,
    opened,
    rng_for,
    run_checked,
    with_extreme_state,
    with_hostile_state,
)
from fuzzing_files import RANDOM, spoil_tree
from specimens import SPECIMENS, specimen
from support import target

READS = 1000  # of the state, after which a model has been tried enough


def assert_harmless(model, seed, reads=READS):
    """It stays within its arrays, ends each step, and can be opened again afterwards."""
    model = model.copy()
    json.dumps(evomatrix.inspect(model), allow_nan=False)
    run_checked(model, extreme_steps(model, 30, seed), reads)
    assert opened(encode(model)), "steps led from a sound state to an unsound one"


@pytest.mark.parametrize("name", SPECIMENS)
def test_a_hostile_state_that_opens_is_harmless(name):
    for seed, model in enumerate(hostile_states(specimen(name), rng_for(name), EFFORT)):
        assert_harmless(model, seed)


@pytest.mark.parametrize("name", SPECIMENS)
def test_parameters_that_open_are_harmless(name):
    for seed, model in enumerate(hostile_params(name, EFFORT)):
        print(model.params)
        assert_harmless(model, seed, READS // 4)


# Only the C can show an overflow, and each model takes a compilation. So these are for long runs.
if EFFORT >= 10:

    @pytest.mark.parametrize("name", SPECIMENS)
    def test_what_opens_is_bit_exact_under_sanitizers(name):
        rng, reshaped = rng_for(name), hostile_params(name, 3)
        models = [with_extreme_state(specimen(name), rng, "max")]
        for _ in range(EFFORT // 10):
            models.append(with_hostile_state(rng.choice([specimen(name), *reshaped]), rng, 60))
        for seed, model in enumerate(models):
            steps = extreme_steps(model, 150, seed)
            report = check(model, steps, target("sanitized"), extremes=1, timed=0)
            assert report.mismatch is None, model.params


@cache
def header_parts():
    """The different values that the specimens have in their headers and front ends."""
    parts = {}
    for name in SPECIMENS:
        header, _ = header_and_state(encode(specimen(name)))
        for place, values in (None, header), ("front", header["front"]):
            for key in values.keys() - {"kind", "params", "front", "columns", "names"}:
                parts.setdefault((place or "", key, str(values[key])[:20]), values[key])
    return [(place, key, parts[place, key, start]) for place, key, start in sorted(parts)]


def assert_refused_or_usable(content):
    if model := opened(content):
        assert_harmless(model, 0, reads=0)
        for text in Source(model, "m").files().values():
            text.encode()
        if window := model.front.window:
            window.cut(extreme_samples(window))


@examples(120)
@given(st.sampled_from(SPECIMENS), st.integers(1, 2), RANDOM)
def test_a_false_header_is_refused_or_harmless(name, changes, rng):
    content = encode(specimen(name))
    for _ in range(changes):
        content = forged(content, lambda header: spoil_tree(rng, header))
    assert_refused_or_usable(content)


@examples(60)
@given(st.sampled_from(SPECIMENS), st.data())
def test_a_part_of_another_kinds_header_is_refused_or_harmless(name, data):
    def graft(header):
        place, key, value = data.draw(st.sampled_from(header_parts()))
        (header[place] if place else header)[key] = value

    assert_refused_or_usable(forged(encode(specimen(name)), graft))


@examples(100)
@given(st.sampled_from(SPECIMENS), st.integers(0), st.integers(0, 9), st.binary(max_size=9))
def test_any_bytes_under_a_true_checksum_are_refused_or_harmless(name, at, cut, patch):
    body = encode(specimen(name))[:-4]
    at %= len(body)
    if model := opened(forged(body[:at] + patch + body[at + cut :] + bytes(4))):
        assert_harmless(model, 0, reads=0)


@examples(60)
@given(st.sampled_from(SPECIMENS), st.integers(0), st.binary(max_size=9), st.booleans())
def test_a_backup_of_any_state_is_kept_and_then_refused_or_harmless(name, at, patch, resized):
    model = specimen(name)
    state = linked_state(model)
    at %= len(state) + 1
    state = state[:at] + patch + state[at + (0 if resized else len(patch)) :]
    path = backups.keep(Resident(1, "m", model.fingerprint, len(state), 0), state, None)
    try:
        restored = backups.restore(model, path)
    except EvomatrixError:
        assert state != linked_state(model)
    else:
        assert linked_state(restored) == state
        assert_harmless(restored, 0, reads=0)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(EvomatrixError, match="not a whole"):
        backups.restore(model, path)


@pytest.mark.parametrize("name", ["art2", "sparse", "threshold"])
def test_a_label_whose_only_trace_is_its_name_cannot_lose_that(name):
    assert not opened(forged(encode(specimen(name)), lambda header: header["names"].popitem()))


def test_outputs_of_one_name_are_all_given():
    model = opened(forged(encode(specimen("pca")), lambda h: h.update(output_names=["pc"] * 3)))
    assert list(model.predict([0] * 7).outputs) == ["pc", "pc (2)", "pc (3)"]
