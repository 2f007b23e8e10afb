"""Power cuts at every write of a save, with the write torn. docs/storage.md states the promises."""

import random
from dataclasses import replace

import numpy as np
import pytest

from evomatrix.arithmetic.twin import Verb
from evomatrix.model.steps import Steps
from evomatrix.targets.stress import extreme_steps
from specimens import LEARNERS, specimen
from store_bench import (
    DRIFT,
    FORCED,
    LESSON,
    STORES,
    STREAMED,
    Bench,
    applied,
    exported,
    lessons,
    real_data,
    with_memory,
)


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    made = {}

    def bench(name):
        if name not in made:
            made[name] = Bench(tmp_path_factory.mktemp(name), exported(), STORES[name])
        made[name].boot(made[name].blank)
        return made[name]

    yield bench
    for bench in made.values():
        bench.close()


def cuts(bench, rng, every=1):
    """What the board starts with after a cut at each write so far. It is left as it was."""
    writes, image = bench.writes, bench.image
    starts = [bench.boot(applied(before, write, rng)) for before, write in writes[::every]]
    bench.boot(image)
    return starts


def save_whole(bench, old, new, rng, every=1):
    """Save, check that each cut leaves the old or the new, and count the cuts."""
    bench.change(new)
    assert bench.save()
    starts = cuts(bench, rng, every)
    assert set(starts) <= {old, new}
    assert bench.memory == new
    return len(starts)


def newcomer(model, count):
    """The memory after each lesson in a new class, for which a full matrix merges rows."""
    memories = []
    for values in real_data()[0][:count]:
        model.learn(values[::-1], "upside down")
        memories.append(model.memory)
    return memories


def test_uno_default_is_journalled_and_about_850_bytes(benches):
    bench = benches("journal")
    assert bench.geometry.scheme == "journal"
    assert 820 <= len(bench.memory) <= 850


@pytest.mark.parametrize("name", ["copies", "nvs", "esp8266", "rp2040", "mbed"])
def test_any_backlog_is_saved_whole_from_the_first_save_on(benches, name):
    bench, rng, model = benches(name), random.Random(1), exported()
    old, count = model.memory, 0
    for start in range(12, 1212, 120):
        new = lessons(model, slice(start, start + 120))[-1]
        count += save_whole(bench, old, new, rng)
        old = new
    assert count >= 2000


def test_each_step_is_saved_whole_on_an_uno(benches):
    bench, rng, model = benches("journal"), random.Random(2), exported()
    first = model.memory
    old = lessons(model, slice(12, 900))[-1]
    count, merges = save_whole(bench, first, old, rng), 0
    for new in newcomer(model, 40) + lessons(model, slice(900, 970)):
        before, after = with_memory(model, old).view, with_memory(model, new).view
        merges += np.any((before.count > 0) & (before.label != after.label))
        count += save_whole(bench, old, new, rng)
        old = new
    model.forget("3")
    count += save_whole(bench, old, model.memory, rng)
    assert merges > 0
    assert count >= 4000


@pytest.mark.parametrize("name", LEARNERS)
def test_the_tightest_journal_holds_any_step_of_any_kind(tmp_path, name):
    model, rng = specimen(name), random.Random(3)
    stores = (replace(STORES["journal"], size=size) for size in range(16, 20_000))
    store = next(store for store in stores if store.holds(model.kind, model.params))
    bench = Bench(tmp_path, model.copy(), store, flags=["-O1"])
    old = model.memory
    for state in model.run(extreme_steps(model, 250), keep_states=True).states:
        new = state[: len(old)].tobytes()
        save_whole(bench, old, new, rng, every=7)
        old = new
    bench.close()


def rows_of(view):
    """Each row in use, with its class's identity and all that it holds."""
    fields = (view.count, view.spread, view.cells)
    return {
        row: (int(view.identity[view.label[row]]) % 0x8000, *(f[row].tobytes() for f in fields))
        for row in np.flatnonzero(view.count).tolist()
    }


def check_mixture(model, memory, states):
    """A sound state whose every row is whole, of its own class, and from one of the states."""
    mixed = with_memory(model, memory)
    assert mixed.is_sound()
    rows, sources = rows_of(mixed.view), [rows_of(with_memory(model, s).view) for s in states]
    assert rows
    assert all(any(source.get(row) == held for source in sources) for row, held in rows.items())
    always = set.intersection(*({held[0] for held in source.values()} for source in sources))
    assert always <= {held[0] for held in rows.values()}


