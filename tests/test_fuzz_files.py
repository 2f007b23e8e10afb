"""Every file but a model's, however spoilt, gives a result or one sentence."""

import json
import shutil
import struct
import tomllib
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evomatrix
from data_support import saved
from evolution_support import evolve, noisy
from evomatrix.codegen.record import open_project
from evomatrix.data.live import LineParser, StringParser
from evomatrix.evolution.checkpoint import Checkpoint
from evomatrix.evolution.encodings import ENCODINGS
from evomatrix.files import BOARDS
from evomatrix.model.file import encode
from fuzzing import examples, opened
from fuzzing_files import LOGS, RANDOM, result_or_sentence, spoil_tree, spoilt, succeeds
from specimens import NETS, RULES, specimen

pytestmark = [
    pytest.mark.usefixtures("in_scratch"),
    pytest.mark.filterwarnings("ignore::evomatrix.errors.EvomatrixWarning"),
]
OPTIONS = [
    *({}, {}, {"skip_bad": True}, {"label": 1}, {"decimal": ","}, {"axes": 2}),
    *({"columns": "1-2"}, {"ignore": 1}, {"label_from": "none"}),
]
STRINGS = [
    b"E00C0040\nE00C0041\n# a remark\nF10C 0040\n" * 2,
    b"Run 3\nid,sequence,label\n" + b"1,ACGTTA,x\n2,ACGGTA,y\n" * 2,
    b">one\nACGT\nAC\n>two\nGGTA\n",
    b"a;b;c;d;x\n0;1;1;0;x\n" * 2,
    b"17:02:35.143 -> 0110100110 up\n" * 3,
]


def assert_whole(data):
    assert data.values.size and np.isfinite(data.values).all()
    assert data.labels is None or len(data.labels) == len(data.values)
    assert len(data.recordings) == len(data.values)
    assert data.rate is None or 0 < data.rate < np.inf


def assert_lines_parse(parser, content):
    for line in content.decode(errors="replace").split("\n"):
        assert np.isfinite(parser.parse(line) or []).all()


@examples(200)
@given(st.lists(spoilt(LOGS), min_size=1, max_size=2), st.sampled_from(OPTIONS))
def test_tables_and_logs(contents, options):
    assert_lines_parse(LineParser(["ax", "ay"]), contents[0])
    paths = map(saved, contents, ["a.log" if len(contents[0]) % 2 else "a.csv", "b.csv"])
    with result_or_sentence():
        assert_whole(data := evomatrix.read(*paths, **options))
        assert opened(encode(evomatrix.new(data, ram=400)))


@examples(150)
@given(
    spoilt(STRINGS),
    st.sampled_from(["direct", "exclusive", "plain"]),
    st.sampled_from([None, None, "hex", "ACGT, "]),
    st.sampled_from(OPTIONS),
)
def test_strings(content, coding, alphabet, options):
    with result_or_sentence():
        assert_whole(
            data := evomatrix.read(saved(content), coding=coding, alphabet=alphabet, **options)
        )
        assert_lines_parse(StringParser(data.coding), content)


@pytest.mark.parametrize(
    ("kind", "tables"), [("expert", [RULES]), ("threshold", sorted(NETS.glob("*.csv")))]
)
@examples(100)
@given(data=st.data())
def test_hand_written_tables(kind, tables, data):
    content = data.draw(spoilt([table.read_bytes() for table in tables]))
    with result_or_sentence():
        assert opened(encode(evomatrix.new(kind=kind, table=saved(content))))


@examples(60)
@given(spoilt([b"file,label,rate_hz\nup.1f.csv,a,50\nday/down.2e.csv,b,50\n"]))
def test_a_folder_with_an_index(index):
    for name in ("up.1f.csv", "day/down.2e.csv"):
        saved("timestamp,accX\n0,1\n10,3\n20,2\n", f"set/{name}")
    saved(index, "set/index.csv")
    with result_or_sentence():
        assert_whole(evomatrix.read("set"))


