"""Windows and macOS, as far as stand-ins on Linux can show them."""

import ast
import errno
import io
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.cli import stdin
from evomatrix.cli.output import print_csv, settle_encodings
from evomatrix.link.flash import board_on
from evomatrix.link.ports import open_port
from evomatrix.model.boards import find_board
from evomatrix.targets.registry import find_target
from evomatrix.virtual.sim import sim
from specimens import specimen

PACKAGE = Path(evomatrix.__file__).parent
NAME = "門 öffnet €"
NOT_ON_WINDOWS = {"curses", "fcntl", "grp", "pty", "pwd", "readline", "resource", "termios", "tty"}
NOT_ON_WINDOWS |= {"os.fork", "os.getuid", "os.killpg", "os.openpty", "os.sched_getaffinity"}
NOT_ON_WINDOWS |= {"select.poll", "signal.SIGALRM", "signal.SIGKILL", "signal.SIGUSR1"}


def nodes():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            yield path.relative_to(PACKAGE).as_posix(), node


def test_only_the_virtual_board_uses_what_windows_lacks():
    users = {
        path
        for path, node in nodes()
        if (isinstance(node, ast.alias) and node.name in NOT_ON_WINDOWS)
        or (isinstance(node, ast.ImportFrom) and node.module in NOT_ON_WINDOWS)
        or (isinstance(node, ast.Attribute) and ast.unparse(node) in NOT_ON_WINDOWS)
    }
    assert users == {"virtual/ports.py", "cli/boards.py"}


def test_a_pipe_and_every_file_are_utf_8_under_a_code_page(tmp_path):
    """The ASCII locale stands for a code page in files, and shows any that is opened by it."""
    model = specimen("evolutive")
    model.rename("c0", NAME)
    evomatrix.save(model, tmp_path / "m.evm")
    script = """if True:
        from evomatrix.cli import main
        for command in "inspect m.evm", "export m.evm --format arduino -o out", "predict m.evm -":
            main(command.split(), standalone_mode=False)
    """
    page = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0"}
    low, span = model.front.scales.T[:2]
    row = low + span * model.view.cells[model.view.label == model.label_of(NAME)][0] // 255
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "-c", script],
        input=",".join(map(str, row)).encode("utf-16"),
        cwd=tmp_path,
        env=os.environ | page,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.decode().count(NAME) == 2
    assert str(PACKAGE) not in done.stderr.decode()


@pytest.mark.parametrize(("page", "euro"), [("cp437", "\\u20ac"), ("cp1252", "€")])
def test_a_terminal_keeps_its_code_page_and_shows_the_rest_as_escapes(page, euro, monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    screen = Terminal()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen, page, write_through=True))
    monkeypatch.setattr(sys, "stderr", None)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(NAME.encode("utf-8-sig")), page))
    settle_encodings()
    print_csv([sys.stdin.readline()], [])
    assert screen.getvalue().decode(page) == f"\\u9580 öffnet {euro}\n"


def test_a_name_is_typed_in_the_terminals_own_encoding(monkeypatch):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal, encoding="cp1252") as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        keys.write("caído\n\x04".encode("cp1252"))
        assert next(filter(None, stdin.typed_lines())) == ["caído\n"]


def test_a_pipe_that_claims_to_be_seekable_is_no_file(monkeypatch):
    ends = os.pipe()
    pipe = SimpleNamespace(fileno=lambda: ends[0], seekable=lambda: True, isatty=lambda: False)
    monkeypatch.setattr(sys, "stdin", pipe)
    assert not stdin.is_a_file()
    for end in ends:
        os.close(end)


@pytest.mark.parametrize(
    ("platform", "listed", "typed"),
    [
        ("win32", "COM3", "com3"),
        ("win32", "COM12", r"\\.\COM12"),
        ("darwin", "/dev/cu.usbmodem101", "/dev/tty.usbmodem101"),
    ],
)
def test_a_board_is_told_from_any_name_of_its_port(platform, listed, typed, monkeypatch):
    vid, pid = (int(part, 16) for part in find_board("mega").usb[0].split(":"))
    ports = [SimpleNamespace(device=listed, vid=vid, pid=pid)]
    monkeypatch.setattr("evomatrix.link.flash.comports", lambda: ports)
    monkeypatch.setattr(sys, "platform", platform)
    assert board_on(typed).name == "mega"


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (PermissionError(13, "Access is denied."), "COM3 is busy"),
        (FileNotFoundError(2, "The system cannot find the file."), "There is no port COM3"),
    ],
)
def test_a_com_ports_faults_are_explained(cause, words, monkeypatch):
    def fail(name, *_, **__):  # pyserial's Windows half gives only the text of the cause
        raise serial.SerialException(f"could not open port {name!r}: {cause!r}")

    monkeypatch.setattr(serial, "Serial", fail)
    with pytest.raises(EvomatrixError, match=words):
        open_port("COM3")


def test_a_file_that_windows_will_not_replace_is_kept(tmp_path, monkeypatch):
    def in_use(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    path, model = tmp_path / "m.evm", specimen("threshold")
    evomatrix.save(specimen("evolutive"), path)
    before = path.read_bytes()
    monkeypatch.setattr(Path, "replace", in_use)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(EvomatrixError, match="close whatever has it open"):
        evomatrix.save(model, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_names_that_cannot_be_files_everywhere_are_refused(tmp_path):
    model = specimen("threshold")
    for name in "aux", "Con", "COM3":
        with pytest.raises(EvomatrixError, match="Windows"):
            evomatrix.export(model, tmp_path, name=name)
    evomatrix.export(model, tmp_path, name="pump", format="arduino")
    with pytest.raises(EvomatrixError, match="holds pump"):
        evomatrix.export(model, tmp_path, name="Pump", format="arduino")


def test_a_label_whose_bytes_are_not_text_is_refused():
    with pytest.raises(EvomatrixError, match="cannot name a class"):
        specimen("evolutive").rename("c0", os.fsdecode(b"ca\xeddo"))


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_what_needs_linux_says_so(platform, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program: None)
    monkeypatch.setattr(sys, "platform", platform)
    for attempt in lambda: sim("m.evm"), lambda: find_target("atmega328p"):
        with pytest.raises(EvomatrixError, match="Linux"):
            attempt()
