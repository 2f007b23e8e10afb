"""The commands as a user runs them: through pyserial, on a pty."""

import errno
import json
import os
import resource
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import serial

import evomatrix
from evomatrix.errors import EvomatrixError
from evomatrix.link import ports
from evomatrix.link.errors import LinkLost
from evomatrix.virtual.host_board import HostBoard
from evomatrix.virtual.ports import PtyPort
from link_support import learned, learner, pull_the_cable
from support import cli, cli_json, need, refused, write_csv


@pytest.fixture
def desk(tmp_path):
    """A model file, its data, and a board that runs it."""
    need("gcc")
    _, values, labels = learner(inputs=4, rows=120)
    data, path = write_csv(tmp_path / "data.csv", values, labels), tmp_path / "m.evm"
    cli("new", "--like", data, "--ram", 300, "-o", path)
    model = evomatrix.load(path)
    with PtyPort(HostBoard(model, compiler=["gcc"])) as pty:
        port = ("--port", pty.name)
        yield SimpleNamespace(**locals())


def test_teach_stream_verify_pull_and_push(desk):
    path, port, pulled = desk.path, desk.port, desk.tmp_path / "pulled.evm"
    expected = learned(desk.model, desk.values, desk.labels)
    assert "120 rows" in cli("teach", path, desk.data, *port).stderr
    assert cli_json("verify", path, desk.data, *port)["exact"]
    cli("pull", path, "-o", pulled, *port)
    assert evomatrix.load(pulled).state == expected.state
    streamed = cli("stream", path, *port, stdin=desk.data.read_text())
    assert streamed.stdout == cli("predict", pulled, desk.data).stdout
    assert streamed.stderr == ""

    assert "no longer" not in cli("push", pulled, *port).stderr
    said = cli("push", path, *port).stderr
    assert "no longer knows 'c0', 'c1', 'c2', 'c3'" in said
    backup = said.split(" is in ")[1].splitlines()[0].rstrip(".")
    assert evomatrix.load(backup).state == expected.state
    assert evomatrix.pull(desk.model, port=desk.pty.name).state == desk.model.state


@pytest.mark.parametrize("name", ["m.evm", "other.evm"])
def test_pulling_over_a_model_file_keeps_what_it_knew(name, desk):
    cli("learn", desk.path, desk.data, "-o", output := desk.tmp_path / name)
    knew, pull = evomatrix.load(output).state, ("pull", desk.path, "-o", output, *desk.port)
    said = cli(*pull).stderr.splitlines()[0]
    assert evomatrix.load(said.split(" is in ")[1].rstrip(".")).state == knew
    assert evomatrix.load(output).state == desk.model.state
    assert "knew before" not in cli(*pull).stderr


def test_the_port_may_be_in_the_environment_and_pull_needs_no_output(desk, monkeypatch):
    monkeypatch.setenv("EVOMATRIX_PORT", desk.pty.name)
    assert "saved its 1 class." in cli("teach", desk.path, desk.data, "--as", "new").stderr
    assert "Only a board has learned 'new'" in cli("classes", desk.path).stderr
    assert "learned nothing" in cli("eval", desk.path, desk.data).stderr
    cli("pull", desk.path)
    assert cli("classes", desk.path).stderr == cli("eval", desk.path, desk.data).stderr == ""
    assert cli_json("predict", desk.path, desk.data)[0]["label"] == "new"
    monkeypatch.setenv("EVOMATRIX_PORT", str(desk.tmp_path / "gone"))
    assert "unset EVOMATRIX_PORT" in refused("pull", desk.path)
    cli("pull", desk.path, *desk.port)


def test_new_names_reach_the_model_file_and_its_state_stays(desk):
    cli("teach", desk.path, desk.data, "--as", "caído", *desk.port)
    said = cli("monitor", desk.path, "--rows", 4, "--json", *desk.port, stdin="door open\n")
    assert json.loads(said.stdout.splitlines()[0])["label"] == "caído"
    stored = evomatrix.load(desk.path)
    assert stored.state == desk.model.state
    assert "`pull` its state" in refused("classes", desk.path, "--rename", "caído", "fallen")
    assert evomatrix.pull(stored, port=desk.pty.name).labels[-2:] == ["caído", "door open"]


def test_stream_answers_each_line_of_a_pipe_that_stays_open(desk):
    taught = evomatrix.teach(desk.model, desk.values, desk.labels, port=desk.pty.name)
    command = [sys.executable, "-m", "evomatrix", "stream", desk.path, *desk.port]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, text=True, bufsize=1) as child:
        for row, values in enumerate(desk.values[:3]):
            print(*values, file=child.stdin)
            if row == 0:
                assert child.stdout.readline() == "label,status,distance\n"
            assert child.stdout.readline().startswith(taught.predict(values).labels[0])
        child.stdin.close()
        assert child.wait() == 0


