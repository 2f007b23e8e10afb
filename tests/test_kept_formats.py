"""The files in format_1/ open whole, and give the answers that they gave when they were made."""

import json
import zlib
from contextlib import closing

import pytest

import evomatrix
import kept_formats
from evomatrix.link import backups
from evomatrix.model.file import encode
from evomatrix.model.kinds import KINDS
from evomatrix.model.store import Store
from fuzzing import header_and_state
from kept_formats import FOLDER, answers
from store_bench import Bench, with_memory

RECORDS = {path.parent.name: json.loads(path.read_bytes()) for path in FOLDER.glob("*/record.json")}
BOARDS = [(name, scheme) for name in sorted(RECORDS) for scheme in RECORDS[name].get("stores", ())]


def trimmed(now, then):
    """Plain values, without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: trimmed(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list | tuple) and isinstance(then, list) and len(now) == len(then):
        return list(map(trimmed, now, then))
    return now


def test_every_kind_has_kept_files():
    assert KINDS.keys() <= RECORDS.keys(), "run `python tools/keep_formats.py`"


@pytest.mark.parametrize("name", sorted(RECORDS))
def test_a_model_file_opens_whole(name):
    path, record = FOLDER / name / "model.evm", RECORDS[name]
    model, written = evomatrix.load(path), header_and_state(path.read_bytes())
    assert trimmed(header_and_state(encode(model)), written) == written
    facts = {key: value for key, value in record["facts"].items() if key != "remarks"}
    assert trimmed(evomatrix.inspect(model), facts) == facts
    assert answers(model, record["inputs"]) == record["said"]
    if "stores" in record:
        restored = backups.restore(model, FOLDER / name / "backup.state")
        assert zlib.crc32(restored.memory) == record["saved_crc"]


@pytest.mark.parametrize(("name", "scheme"), BOARDS)
def test_a_board_finds_what_it_saved(name, scheme, tmp_path):
    model, record = evomatrix.load(FOLDER / name / "model.evm"), RECORDS[name]
    with closing(Bench(tmp_path, model, Store(**record["stores"][scheme]), flags=())) as bench:
        image = (FOLDER / name / f"{scheme}.bin").read_bytes()
        memory = bench.boot(image.ljust(len(bench.blank), b"\xff"))
        assert (bench.found, bench.geometry.scheme) == (True, scheme)
        assert bench.unsaved == (scheme == "journal")  # it has a record to finish applying
    assert zlib.crc32(memory) == record["saved_crc"]
    assert answers(with_memory(model, memory), record["inputs"]) == record["saved_said"]


def test_the_tool_adds_what_is_missing_and_rewrites_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(kept_formats, "FOLDER", tmp_path)
    (tmp_path / "expert").mkdir()
    assert kept_formats.add_missing(["expert", "threshold"]) == ["threshold"]
    assert {path.parent.name for path in tmp_path.glob("*/*")} == {"threshold"}
