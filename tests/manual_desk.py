"""A reader's desk: it does what each code block of the manual says, on virtual boards."""

import argparse
import doctest
import os
import re
import runpy
import shlex
import signal
import socket
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client
from serial.tools.list_ports_common import ListPortInfo

import evomatrix
import offline_platformio
from board_support import need_arduino
from evomatrix.virtual.avr import AvrBoard
from evomatrix.virtual.bootloaders import bootloader
from evomatrix.virtual.host_board import HostBoard
from evomatrix.virtual.ports import PtyPort
from link_support import sketch
from manual_programs import PROGRAMS
from support import cli, need

ROOT = Path(__file__).parents[1]
#: For the pages that start with boards plugged in: the model file that runs behind each port.
PLUGGED = {
    "serial.md": {"PORT": "m.evm"},
    "merging.md": {"/dev/ttyUSB0": "pump.evm", "/dev/ttyUSB1": "pump.evm"},
}
#: For the pages that show a file: its name, and a command that reads it.
SHOWN_FILES = {
    "boards.md": ("pro-mini.toml", "export m.evm --format platformio --board pro-mini.toml -o p"),
    "data.md": ("indexed/index.csv", "new --like indexed/day1 -o indexed.evm"),
    "evolutive.md": ("xor.csv", "new --kind threshold --table xor.csv -o shown.evm"),
    "expert.md": ("rules.csv", "new --kind expert --table rules.csv -o shown.evm"),
}
#: What is added to a command that would run for minutes, or until Ctrl-C.
SHORTENED = {
    "evolve": ["--generations", "1"],
    "monitor": ["--rows", "2"],
    "capture": ["--rows", "2"],
    "scheduler": ["--port", "8786"],
    "worker": ["--nworkers", "1", "--no-nanny"],
}
SENSING = """
static const model_input_t x[MODEL_INPUTS] = {0};
model_predict(&model, x);
print("1,2,3\\n");
delay(20);
"""


class Desk(ExitStack):
    """The blocks of one page share its folder, its boards and its Python."""

    def __init__(self, page, patch, capsys):
        super().__init__()
        self.page, self.patch, self.capsys = page, patch, capsys
        self.names, self.standing_for, self.usb = {}, {"CHECKOUT": str(ROOT)}, []
        for module in "ports", "flash":  # a real board on this machine is never seen
            patch.setattr(f"evomatrix.link.{module}.comports", lambda: self.usb)

    def follow(self, blocks):
        for name, path in PLUGGED.get(self.page, {}).items():
            need("gcc")
            board = HostBoard(evomatrix.load(path), sketch=sketch(SENSING), compiler=["gcc"])
            self.standing_for[name] = self.plug_in(board)
        for language, code in blocks:
            assert language in RUNNERS, f"Fence this as one of {', '.join(RUNNERS)}:\n{code}"
            RUNNERS[language](self, code)

    def plug_in(self, board):
        self.usb.append(ListPortInfo(name := self.enter_context(PtyPort(board)).name))
        self.usb[-1].vid, self.usb[-1].pid = 0x2341, 0x0043
        return name

    def shell(self, code):
        for line in code.splitlines():
            self.run(line)

    def console(self, code):
        """Output is checked where it is shown. `...` stands for any text."""
        assert code.startswith("$ ")
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            printed = self.run(line, status=2 if shown.startswith("Error: ") else 0)
            if shown:
                same = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
                assert same, printed

    def python(self, code):
        if not code.startswith(">>> "):
            exec(code, self.names)
            return
        session = doctest.DocTestParser().get_doctest(code, self.names, self.page, self.page, 0)
        assert not doctest.DocTestRunner().run(session, clear_globs=False).failed
        self.names = session.globs

    def program(self, code):
        (run,) = (
            run for (page, word), run in PROGRAMS.items() if page == self.page and word in code
        )
        run(code)

    def file(self, code):
        name, command = SHOWN_FILES[self.page]
        Path(name).write_text(code, "utf-8")
        cli(*command.split())

    def text(self, code):
        """A diagram or a layout, which must not be an example in disguise."""
        assert not re.search(r"(?m)^\s*(\$|>>>|evomatrix|python|pip|import)\b|[;{]\s*$", code)

    def run(self, line, status=0):
        if not (words := shlex.split(line, comments=True)):
            return ""
        program, *words = words
        if program == "export":
            name, value = words[0].split("=")
            return self.patch.setenv(name, *self.expand(value))
        words += SHORTENED.get(words[0], [])
        words = [each for word in words for each in self.expand(word)]
        if program == "evomatrix":
            return self.evomatrix(*words, status=status)
        return {"python": self.script, "pip": self.pip, "dask": self.dask}[program](*words)

    def expand(self, word):
        assert word in self.standing_for or not re.match(r"/dev/|COM\d", word)
        word = re.sub(r"\b878\d$", lambda port: self.free_port(port[0]), word)
        for name, value in self.standing_for.items():
            word = value + word[len(name) :] if word.startswith(name) else word
        return sorted(map(str, Path().glob(word))) if "*" in word else [word]

    def free_port(self, shown):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return self.standing_for.setdefault(f":{shown}", str(probe.getsockname()[1]))

    def evomatrix(self, command, *words, status):
        if command == "sim":
            need_arduino()
            self.standing_for["PORT"] = self.enter_context(evomatrix.sim(*words, speed=100)).name
            return ""
        if command == "flash":
            self.plug_in_a_new_uno()
        if "--scheduler" in words:
            with Client(words[words.index("--scheduler") + 1], timeout=120) as client:
                client.wait_for_workers(1, timeout=120)
        return cli(command, *words, status=status).output

    def plug_in_a_new_uno(self):
        need_arduino()
        need("avrdude")
        for name, value in offline_platformio.install(Path("platformio").resolve()).items():
            self.patch.setenv(name, value)
        self.plug_in(AvrBoard([], bootloader=bootloader("atmega328p")))

    def dask(self, *words):
        assert "127.0.0.1" in words and "&" in words
        command = [sys.executable, "-m", "dask", *(word for word in words if word != "&")]
        process = self.enter_context(subprocess.Popen(command, start_new_session=True))
        self.callback(os.killpg, process.pid, signal.SIGKILL)

    def pip(self, verb, what):
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        assert verb == "install"
        assert what in [".", *(f".[{extra}]" for extra in extras["optional-dependencies"])]

    def script(self, path, *words):
        """A tool that installs, tests or benchmarks is stopped once it has its options."""
        with self.patch.context() as patch:
            patch.setattr(sys, "argv", [path, *words])
            patch.syspath_prepend((ROOT / path).parent)
            if not path.startswith("tools/"):
                runpy.run_path(str(ROOT / path), run_name="__main__")
                return self.capsys.readouterr().out
            patch.setattr(argparse.ArgumentParser, "parse_args", _then_stop)
            for doing in "subprocess.call", "subprocess.run", "venv.create", "pytest.main":
                patch.setattr(doing, _stop)
            with pytest.raises(_Stopped):
                runpy.run_path(str(ROOT / path), run_name="__main__")
        return ""


RUNNERS = {
    "sh": Desk.shell,
    "console": Desk.console,
    "python": Desk.python,
    "pycon": Desk.python,
    "c": Desk.program,
    "cpp": Desk.program,
    "csv": Desk.file,
    "toml": Desk.file,
    "text": Desk.text,
}


class _Stopped(Exception):
    pass


def _stop(*_, **__):
    raise _Stopped


def _then_stop(parser, parse=argparse.ArgumentParser.parse_args):
    _stop(parse(parser))
