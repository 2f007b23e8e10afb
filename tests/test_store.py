"""When the stores save, how they wear, whose state they accept, and what fits in them."""

import struct
import zlib
from dataclasses import replace

import pytest

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.codegen.source import Source
from evomatrix.model.boards import find_board
from evomatrix.model.store import Store
from store_bench import (
    ASKED,
    DRIFT,
    FORCED,
    LESSON,
    STORES,
    STREAMED,
    Bench,
    exported,
    lessons,
    with_memory,
    write_c,
)
from support import run_c

HOUR = 3_600_000
SCHEMES = ["journal", "copies", "nvs", "mbed"]


@pytest.fixture(scope="module")
def bench_for(tmp_path_factory):
    made = {}

    def blank(name, model=None):
        model = model or exported()
        key = name, model.fingerprint, model.state
        if key not in made:
            made[key] = Bench(tmp_path_factory.mktemp(name), model, STORES[name], flags=["-O1"])
        made[key].boot(made[key].blank)
        return made[key]

    yield blank
    for bench in made.values():
        bench.close()


@pytest.mark.parametrize("every", [1, 200, 1000])
@pytest.mark.parametrize("name", SCHEMES)
def test_a_lesson_is_safe_within_seconds_however_slow_the_loop(bench_for, name, every):
    bench = bench_for(name)
    first, second, third = lessons(exported(), slice(12, 15))
    for memory in (first, second):
        bench.change(memory)
        bench.save()
    bench.change(third)
    assert bench.busy
    bench.poll(2000, every)
    assert not bench.unsaved
    assert bench.boot() == third


@pytest.mark.parametrize(("why", "seconds"), [(LESSON, 2), (STREAMED, 10)])
def test_lessons_that_never_pause_are_saved_all_the_same(bench_for, why, seconds):
    bench, saved_at = bench_for("mbed"), []
    for turn, memory in enumerate(lessons(exported(), slice(12, 222))):
        bench.change(memory, why)
        bench.poll(100, 10)
        if bench.writes:
            saved_at.append(turn + 1)
            bench.writes.clear()
    assert saved_at == list(range(10 * seconds, 211, 10 * seconds))


@pytest.mark.parametrize("name", SCHEMES)
def test_drift_waits_for_its_period_and_a_lesson_takes_it_along(bench_for, name):
    bench = bench_for(name)
    period, memories = bench.geometry["PERIOD"], lessons(exported(), slice(12, 15))
    bench.change(memories[0], DRIFT)
    bench.poll(period - 5000, 1000)
    assert (bench.unsaved, bench.busy, bench.writes) == (True, False, [])
    bench.poll(20_000, 10)
    assert not bench.unsaved
    bench.change(memories[1], DRIFT)
    bench.change(memories[2], LESSON)
    bench.poll(5000)
    assert bench.boot() == memories[2]


@pytest.mark.parametrize("name", ["journal", "copies", "mbed"])
def test_saving_what_is_saved_writes_nothing(bench_for, name):
    bench = bench_for(name)
    (memory,) = lessons(exported(), [12])
    bench.change(memory)
    bench.save()
    bench.boot()
    bench.change(memory)
    assert bench.save()
    assert bench.writes == []


@pytest.mark.parametrize("why", [DRIFT, LESSON, ASKED])
@pytest.mark.parametrize(
    "store",
    [Store("own", 256, 100_000), Store("own", 512, 100_000), STORES["mbed"]],
    ids=["journal", "copies", "sectors"],
)
def test_a_year_of_saving_every_sample_leaves_nine_more(tmp_path, store, why):
    """The clock wraps seven times. Credit is spent just once, so it is left out of the rate."""
    model = evomatrix.new(inputs=8, ranges=[(0, 1000)], ram=140, options={"classes": 3})
    bench = Bench(tmp_path, model, store, flags=["-O1"])
    samples, every = 365 * 24 * 60 * 2, 30_000
    wear = bench.live(samples, every, why)
    credit = 0 if why == DRIFT else 0.02 * store.endurance
    assert 0.01 * store.endurance < wear - credit < 0.09 * store.endurance
    bench.change(model.memory)
    bench.request(FORCED)
    bench.poll(5000)
    assert not bench.unsaved
    bench.close()


def test_the_journal_rotates(bench_for):
    bench = bench_for("journal")
    for turn, memory in enumerate(lessons(exported(), slice(12, 112))):
        bench.change(memory)
        bench.save()
        if turn == 0:
            bench.writes.clear()
    ring = [write[1] for _, write in bench.writes if write[1] >= 12 + len(memory)]
    assert len(set(ring)) == bench.geometry["RING"]
    assert max(map(ring.count, set(ring))) < 35


@pytest.mark.parametrize("name", SCHEMES)
def test_another_models_state_is_never_taken_for_ones_own(bench_for, name):
    model = exported()
    mine = bench_for(name)
    for memory in lessons(model.copy(), slice(12, 15)):
        mine.change(memory)
        mine.save()
    refitted = with_memory(model, lessons(model.copy(), [500])[0])
    assert refitted.fingerprint == model.fingerprint
    other = bench_for(name, refitted)
    assert other.boot(mine.image) == refitted.memory
    assert not other.found
    other.change(memory)
    assert other.save()
    assert other.boot() == memory


def test_the_stamp_follows_scales_and_not_names():
    a, b = (evomatrix.new(inputs=4, ranges=[(0, top)], ram=200) for top in (1000, 1001))
    b.buffer[:] = a.buffer
    geometry = STORES["journal"].geometry(a.kind, a.params)
    assert geometry.stamp(a) != geometry.stamp(b)
    renamed = exported()
    renamed.rename("3", "three")
    assert geometry.stamp(renamed) == geometry.stamp(exported())