def test_ctrl_c_says_how_far_teach_got_and_is_no_failed_check(desk, monkeypatch):
    def interrupt(counter, rows):
        counter.rows = rows
        raise KeyboardInterrupt

    monkeypatch.setattr("evomatrix.cli.link._Counter.add", interrupt)
    assert "confirmed 64 rows" in cli("teach", desk.path, desk.data, *desk.port, status=130).stderr
    expected = learned(desk.model, desk.values[:64], desk.labels[:64])
    assert evomatrix.pull(desk.model, port=desk.pty.name).state == expected.state


def test_a_pulled_cable_is_reported_with_what_was_confirmed(desk):
    with pytest.raises(LinkLost, match=r"broke; check the cable.* confirmed 64 rows"):
        evomatrix.teach(
            desk.model, desk.data, port=desk.pty.name, on_rows=lambda _: desk.pty.close()
        )


def test_ports_that_cannot_be_used(desk, monkeypatch):
    pull = ("pull", desk.path, "-o", desk.tmp_path / "never.evm", "--port")
    with serial.Serial(desk.pty.name, exclusive=True):
        assert "is busy" in refused(*pull, desk.pty.name)
    assert "There is no port" in refused(*pull, desk.tmp_path / "ttyACM9")
    assert "cannot be used as a serial port" in refused(*pull, desk.data)

    def forbid(path, *rest, honest=os.open):
        if path == desk.pty.name:
            raise PermissionError(errno.EACCES, "Permission denied")
        return honest(path, *rest)

    monkeypatch.setattr(os, "open", forbid)  # the tests may run as root
    assert "no permission" in refused(*pull, desk.pty.name)
    assert not (desk.tmp_path / "never.evm").exists()


def test_the_one_board_on_usb_is_found(monkeypatch):
    def plug(**vendors):
        found = [SimpleNamespace(device=d, vid=v, description="") for d, v in vendors.items()]
        monkeypatch.setattr(ports, "comports", lambda: found)

    plug(ttyS0=None, ttyACM0=0x2341)
    assert ports.find_port() == "ttyACM0"
    plug(ttyS0=None)
    with pytest.raises(EvomatrixError, match="No board"):
        ports.find_port()
    plug(ttyUSB0=0x1A86, ttyACM0=0x2341)
    with pytest.raises(EvomatrixError, match=r"ttyACM0.*ttyUSB0.*--port"):
        ports.find_port()


class Printer:
    """A line to a sketch that prints some text, seven bytes a read, and then does `after`."""

    def __init__(self, text, after=bytes):
        self.left, self.after, self.time = text, after, 0.0

    def read(self, timeout):
        self.time += 0.01
        said, self.left = self.left[:7], self.left[7:]
        return said or self.after()

    def write(self, content):
        pytest.fail("`capture` only listens.")

    def now(self):
        return self.time


def test_capture_keeps_gestures_and_labels_and_adds_to_a_file(tmp_path):
    path = tmp_path / "gestures.csv"
    text = b"\xfe\xffMPU ready\r\nax,ay\r\n%b5\r\n\r\n%b8," % (b"1,2.5\r\n" * 9, b"6,7\r\n" * 9)
    assert evomatrix.capture(path, "wave", port=Printer(text), seconds=1).skipped.total() == 2
    with pytest.raises(LinkLost, match="18 rows so far are kept"):
        evomatrix.capture(path, "a,b", port=Printer(text, after=pull_the_cable))
    data = evomatrix.read(path)
    assert data.columns == ["ax", "ay"]
    assert data.values.tolist() == ([[1, 2.5]] * 9 + [[6, 7]] * 9) * 2
    assert data.labels.tolist() == ["wave"] * 18 + ["a,b"] * 18
    assert np.bincount(data.recordings).tolist() == [9] * 4

    before = path.read_bytes()
    with pytest.raises(EvomatrixError, match="other columns"):
        evomatrix.capture(path, "x", port=Printer(b"t:1 h:2\n" * 5))
    for text, message in (
        (b"", "no line in 8 s"),
        (b"\xf0\x86\xfe\n" * 99, "check --baud"),
        (b"idle known\r\n" * 3, "such as 'idle known'"),
    ):
        with pytest.raises(EvomatrixError, match=message):
            evomatrix.capture(path, "x", port=Printer(text))
    assert path.read_bytes() == before


def test_capture_onto_a_full_disk_keeps_what_fitted(tmp_path):
    path, limits = tmp_path / "full.csv", resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (12, limits[1]))
    try:
        with pytest.raises(EvomatrixError, match="Cannot write"):
            evomatrix.capture(path, port=Printer(b"a,b\n" + b"1,2\n" * 9), seconds=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == "a,b\n1,2\n1,2\n"


def test_capture_drops_a_half_first_line():
    board = SimpleNamespace(close=bytes, cut_power=bytes)
    board.reset = lambda: setattr(board, "said", iter([b""] * 100 + [b"23 456\n"]))
    board.exchange = lambda *_: next(board.said, b"123 456\n")
    board.reset()
    with PtyPort(board) as pty:
        recorded = cli("capture", "--as", "idle", "--rows", 2, "--port", pty.name)
    assert recorded.stdout == "x0,x1,label\n123,456,idle\n123,456,idle\n"