def backlogs():
    """Long runs of steps: mixed lessons, one class after another, and labels that change hands."""
    values, labels = real_data()
    model = exported()
    yield lessons(model, slice(12, 100))[-1]
    yield lessons(model, slice(100, 1100))[-1]
    yield lessons(model, np.argsort(labels, kind="stable")[::4])[-1]
    for name in "0123":
        model.forget(name)
    model.learn(values[:300], np.char.add("new", (labels[:300].astype(int) % 5).astype(str)))
    yield model.memory
    # A pushed state may have the same classes in other rows.
    for field in (model.view.label, model.view.count, model.view.spread, model.view.cells):
        field[:] = np.roll(field, 17, axis=0)
    yield model.memory
    model.run(Steps.of(Verb.FORGET, np.zeros((16, 16)), np.arange(16)))
    model.learn(values[:200], ["last"] * 200)
    yield model.memory


def test_a_backlog_on_an_uno_goes_row_by_row_and_loses_no_class(benches):
    bench, rng, model = benches("journal"), random.Random(4), exported()
    old, *rest = backlogs()
    bench.change(old)
    bench.save()
    bench.boot()
    count = mixtures = 0
    for new in rest:
        bench.change(new)
        assert bench.save()
        starts = cuts(bench, rng)
        assert bench.memory == new
        for memory in set(starts) - {old, new}:
            check_mixture(model, memory, [old, new])
            mixtures += 1
        count, old = count + len(starts), new
    assert mixtures > 20
    assert count >= 5000


def test_a_row_is_reused_only_after_the_row_it_was_merged_into_is_safe(benches):
    bench, model = benches("journal"), exported()
    old = lessons(model, slice(12, 900))[-1]
    newcomer(model, 100)
    new = lessons(model, slice(900, 1300))[-1]
    # Put the reused rows first, where a plain sweep would reach them too soon.
    states = [with_memory(model, memory) for memory in (old, new)]
    order = np.argsort(states[0].view.label == states[1].view.label, kind="stable")
    for m in (state.view for state in states):
        for field in (m.label, m.count, m.spread, m.cells):
            field[:] = field[order]
    old, new = (state.memory for state in states)
    bench.change(old)
    bench.save()
    bench.boot()
    bench.change(new)
    bench.save()
    before, after = (rows_of(with_memory(model, memory).view) for memory in (old, new))
    reused = [row for row in before if before[row][0] != after[row][0]]
    assert reused
    for memory in set(cuts(bench, random.Random(5), every=5)):
        rows = rows_of(with_memory(model, memory).view)
        if any(rows[row] == after[row] for row in reused):
            assert all(rows[row] == after[row] for row in before if row not in reused)


@pytest.mark.parametrize("name", ["journal", "copies", "nvs", "rp2040"])
def test_cuts_during_recovery_and_the_next_save(benches, name):
    """The board is cut again and again, and never gets a clean start."""
    bench, rng, model = benches(name), random.Random(6), exported()
    recoveries = 0
    for turn in range(400):
        old = bench.memory
        model = with_memory(model, old)
        new = lessons(model, [12 + turn])[0]
        if bench.unsaved and rng.random() < 0.7:
            new, recoveries = old, recoveries + 1
        else:
            bench.change(new)
        assert bench.save()
        if bench.writes and turn % 10:
            assert bench.boot(applied(*rng.choice(bench.writes), rng)) in (old, new)
        else:
            assert bench.boot() == new
    assert recoveries > 50 or name != "journal"


@pytest.mark.parametrize("why", [DRIFT, STREAMED, LESSON])
@pytest.mark.parametrize("name", ["journal", "copies"])
def test_learning_during_a_save(benches, name, why):
    """Steps come every 10 ms and never pause. Saves still end, and each stall is bounded."""
    bench, model = benches(name), exported()
    states = [model.memory]
    for turn, memory in enumerate(lessons(model, slice(12, 412))):
        states.append(memory)
        bench.change(memory, why)
        if turn % 130 == 20:
            bench.request(FORCED)
        bench.poll(10)
    assert 0 < bench.stall <= (bench.geometry["WAITS"] + 1) * 0.0034
    assert bench.save()
    starts = set(cuts(bench, random.Random(7), every=5))
    assert bench.memory == states[-1]
    assert len(starts) > 2
    for memory in starts - set(states):
        assert name == "journal"
        check_mixture(model, memory, states)
