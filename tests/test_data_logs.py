"""What sketches print: as a saved log, and as lines that are still arriving."""

import numpy as np
import pytest

from data_support import lines_of, reading, samples
from evomatrix import EvomatrixError
from evomatrix.data.live import LineParser

pytestmark = pytest.mark.usefixtures("in_scratch")


@pytest.mark.parametrize(
    "form",
    [
        "{} {} {}",
        "{}\t{}\t{}",
        "{},\t{},\t{}",
        "({}, {}, {})",
        "x:{},y:{},z:{}",
        "x:{} y:{}\tz:{}",
        "x = {} g, y = {} g, z = {} g",
        "x: {}\ny: {}\nz: {}",
        "acc: {} {} {}",
        '{{"x": {}, "y": {}, "z": {}}}',
        "17:02:35.143 -> {},{},{}",
        "17:02:35.143 -> x:{},y:{},z:{}",
        "\x1b[0;32mI (512) imu: x={} y={} z={}\x1b[0m",
    ],
)
def test_what_sketches_print(form):
    values = samples(30)
    lines = [
        "Sensor ready",
        *lines_of(values[:9], form),
        "Recalibrating",
        *lines_of(values[9:], form),
    ]
    data = reading("\r\n".join(lines))
    assert data.values.tolist() == values.tolist()
    assert len(data.skipped) == 2
    parser = LineParser(data.columns, named=data.named)
    parsed = [parser.parse(line) for line in "\n".join(lines).split("\n")]
    assert [row for row in parsed if row] == values.tolist()
    assert [line for line, _ in parser.skipped] == [entry.line for entry in data.skipped]


@pytest.mark.parametrize("banner", ["x,y,label", "Ready, class"])
def test_words_above_named_values_are_no_header(banner):
    data = reading(f"{banner}\nx:1,y:2,label:a\nx:3,y:4,label:b\n")
    assert (data.values.tolist(), data.classes) == ([[1, 2], [3, 4]], ["a", "b"])


def test_names_that_recur_on_two_lines_stay_apart():
    data = reading("Accel X: 1, Y: 2 m/s^2\nGyro X: 3, Y: 4 rad/s\n" * 3)
    assert data.columns == ["Accel X", "Y", "Gyro X", "Gyro Y"]
    assert data.values.tolist() == [[1, 2, 3, 4]] * 3


@pytest.mark.parametrize("header", [["aX,aY,aZ"], []])
@pytest.mark.parametrize("spacing", ["\n", "\n\n"])
def test_a_broken_capture_shifts_no_later_gesture(header, spacing):
    gestures = [lines_of(samples(20, seed)) for seed in range(4)]
    gestures[0][0] = gestures[0][0][9:]
    del gestures[1][5]
    gestures[1][10] = ",,"
    gestures[2][3:5] = [gestures[2][3] + gestures[2][4]]
    lines = header + [line for gesture in gestures for line in [*gesture, ""]]
    content = spacing.join(lines)
    data = reading(content)
    assert np.bincount(data.recordings).tolist() == [19, 18, 18, 20]
    assert data.values[data.recordings == 3].tolist() == samples(20, 3).tolist()
    assert data.series
    skipped = [content.split("\n")[entry.line - 1] for entry in data.skipped]
    assert skipped == [gestures[0][0], ",,", gestures[2][3]]
    assert all(str(entry.line) in data.notes[0] for entry in data.skipped)


def test_rows_of_commas_part_gestures_that_a_spreadsheet_saved():
    lines = [line for seed in range(3) for line in [*lines_of(samples(12, seed)), ",,"]]
    assert np.bincount(reading("\n".join(["x,y,z", *lines])).recordings).tolist() == [12] * 3


def test_a_first_line_that_starts_inside_a_number_is_skipped():
    data = reading("\n".join(["97,0.100,0.200", *lines_of(samples(20))]))
    assert data.values.tolist() == samples(20).tolist()
    assert [entry.line for entry in data.skipped] == [1]


def test_a_terminal_log_with_boot_noise_and_an_unnamed_time_column():
    rows = [f"{i / 8},{row}" for i, row in enumerate(lines_of(samples(30)))]
    lines = ["ets Jun  8 2016 00:22:57", "T(C),P(kPa),H(m)", *rows[:9], "ZEROED", *rows[9:]]
    data = reading(b"\xff\x81\x00\x9d\n" + "\n".join(lines).encode(), "putty.log")
    assert (data.columns, data.units, data.rate) == (["T", "P", "H"], ["C", "kPa", "m"], 8)
    assert data.values.tolist() == samples(30).tolist()
    assert [entry.line for entry in data.skipped] == [1, 2, 13]


def test_stray_lines_all_through_a_long_log_are_each_reported():
    values = samples(3000)
    lines = lines_of(values)
    for place in range(2900, 0, -100):
        lines.insert(place, "PRESSED" if place % 200 else "nan,0.1,0.2")
    data = reading("\n".join(lines))
    assert data.values.tolist() == values.tolist()
    assert [entry.line for entry in data.skipped] == list(range(101, 2930, 101))


@pytest.mark.parametrize("cut", ["7", "7,8", "7,8,", "7,8,-"])
def test_a_capture_may_break_off_in_its_last_line(cut):
    rows = "a,b,c\n" + "1.5,2,3\n4,5,6\n" * 10
    data = reading(rows + cut)
    assert len(data) == 20 and [entry.line for entry in data.skipped] == [22]
    with pytest.raises(EvomatrixError, match="line 22"):
        reading(f"{rows}{cut}\n1,2,3\n")


def test_live_lines_are_matched_to_a_model_by_name():
    parser = LineParser(["b", "a"])
    lines = ["boot", "time,A,B,label", "10,1,2,idle", "20,1", "30,nan,2,idle", "a:5 b:6 c:7"]
    assert list(map(parser.parse, lines)) == [None, None, [2, 1], None, None, [6, 5]]
    assert [line for line, _ in parser.skipped] == [1, 4, 5]


@pytest.mark.parametrize("delimiter", "\t;|, ")
def test_a_live_header_takes_any_delimiter_that_a_file_does(delimiter):
    parser = LineParser(["b", "a"])
    assert [parser.parse(delimiter.join(cells)) for cells in ("ab", "12")] == [None, [2, 1]]


def test_live_lines_without_a_model():
    parser = LineParser()
    assert list(map(parser.parse, ["5,6", "1,2,3", "4,5,6", "7,8"])) == [
        None,
        None,
        [4, 5, 6],
        None,
    ]
    parser = LineParser()
    assert list(map(parser.parse, ["millis,x,label", "10,1,idle"])) == [None, [1]]
    assert (parser.columns, parser.label) == (["x"], "idle")
