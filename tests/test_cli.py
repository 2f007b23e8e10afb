"""The commands, as a user runs them."""

import csv
import io
import subprocess
import sys

import pytest

from support import blobs, cli, cli_json, refused, write_csv


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "train.csv", *blobs())
    write_csv(tmp_path / "test.csv", *blobs(rows=60, seed=1))
    cli("new", "--like", "train.csv", "--ram", 300, "-o", "m.evm")
    return tmp_path


def test_new_learn_eval_predict_inspect():
    empty = cli_json("inspect", "m.evm")
    assert (empty["kind"], empty["labels"]) == ("evolutive", ["c0", "c1", "c2"])
    assert 280 < empty["state_bytes"] <= 300
    cli("learn", "m.evm", "train.csv", "-o", "taught.evm")
    assert cli_json("inspect", "m.evm") == empty
    assert cli_json("inspect", "taught.evm")["state_crc"] != empty["state_crc"]
    assert cli_json("eval", "m.evm", "test.csv")["accuracy"] == 0
    score = cli_json("eval", "taught.evm", "test.csv")
    assert (score["accuracy"], score["confusion"]) == (1, [[20, 0, 0], [0, 20, 0], [0, 0, 20]])
    assert "Accuracy 100.0%" in cli("eval", "taught.evm", "test.csv").stdout
    rows = list(csv.DictReader(io.StringIO(cli("predict", "taught.evm", "test.csv").stdout)))
    assert list(rows[0]) == ["label", "status", "distance"]
    assert [row["label"] for row in rows] == blobs(rows=60, seed=1)[1].tolist()


def test_learning_in_two_parts_equals_learning_at_once():
    cli("learn", "m.evm", "train.csv", "test.csv", "-o", "once.evm")
    cli("learn", "m.evm", "train.csv")
    cli("learn", "m.evm", "test.csv")
    assert cli_json("inspect", "m.evm") == cli_json("inspect", "once.evm")


def test_a_fitted_model_keeps_learning_unless_frozen():
    cli("fit", "train.csv", "-o", "live.evm")
    cli("fit", "train.csv", "--frozen", "-o", "frozen.evm")
    assert cli_json("eval", "frozen.evm", "test.csv")["accuracy"] == 1
    cli("learn", "live.evm", "test.csv")
    assert "frozen" in refused("learn", "frozen.evm", "test.csv")


def test_ranges_for_each_column():
    cli("new", "--inputs", 2, "--range", "-5:5", "--range", "0.0:1.0", "-o", "r.evm")
    columns = cli_json("inspect", "r.evm")["columns"]
    assert [(c["decimal"], c["range"]) for c in columns] == [(False, [-5, 5]), (True, [0, 1])]


def test_classes_rename_and_forget():
    before = cli_json("inspect", "m.evm")
    cli("classes", "m.evm", "--rename", "c0", "door open")
    assert cli_json("inspect", "m.evm") == {**before, "labels": ["door open", "c1", "c2"]}
    cli("classes", "m.evm", "--forget", "c1")
    listed = cli_json("classes", "m.evm")
    assert [(c["label"], c["name"]) for c in listed] == [(0, "door open"), (2, "c2")]


def test_what_stands_for_nothing_yet_is_marked_or_left_out(folder):
    assert cli("classes", "m.evm").stdout.count("not taught yet") == 3
    assert "4 classes (3 not taught yet)" in cli("learn", "m.evm", "test.csv", "--as", "x").stderr
    write_csv(folder / "two.csv", [[0, 0], [900, 900]] * 5)
    cli("fit", "two.csv", "--kind", "gar", "--set", "rows=6", "-o", "gar.evm")
    for command in "classes", "inspect":
        assert cli(command, "gar.evm").stdout.count("unit-") == 2
    assert [unit["empty"] for unit in cli_json("classes", "gar.evm")] == [False] * 2 + [True] * 4


@pytest.mark.parametrize("frozen", [False, True])
def test_only_a_model_that_can_learn_is_called_full(frozen):
    options = ["--kind", "gar", "--set", "rows=2", *["--frozen"] * frozen]
    said = cli("fit", "train.csv", *options, "-o", "gar.evm").stderr
    assert ("is full" in said) == ("is full" in cli("inspect", "gar.evm").stdout) == (not frozen)


