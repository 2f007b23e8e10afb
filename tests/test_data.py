"""One file at a time: its dialect, its header, its columns and its bad lines."""

import csv
import io
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_support import lines_of, reading, samples, saved
from evomatrix import EvomatrixError, read
from evomatrix.data import text
from evomatrix.data.live import LineParser
from evomatrix.data.read import read_table

pytestmark = pytest.mark.usefixtures("in_scratch")
CLEAN = "temp,load,label\n21.5,1200,door open\n-3.25,7,caído\n0.125,40,007\n"
VALUES = [[21.5, 1200], [-3.25, 7], [0.125, 40]]
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace("door open", '"door open"').replace(",", "  "),
        CLEAN.replace("1200", '"1,200"').replace("-", "\u2212"),
        CLEAN.replace("21.5", '"21,5"').replace("-3.25", '"-3,25"').replace("0.125", '"0,125"'),
        CLEAN.replace(".5,", ".5°C,").replace("25,", "25°C,"),
        CLEAN.replace("temp,load,label", "TEMP (°C),Load [N],Class"),
        CLEAN.replace("label\n", "label\n°C,[N],\n"),
        CLEAN.replace("temp", '"temp\n(C)"'),
        CLEAN.replace("caído\n", "caído\n# moved the sensor\ntemp,load,label\n"),
        CLEAN + "Total,1247,\n",
        "Bench test,,\nRate,100,\n\n" + CLEAN,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(".", ","),
        SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
    ],
)
def test_every_way_to_save_a_table_reads_alike(content):
    data = reading(content)
    assert data.values.tolist() == VALUES
    assert [name.lower() for name in data.columns] == ["temp", "load"]
    assert data.labels.tolist() == ["door open", "caído", "007"]


DATES = ["%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d %b %Y", "%b %d, %Y", "%A, %d %B %Y"]
LABELS = [["speed 1", "speed 2"], ["rpm=100", "rpm=200"], ["10 kg", "20 kg"], ["up, fast", "a;b"]]


