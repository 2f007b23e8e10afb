"""Folders, indexes, labels from names, arrays, and what the commands make of them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evomatrix
from evomatrix import EvomatrixError, read
from evomatrix.data.read import as_dataset
from support import blobs, cli, cli_json, refused, write_csv

pytestmark = pytest.mark.usefixtures("in_scratch")


def put(name, content="x,y\n1,2\n3,4\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, "utf-8")
    return name


@pytest.mark.parametrize(
    ("files", "classes"),
    [
        ("apple.csv pear.csv", "apple pear"),
        ("wave.a1f3.csv wave.77c0.csv idle.09be.csv", "idle wave"),
        ("speed_1.5.csv speed_2.5.csv", "speed_1.5 speed_2.5"),
        ("walk/1.csv walk/2.csv run/1.csv", "run walk"),
        ("walk/monday.csv run/friday.csv", "run walk"),
        ("walk/take1.csv walk/take2.csv", "walk"),
        ("load0/ball.csv load0/ring.csv load1/ball.csv", "ball ring"),
        ("train/up.a.csv train/down.b.csv test/up.c.csv", "down up"),
    ],
)
def test_labels_come_from_the_names_that_tell_the_files_apart(files, classes):
    for name in files.split():
        put(f"recordings/{name}")
    data = read("recordings")
    assert data.classes == classes.split()
    assert data.recordings[-1] + 1 == len(files.split())
    assert data.classes[0] in data.notes[-1]


@pytest.mark.parametrize(
    ("files", "way", "classes"),
    [
        ("ann/up.csv ann/down.csv bob/up.csv", "folder", "ann bob"),
        ("speed1/am.csv speed1/pm.csv speed2/am.csv", "folder", "speed1 speed2"),
        ("up_1.csv up_2.csv down_1.csv", "prefix", "down up"),
        ("1.csv 2.csv", "file", "1 2"),
    ],
)
def test_names_that_could_label_two_ways_ask_which(files, way, classes):
    for name in files.split():
        put(f"recordings/{name}")
    with pytest.raises(EvomatrixError, match=f"--label-from .*{way}"):
        read("recordings").require_labels()
    assert read("recordings", label_from=way).classes == classes.split()


def test_an_index_gives_labels_and_rates_even_to_part_of_its_folder():
    for name in ("a/1.csv", "b/1.csv", "b/spare.csv"):
        put(f"set/{name}")
    put("set/index.csv", "File;rate_hz;Label\na/1.csv;50;007\nb\\1.csv;50;NA\n")
    data = read("set")
    assert (data.classes, data.rate, data.series) == (["007", "NA"], 50, True)
    assert "spare.csv" in data.notes[0]
    assert (read("set/a").classes, read("set/b/1.csv").rate) == (["007"], 50)


def test_an_index_may_have_a_title_and_a_unit():
    put("set/a.csv")
    put("set/index.csv", "Bench 3, March\nDevice,Uno\n\nfile,label,rate\na.csv,walk,12.5 Hz\n")
    assert (read("set").classes, read("set").rate) == (["walk"], 12.5)


def test_an_index_may_list_a_file_that_cannot_be():
    put("set/a.csv"), put("set/index.csv", f"file,label\na.csv,walk\n{'b' * 300}.csv,run\n")
    assert "lists files that are not there" in read("set").notes[0]


def test_a_dump_without_a_header_asks_for_columns_whatever_its_neighbour_holds():
    files = put("a.csv", "10:00,up,1,p\n10:01,on,2,q\n"), put("b.csv", "10:00,x,1,5\n" * 3)
    with pytest.raises(EvomatrixError, match="3 from 1 to 2"):
        read(*files)


def test_labels_that_look_the_same_are_one_class():
    composed, split = "ca\u00eddo ya", "cai\u0301do\u00a0ya"
    data = read(put("a.csv", f"x,label\n1,{composed}\n2,{split}\n"))
    assert (data.classes, data.notes) == ([composed], ())
    model = evomatrix.new([[0], [3]], [split, "other"])
    evomatrix.learn(model, "a.csv")
    assert sorted(model.labels) == [split, "other"]


def test_labels_that_differ_only_in_their_spelling_are_pointed_out():
    (note,) = read(put("a.csv", "x,label\n1,walk\n2,Walk\n3,a\n4,A\n")).notes
    assert "so 'Walk' is not 'walk';" in note
    evomatrix.save(evomatrix.new([[0], [3]], ["0", "1"]), "m.evm")
    assert "'1.0' is not '1'" in cli("eval", "m.evm", put("b.csv", "x,label\n1,1.0\n")).stderr


def test_files_are_joined_by_their_columns_names():
    files = put("a.csv", "acc_x,accY (g)\n1,2\n"), put("b.csv", "Acc Y;ACCX\n4;3\n")
    data = read(*files, put("c.csv", "5,6\n"))
    assert (data.values.tolist(), data.units) == ([[1, 2], [3, 4], [5, 6]], ["", "g"])
    with pytest.raises(EvomatrixError, match=r"d\.csv has accX, but a\.csv has"):
        read("a.csv", put("d.csv", "accX\n1\n"))
    with pytest.raises(EvomatrixError, match=r"e\.csv has accY in m/s"):
        read("a.csv", put("e.csv", "accX,accY (m/s^2)\n1,2\n"))


def test_a_folder_leaves_out_what_is_not_data():
    put("d/README.txt", "Recorded in 2024")
    with pytest.raises(EvomatrixError, match="holds no data files"):
        read("d")
    put("d/up.csv"), put("d/._up.csv", "junk")
    assert read("d").classes == ["up"]


def test_a_text_column_is_the_label_only_where_nothing_else_could_be():
    assert read(put("iris.csv", "a,species\n1,x\n2,y\n")).classes == ["x", "y"]
    assert read(put("run.csv", "a,pose,Label\n1,up,\n2,down,\n")).classes == ["run"]
    with pytest.raises(EvomatrixError, match="--label 'status'"):
        read(put("a.csv", "a,status\n1,ok\n"), put("b.csv", "a,status\n1,ok\n")).require_labels()
    with pytest.raises(EvomatrixError, match="line 3, column label: the label is missing"):
        read(put("c.csv", "a,label\n1,x\n2,\n")).require_labels()


def test_a_last_column_of_class_numbers_does_not_pass_for_a_feature():
    rows = "".join(f"{i * 7 % 40},{i % 3}\n" for i in range(40))
    for content, column in [(rows, "2"), ("a,target\n" + rows, "target")]:
        with pytest.raises(EvomatrixError, match=f"--label {column} "):
            evomatrix.fit(put("rows.csv", content))
        assert read("rows.csv", label=column).classes == ["0", "1", "2"]


def test_a_model_gets_back_a_column_that_looked_like_a_counter():
    values, labels = blobs(60, 2)
    model = evomatrix.new(write_csv(Path("train.csv"), values, labels))
    ramp = np.column_stack([np.arange(30) + 300, values[:30, 1]])
    data = read(write_csv(Path("ramp.csv"), ramp))
    assert data.columns == ["s1"]
    assert data.values_for(model.front).tolist() == ramp.tolist()
    bare = put("bare.csv", Path("ramp.csv").read_text().split("\n", 1)[1])
    assert read(bare).values_for(model.front).tolist() == ramp.tolist()


@pytest.mark.parametrize(
    ("data", "labels", "words"),
    [
        ([], None, "is empty"),
        (np.zeros((2, 2, 2)), None, "shape"),
        ([[1, 2], [3]], None, "different lengths"),
        ([[1, 2], [3, "x"]], None, "Row 2, column 2: 'x'"),
        ([[1, None]], None, "Row 1, column 2: 'None'"),
        ([[1, np.nan]], None, "Row 1, column 2: 'nan'"),
        ([[1j]], None, "not a number"),
        ([[1], [2]], ["a", "b", "c"], "2 rows and 3 labels"),
        ([[1], [2]], ["a", None], "Row 2 has no label"),
        (pd.DataFrame({"a": [1, 2], "b": [3, None]}), None, r"row 2, column 2 \(b\)"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), None, "a name of its own"),
        (pd.DataFrame({"a": []}), None, "is empty"),
    ],
)
def test_bad_arrays_get_one_sentence(data, labels, words):
    with pytest.raises(EvomatrixError, match=words):
        as_dataset(data, labels)


def test_a_data_frame_reads_as_its_file_would():
    frame = pd.DataFrame({"at": pd.date_range("2024-01-01", periods=4, freq="20ms")})
    frame["Temp (C)"], frame["on"], frame["label"] = [1.5, 2, 3, 4], True, ["NA", "007", "a", "a"]
    data = as_dataset(frame)
    assert (data.columns, data.units, data.rate) == (["Temp", "on"], ["C", ""], 50)
    assert data.values.tolist() == [[1.5, 1], [2, 1], [3, 1], [4, 1]]
    assert data.labels.tolist() == ["NA", "007", "a", "a"]
    assert as_dataset(frame, pd.Series([1, 2, 1, 2])).classes == ["1", "2"]


@pytest.fixture
def fruit():
    values, labels = blobs(90, 3)
    write_csv(Path("train.csv"), values, labels)
    for name, label in [("apple", "c0"), ("banana", "c1"), ("test", "c2")]:
        write_csv(Path(f"{name}.csv"), values[labels == label])


def test_a_file_is_taught_and_scored_by_its_name(fruit):
    assert "apple" in cli("new", "--like", "apple.csv", "banana.csv", "-o", "m.evm").stderr
    cli("learn", "m.evm", "apple.csv")
    cli("learn", "m.evm", "banana.csv")
    assert cli_json("eval", "m.evm", "banana.csv", "apple.csv")["accuracy"] == 1
    assert "'test' is no class" in refused("eval", "m.evm", "test.csv")
    assert cli("predict", "m.evm", "test.csv").stderr == ""


def test_a_file_that_lacks_its_label_column_invents_no_class(fruit):
    cli("new", "--like", "train.csv", "-o", "m.evm")
    before = Path("m.evm").read_bytes()
    assert "the column label" in refused("learn", "m.evm", "apple.csv")
    assert "new class 'test'" in refused("learn", "m.evm", "test.csv")
    assert Path("m.evm").read_bytes() == before
    cli("learn", "m.evm", "apple.csv", "--as", "c0")
    cli("learn", "m.evm", "test.csv", "--untaught")
    labels = cli_json("inspect", "m.evm")["labels"]
    assert labels[:3] == ["c0", "c1", "c2"]
    assert all(name.startswith("unnamed") for name in labels[3:])


def test_standard_input_with_its_columns_in_another_order(fruit):
    cli("new", "--like", "train.csv", "-o", "m.evm")
    cli("learn", "m.evm", "train.csv")
    rows = [line.split(",")[::-1] for line in Path("apple.csv").read_text().upper().split()]
    said = cli("predict", "m.evm", "-", stdin="Bench 2\n" + "\n".join(map(";".join, rows)))
    assert said.stdout == cli("predict", "m.evm", "apple.csv").stdout
    assert said.stderr == "standard input: skipped line 1 (not data).\n"
    assert "lacks the model's column s2" in refused("predict", "m.evm", put("t.csv", "s0,s1\n1,2"))


def test_a_net_may_have_its_columns_in_any_order():
    plain = put("a.csv", "neuron,a,b,threshold\nboth,1,2,3\n")
    moved = put("b.csv", "Threshold;a;Neuron;b;Notes\n3;1;both;2;needs both\n")
    nets = [evomatrix.new(table=table, kind="threshold") for table in (plain, moved)]
    assert nets[0].buffer.tolist() == nets[1].buffer.tolist()
    with pytest.raises(EvomatrixError, match="differ only in case"):
        evomatrix.new(table=put("c.csv", "neuron,a,B,h\nb,1,0,1\nc,0,1,1\n"), kind="threshold")