def test_a_detector_is_also_scored_on_its_own_classes(folder):
    values, labels = blobs()
    for name in "c0", "c1", "c2":
        write_csv(folder / f"{name}.csv", values[labels == name])
    cli("fit", "c0.csv", "c2.csv", "-o", "two.evm")
    scored = cli("eval", "two.evm", "c0.csv", "c1.csv", "c2.csv")
    assert "Accuracy 66.7%" in scored.stdout and "the accuracy is 100.0%" in scored.stdout
    assert "labels come from" in scored.stderr
    assert cli("eval", "two.evm", "c0.csv", "c2.csv").stderr == ""


def test_a_slip_of_the_output_is_refused_before_the_work(monkeypatch):
    monkeypatch.setattr("evomatrix.cli.making.listening", pytest.fail)
    assert "is not a model file" in refused("fit", "train.csv", "-o", "test.csv")


def test_a_label_is_never_a_formula_in_a_spreadsheet(folder):
    cli("learn", "m.evm", "train.csv")
    cli("classes", "m.evm", "--rename", "c0", "=1+1", "--rename", "c1", "-1")
    lines = cli("predict", "m.evm", "test.csv").stdout.splitlines()[1:]
    assert {line.split(",")[0] for line in lines} == {"'=1+1", "-1", "c2"}
    assert {row["label"] for row in cli_json("predict", "m.evm", "test.csv")} == {
        "=1+1",
        "-1",
        "c2",
    }


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("learn m.evm absent.csv", "absent.csv"),
        ("learn absent.evm train.csv", "absent.evm"),
        ("learn train.csv m.evm", "not a model file"),
        ("learn m.evm narrow.csv", "s2"),
        ("learn m.evm far.csv", "far outside"),
        ("new --like train.csv -o train.csv", "not a model file"),
        ("fit train.csv -o .", "is a directory"),
        ("new --like train.csv --ram 20 -o m.evm", "--ram"),
        ("new --like train.csv --flash 200 -o m.evm", "--flash"),
        ("new --like train.csv --cycles 10 -o m.evm", "--cycles"),
        ("new --like train.csv --board uno --ram 4096 -o m.evm", "2048"),
        ("new --like train.csv --board vic20 -o m.evm", "vic20"),
        ("new --like train.csv --kind oracle -o m.evm", "oracle"),
        ("new --like train.csv --set speed=9 -o m.evm", "speed"),
        ("new --like train.csv --set rows=2 -o m.evm", "3 classes"),
        ("new --like train.csv --set rows=many -o m.evm", "whole number"),
        ("new --inputs 3 -o m.evm", "--range"),
        ("new --inputs 3 --range 9:1 -o m.evm", "lower first"),
        ("new --inputs 3 --range wide -o m.evm", "LO:HI"),
        ("new --inputs 3 --range 0:1,0:2 -o m.evm", "2 ranges"),
        ("new --inputs 999999999 --range 0:1 -o m.evm", "not 999999999"),
        ("fit train.csv --kind threshold -o m.evm", "--table"),
        ("classes m.evm --forget c0 --forget c9", "c9"),
        ("classes m.evm --rename c0 c1", "already"),
        ("export m.evm --name 2nd-try -o out", "2nd-try"),
        ("export m.evm --name int -o out", "int"),
        ("export m.evm --format rust -o out", "rust"),
        ("verify m.evm --target z80", "z80"),
        ("learn m.evm", "DATA"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(command, cause, folder):
    values, labels = blobs()
    write_csv(folder / "narrow.csv", values[:, :2], labels)
    write_csv(folder / "far.csv", values * 30, labels)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cause in refused(*command.split())
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_kinds_and_boards():
    assert {"evolutive", "accumulator", "threshold"} <= {k["name"] for k in cli_json("kinds")}
    assert "uno" in [board["name"] for board in cli_json("boards")]
    assert "--set region=ball|ellipsoid" in cli("kinds").stdout


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "evomatrix", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "demo" in done.stdout
    assert "numpy" not in done.stderr