@pytest.mark.parametrize("name", ["journal", "copies", "mbed"])
def test_the_bytes_are_as_documented(bench_for, name):
    """Format 1, built here from docs/storage.md. Every later release must load these."""
    bench, model = bench_for(name), exported()
    stamp = zlib.crc32(struct.pack("<HI", 1, model.fingerprint) + model.memory)
    memory = lessons(model, slice(12, 50))[-1]

    def crc(start):
        return zlib.crc32(memory, start ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    if name == "journal":  # cut while applying a record that starts at 5 and changes two bytes
        skips = bytes([0xFF] * 8)
        ring = b"\xff" * 5 + b"\x82\x01" + memory[3:5] + skips
        torn = memory[:3] + bytes([memory[3] ^ 1, memory[4] ^ 1]) + memory[5:]
        image = b"\xff" * 6 + struct.pack("<IH", crc(stamp), 5) + torn + ring
    elif name == "copies":
        image = struct.pack("<IH", crc(stamp ^ 9), 9) + b"\xff" * 6 + memory
    else:
        image = b"\xff" * 4096 + memory + struct.pack("<II", 9, crc(stamp ^ 9))
    assert bench.boot(image.ljust(len(bench.blank), b"\xff")) == memory


@pytest.mark.parametrize("name", SCHEMES)
def test_a_worn_out_part_is_reported_and_keeps_the_last_save(tmp_path, name):
    bench = Bench(tmp_path, exported(), STORES[name], flags=["-O0"])
    first, second = lessons(exported(), slice(12, 14))
    bench.change(first)
    bench.save()
    image = bench.image
    bench.wear_out()
    bench.change(second)
    assert not bench.save()
    assert bench.failed and bench.unsaved and bench.busy
    bench.writes.clear()
    bench.poll(HOUR, 1000)
    assert bench.writes == []
    assert bench.boot(image) == first
    bench.close()


TWICE = """
#include "store/store.c"
#include <stdio.h>

int main(void)
{
    m_t model;
    const m_input_t x[M_INPUTS] = {1};
    m_init(&model);
    if (!evm_store_restore(&model.memory, 0)) {
        m_init(&model);
    }
    printf("%d", m_predict(&model, x).label);
    evm_store_before_change(&model.memory, EVM_LESSON);
    m_learn(&model, x, 2);
    return !evm_store_save(&model.memory);
}
"""


@pytest.mark.parametrize("name", ["journal", "nvs"])
def test_a_virtual_board_keeps_its_state_in_a_file(tmp_path, monkeypatch, name):
    monkeypatch.setenv("EVOMATRIX_STORE", str(tmp_path / "store.bin"))
    model = evomatrix.new(inputs=16, ranges=[(0, 1000)], board="uno")
    source = write_c(tmp_path, model, STORES[name].on_host(), TWICE)
    text = source.read_text("utf-8")
    source.unlink()
    assert [run_c(tmp_path, text) for _ in range(2)] == ["-1", "2"]


def test_of_two_models_on_one_area_the_second_is_told_that_it_cannot_save(tmp_path, monkeypatch):
    monkeypatch.setenv("EVOMATRIX_STORE", str(tmp_path / "store.bin"))
    model = evomatrix.new(inputs=16, ranges=[(0, 1000)], board="uno")
    for name in "ab":
        source = Source(model, name, STORES["journal"].on_host())
        body = TWICE.replace("int main(", f"int {name}_main(").replace(" m_", f" {name}_")
        files = source.files()
        files[f"{name}.c"] = source.stitch_text(
            source.render("model/model.c.j2") + body.replace("M_INPUTS", "16")
        )
        for path, text in files.items():
            (tmp_path / path).write_text(text, "utf-8")
    main = """
        int a_main(void), b_main(void);
        int main(void) { return a_main() != 0 || b_main() != 1 || a_main() != 0; }
    """
    assert run_c(tmp_path, main) == "-1-12"


@pytest.mark.parametrize("kind", ["evolutive", "accumulator"])
@pytest.mark.parametrize("inputs", [1, 3, 16, 40])
def test_a_model_made_for_an_uno_can_be_saved_there(kind, inputs):
    model = evomatrix.new(inputs=inputs, ranges=[(0, 1000)], board="uno", kind=kind)
    assert find_board("uno").store.holds(model.kind, model.params)
    assert kind != "evolutive" or len(model.state) > 700


def test_rows_too_wide_for_an_unos_journal_are_refused_from_the_start():
    with pytest.raises(EvomatrixError, match=r"cannot save a model of 256 inputs .* 1024 bytes"):
        evomatrix.new(inputs=256, ranges=[(0, 1000)], board="uno")


@pytest.mark.parametrize(
    ("name", "ram", "numbers"),
    [("journal", 1024, r"10\d\d bytes safely takes 1\d\d\d .* has 1024"), ("nvs", 6200, "20480")],
)
def test_a_model_that_cannot_be_saved_is_refused_with_the_numbers(name, ram, numbers):
    model = evomatrix.new(inputs=16, ranges=[(0, 1000)], ram=ram)
    with pytest.raises(EvomatrixError, match=numbers):
        Source(model, "m", STORES[name])
    Source(model.copy(frozen=True), "m", STORES[name])


@pytest.mark.parametrize(
    "change",
    [{"driver": "tape"}, {"sector": 0}, {"start": 5}, {"page": 0}, {"page": 3}, {"size": "big"}],
)
def test_a_store_that_makes_no_sense_is_refused(change):
    with pytest.raises(ValueError, match="store"):
        replace(STORES["rp2040"], **change)