@settings(max_examples=150)
@given(
    delimiter=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    date=st.sampled_from(DATES),
    classes=st.sampled_from(LABELS),
    order=st.permutations(range(4)),
    width=st.integers(2, 4),
    titles=st.sampled_from([[], [["Bench 3"], []], [["Rate", "100"]]]),
    footers=st.sampled_from([[], [[], ["Exported by Logger 2.1"]]]),
    padded=st.booleans(),
)
def test_habits_of_saving_in_any_mixture(
    delimiter, mark, quoting, date, classes, order, width, titles, footers, padded
):
    values, labels = (samples(12) * 100).round(2), classes * 6
    rows = [["Label", "Sensor 1", "Date", "Ch 2 (mV)"]]
    for day, (row, label) in enumerate(zip(values, labels, strict=True), 1):
        a, b = (f"{value:.2f}".replace(".", mark) for value in row[:2])
        rows.append([label, a, datetime(2024, 3, day).strftime(date), b])
    kept = [place for place in order if place < width]
    rows = titles + [[row[place] for place in kept] for row in rows] + footers
    content = io.StringIO()
    writer = csv.writer(content, delimiter=delimiter, quoting=quoting)
    writer.writerows(row + [""] * (width + 1 - len(row)) * padded for row in rows)
    data = reading(content.getvalue())
    assert data.values.tolist() == values[:, [p // 2 for p in kept if p % 2]].tolist()
    assert data.labels.tolist() == labels


def test_a_typeset_minus_makes_no_thousands_of_a_fraction():
    assert reading("a,b\n\u22121.234,1\n0.5,2\n").values[:, 0].tolist() == [-1.234, 0.5]


def test_the_signs_of_windows_1252_are_not_taken_for_control_codes():
    content = "a,label\n1,5 \u20ac\n2,it\u2019s\n"
    assert reading(content.encode("cp1252")).labels.tolist() == ["5 \u20ac", "it\u2019s"]


@pytest.mark.parametrize("mark", "\u2212\u00e9\u00b0\u00df\u2019\u20ac\u0159\u9580")
def test_one_mark_in_utf_8_is_not_taken_for_western_text(tmp_path, mark):
    rows = "".join(f"{i**3 % 89}.5,{i**2 * 37 % 900},idle\n" for i in range(2, 26))
    (tmp_path / "a.csv").write_text(f"s0,s1,label\n1,2,{mark}25\n{rows}", "utf-8")
    assert read(tmp_path / "a.csv").labels[0] == f"{mark}25"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_deep_in_a_file_is_decoded(encoding):
    content = "a,label\n" + "1.5,x\n" * 60_000 + "2,caído\n"
    assert reading(content.encode(encoding)).classes == ["caído", "x"]


def test_another_encoding_can_be_named():
    assert reading("a,label\n1,дверь\n".encode("cp1251"), encoding="cp1251").classes == ["дверь"]


def test_labels_stay_text():
    assert reading("grade,a\ngood,1\naverage,2\n").classes == ["average", "good"]
    labels = ["007", "7", "7.0", "NA", "nan", "=1+1", 'a"b\\c', "*/", "#1", "a,b", "a\nb", "x:1"]
    rows = "".join(
        f'"{label.replace(chr(34), 2 * chr(34))}",{i}\n' for i, label in enumerate(labels)
    )
    assert reading("label,a\n" + rows).labels.tolist() == labels
    assert reading("a,label\n1,'=1+1\n2,'tis\n").labels.tolist() == ["=1+1", "'tis"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "rows.csv is empty"),
        ("a,b\n", "rows.csv has no rows"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "rows.csv, line 3: the row has 2 values"),
        ("a,b,label\n1,2,x\n\n1,2,3,x\n", "rows.csv, line 4: the row has 4 values"),
        ("a,b,label\n1,2\n3,4,x\n", "line 2: the row has 2 values"),
        ("a,b,c\n1,2\n3,4\n", "line 2: there are 2 values under the 3 names"),
        ("a,b,label\n1,2,x\nrestart\n3,4,x\n", "line 3: the line is not a row"),
        ("a,b\n1,2\n3,abc\n", "rows.csv, line 3, column 2 (b): 'abc' is not a number"),
        ("a,b,label\n1,abc,x\n3,4,y\n", "line 2, column 2 (b): 'abc'"),
        ("a,b\n1,NaN\n3,4\n", "line 2, column 2 (b): 'NaN'"),
        ("a,b\n1,NaN\n3,NaN\n", "line 2, column 2 (b): 'NaN'"),
        ("a,b\n1,2\n3,1e999\n", "line 3, column 2 (b): '1e999'"),
        ("a,b\n1,2\n3,1_0\n", "line 3, column 2 (b): '1_0'"),
        ("a,b\n1,2\n,4\n", "line 3, column 1 (a): the value is missing"),
        ("a\n1\nabc\n2\n", "line 3, column 1 (a): 'abc'"),
        ("a,b,A\n1,2,3\n", "both column 1 and column 3"),
        ('a,b\n"1,234",2\n"5,678",3\n', "1,234 may mark decimals or thousands"),
        ("level\n1,5\n2,25\n", "--decimal comma"),
        ("Water level (cm)\n1,5\n2,25\n", "--decimal comma"),
        ("time,id\n1,2\n2,3\n", "no column of sensor values"),
        ("7;2022-11-09 12:09;339;1;ok\n8;2022-11-09 12:10;336;2;ok\n", "3 from 336 to 339"),
        (b"PK\x03\x04....", "save or unpack it as CSV"),
        ("1," * 30_000 + "1\n", "the most is 20,000"),
        ("x" * 2_000_000, "a line of over"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_bad_input_gets_one_sentence(content, words):
    with pytest.raises(EvomatrixError) as error:
        reading(content)
    assert words in str(error.value)
    assert "\n" not in str(error.value)


def test_a_missing_or_huge_file_is_refused(monkeypatch):
    with pytest.raises(EvomatrixError, match=r"Cannot read absent\.csv"):
        read("absent.csv")
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 10)
    with pytest.raises(EvomatrixError, match="split it"):
        reading(CLEAN)


def test_the_option_that_a_message_names_settles_it():
    either = 'a,b\n"1,234",2\n'
    assert reading(either, decimal=",").values.tolist() == [[1.234, 2]]
    assert reading(either, decimal=".").values.tolist() == [[1234, 2]]
    assert reading("level\n1,5\n2,25\n", decimal=",").values.tolist() == [[1.5], [2.25]]
    assert reading("a,b\n1,2\n3,x\n", ignore="B").values.tolist() == [[1], [3]]
    data = reading("a,b\n1,2\n3,x\n4\n5,6\n", skip_bad=True)
    assert data.values.tolist() == [[1, 2], [5, 6]]
    assert [entry.line for entry in data.skipped] == [3, 4]
    dump = "7;2022-11-09 12:09;339;20;1;ok\n8;2022-11-09 12:10;336;21;2;ok\n"
    data = reading(dump, columns="3-4", label=5)
    assert (data.values.tolist(), data.classes) == ([[339, 20], [336, 21]], ["1", "2"])


def test_columns_are_chosen_by_name_number_or_pattern():
    content = "gain,ch0,ch1,y\n1,2,3,4\n"
    assert reading(content, columns="CH*,1").columns == ["ch0", "ch1", "gain"]
    assert reading(content, ignore=["ch*"], label="Y").columns == ["gain"]
    with pytest.raises(EvomatrixError, match="no column 'z' for --ignore; it has gain, ch0"):
        reading(content, ignore="z")


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("410,435,label\n1,2,x\n", ["410", "435"]),
        (",0,1\n0,5,6\n1,8,2\n", ["0", "1"]),
        (",a,b\n4,5,6\n1,8,2\n", ["a", "b"]),
        ("# a b\n1 2\n", ["a", "b"]),
        ("a, b\n1\t2\n", ["a", "b"]),
        ("23 cm\n25 cm\n", ["x0"]),
        ("x[0],x[1]\n1,2\n", ["x[0]", "x[1]"]),
        ("t (C),t (F)\n1,2\n", ["t (C)", "t (F)"]),
        ("1,2,walk\n3,4,run\n", ["x0", "x1"]),
    ],
)
def test_headers(content, columns):
    assert reading(content).columns == columns