def as_toml(value):
    if type(value) is dict:
        return "{" + ", ".join(f"{as_toml(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value).replace("Infinity", "inf").replace("NaN", "nan")


@examples(60)
@given(st.sampled_from(sorted(BOARDS.glob("*.toml"))), st.booleans(), st.data())
def test_a_boards_file(path, as_text, data):
    if as_text:
        saved(data.draw(spoilt([path.read_bytes()])), "b.toml")
    else:
        spoil_tree(data.draw(RANDOM), table := tomllib.loads(path.read_text("utf-8")))
        saved("\n".join(f"{as_toml(k)} = {as_toml(v)}" for k, v in table.items()), "b.toml")
    shutil.rmtree("p", ignore_errors=True)
    if succeeds("new", "--inputs", 3, "--range", "0:9", "--board", "b.toml", "-o", "m.evm"):
        succeeds("export", "m.evm", "--format", "platformio", "--board", "b.toml", "-o", "p")


@examples(40)
@given(st.sampled_from(["arduino", "platformio", "esp-idf"]), RANDOM)
def test_a_projects_record(format, rng):
    shutil.rmtree("p", ignore_errors=True)
    evomatrix.export(model := specimen("evolutive"), "p", format=format)
    path = Path("p/.evomatrix/project.json")
    spoil_tree(rng, record := json.loads(path.read_text("utf-8")))
    saved(json.dumps(record), path)
    with result_or_sentence():
        open_project(Path("p"), "flash")
    with result_or_sentence():
        evomatrix.export(model, "p", format=format)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ('"analog"', '"../x"'),
        ('"ram": 2048', '"ram": "a"'),
        ('"checksums": {', '"checksums": 1, "x": {'),
    ],
)
def test_a_false_record_is_called_damaged(true, false):
    evomatrix.export(specimen("evolutive"), "p", format="arduino")
    path = Path("p/.evomatrix/project.json")
    saved(path.read_text("utf-8").replace(true, false), path)
    with pytest.raises(evomatrix.EvomatrixError, match="damaged"):
        evomatrix.export(specimen("evolutive"), "p", format="arduino")


@cache
def checkpoint_of(encoding, select):
    Path("c").unlink(missing_ok=True)
    evolve(*noisy(), encoding=encoding, select=select, generations=1, checkpoint="c")
    content = Path("c").read_bytes()
    end = 8 + int.from_bytes(content[4:8], "little")
    return content[8:end], content[end:-4]


WORDS = [struct.pack("<i", n) for n in (-1, 0, 3, 9, 10**6, 2**31 - 1)] + [
    struct.pack("<f", x) for x in (np.nan, np.inf, 1e30, -2.0)
]


@examples(60)
@given(st.sampled_from(list(ENCODINGS)), st.sampled_from(["none", "both"]), RANDOM)
def test_a_checkpoint_with_a_true_checksum(encoding, select, rng):
    text, arrays = checkpoint_of(encoding, select)
    if rng.randrange(2):
        identity, state = json.loads(text)
        spoil_tree(rng, state)
        text = json.dumps([identity, state]).encode()
    else:
        at = rng.randrange(0, len(arrays), 4)
        arrays = arrays[:at] + rng.choice(WORDS) + arrays[at + 4 :]
    body = b"\x89EVC" + struct.pack("<I", len(text)) + text + arrays
    saved(body + struct.pack("<I", zlib.crc32(body)), "c")
    with result_or_sentence():
        model = evolve(*noisy(), encoding=encoding, select=select, generations=3, checkpoint="c")
        assert opened(encode(model))


def test_a_checkpoint_whose_link_leads_outside_its_net_is_refused():
    evolve(*noisy(), generations=1, checkpoint="c")
    checkpoint = Checkpoint("c", Path("c").read_bytes()[10:74].decode())
    state = checkpoint.load()
    state.best.net.links["source"][0] = 2**30
    checkpoint.save(state)
    with pytest.raises(evomatrix.EvomatrixError, match="damaged"):
        evolve(*noisy(), checkpoint="c")