def beside_samples(name, cells, **options):
    rows = [
        f"{cell};{row}" for cell, row in zip(cells, lines_of(samples(60), "{};{};{}"), strict=True)
    ]
    return reading("\n".join([f"{name};x;y;z", *rows]), **options)


STEPS = np.arange(60)


@pytest.mark.parametrize(
    ("name", "cells", "rate"),
    [
        ("timestamp", STEPS * 10, 100),
        ("Time (s)", STEPS * 2, 0.5),
        ("time_us", STEPS * 250, 4000),
        ("seconds_elapsed", STEPS / 50, 50),
        ("time", 1_700_000_000_000_000_000 + STEPS * 5_000_000, 200),
        ("t", (600 + STEPS * 20) % 1000, 50),
        ("when", [f"14/03/2024 23:59:{i / 4:06.3f}" for i in STEPS], 4),
        ("time", 45365.25 + STEPS / 86400, None),
        ("day", [f"2024-03-{i % 28 + 1:02}" for i in STEPS], None),
        ("time", np.random.default_rng(0).permutation(60), None),
        ("sample_id", STEPS * 7 % 60, None),
        ("RAW", STEPS % 40, None),
        ("subject", STEPS // 20, None),
    ],
)
def test_times_ids_and_counters_are_no_features(name, cells, rate):
    data = beside_samples(name, cells)
    assert data.columns == ["x", "y", "z"]
    assert data.rate == (rate and pytest.approx(rate))
    assert name.split()[0] in data.notes[0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("t", 20 + samples(60)[:, 0]),
        ("rise_time", 5 + samples(60)[:, 0]),
        ("window", STEPS // 7 % 2),
        ("count", STEPS * 7 % 11),
        ("Id", samples(60)[:, 0]),
        ("level", STEPS * 0.5),
        ("still", STEPS * 0),
    ],
)
def test_a_sensor_with_a_suspect_name_is_kept(name, cells):
    assert beside_samples(name, cells).columns == [name, "x", "y", "z"]


def test_a_guess_can_be_overruled():
    data = beside_samples("time", STEPS * 10, columns="time,x", rate=5)
    assert (data.columns, data.rate) == (["time", "x"], 5)


def test_recordings_end_at_a_pause_or_a_new_window():
    for name, cells in [("time_ms", STEPS * 10 + STEPS // 20 * 5000), ("window", STEPS // 20)]:
        data = beside_samples(name, cells)
        assert np.bincount(data.recordings).tolist() == [20, 20, 20]
        assert data.series


def test_an_empty_row_does_not_break_a_recording_whose_clock_runs_on():
    rows = [f"{10 * i},{row}" for i, row in enumerate(lines_of(samples(60)))]
    data = reading("\n".join(["timestamp,x,y,z", *rows[:7], ",,,", *rows[7:]]))
    assert not data.recordings.any()


def test_a_line_may_be_a_window_of_interleaved_axes():
    data = reading("1 2 3 4 5 6 \n7 8 9 10 11 12 \n", axes=2)
    assert data.values.T.tolist() == [[1, 3, 5, 7, 9, 11], [2, 4, 6, 8, 10, 12]]
    assert data.recordings.tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(EvomatrixError, match="do not divide"):
        read("rows.csv", axes=4)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), min_size=1, max_size=15),
    st.sampled_from([",", ";", "\t", " "]),
    st.sampled_from([16, 1 << 18]),
    st.sampled_from(["", "# a remark\n"]),
)
def test_numbers_come_back_exactly_in_blocks_of_any_size(rows, delimiter, block, remark):
    lines = [delimiter.join(map(str, row)) + "\n" for row in [("a", "b"), *rows]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_CHARS", block)
        assert reading("".join(lines) + remark).values.tolist() == list(map(list, rows))


PIECES = [*'1,;\t "\n\n:=#.-a', "2.5", "label", "time", "nan", "10:00", "\r", "\0", "é", "(", ")"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_read_or_refused_in_a_sentence(content):
    parser = LineParser()
    for line in content.split("\n"):
        assert np.isfinite(parser.parse(line) or []).all()
    try:
        data = reading(content)
    except EvomatrixError as error:
        assert "\n" not in str(error)
    else:
        assert data.values.size
        assert np.isfinite(data.values).all()


@pytest.mark.parametrize(
    "content",
    [
        "neuron,a,b,threshold\nboth,1,,1.5\n",
        "My net;;;\n\n neuron ; a;b;threshold;\nboth;1;;1,5;\n;;;;\n".encode("utf-16"),
        "# a comment, with, some, commas\r\nneuron\ta\tb\tthreshold\r\nboth\t1\t\t1.5",
    ],
)
def test_a_hand_written_table_in_any_dialect(content):
    header, row = read_table(saved(content))
    assert header == ["neuron", "a", "b", "threshold"]
    assert [cell.replace(",", ".") for cell in row] == ["both", "1", "", "1.5"]
