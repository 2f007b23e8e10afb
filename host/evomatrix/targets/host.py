"""Run the C as a process on this PC."""

import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from evomatrix.targets.target import REPLY, Call, Reply, Session, Stopped, Target, pack
from evomatrix.targets.tools import PC_CC, run_compiler

PATIENCE = 10.0  # seconds that one call may take


@dataclass(frozen=True)
class Host(Target):
    compiler: tuple[str, ...] = PC_CC
    launcher: tuple[str, ...] = ()  #: an emulator to run the program under

    def build(self, sources: Sequence[Path], flags: Sequence[str], program: Path) -> None:
        run_compiler([*self.compiler, *flags, *sources, "-o", program])

    @contextmanager
    def start(self, program: Path, state_size: int) -> Iterator[Session]:
        pipe = subprocess.PIPE
        with (
            TemporaryFile() as log,
            subprocess.Popen(
                [*self.launcher, program], stdin=pipe, stdout=pipe, stderr=log
            ) as child,
        ):
            session = _Process(child, log, state_size)
            finished = threading.Event()
            threading.Thread(target=session.watch, args=[finished], daemon=True).start()
            try:
                yield session
            finally:
                finished.set()
                child.kill()
                with suppress(OSError):
                    session.requests.close()


class _Process:
    def __init__(self, child: subprocess.Popen[bytes], log: IO[bytes], state_size: int) -> None:
        assert child.stdin and child.stdout
        self.child, self.log, self.state_size = child, log, state_size
        self.requests, self.replies = child.stdin, child.stdout
        self.deadline = float("inf")

    def watch(self, finished: threading.Event) -> None:
        """End the process if a call hangs, which also ends the wait for its reply."""
        while not finished.wait(0.5):
            if time.monotonic() > self.deadline:
                self.child.kill()

    def answer(self, calls: Sequence[Call]) -> Iterator[Reply]:
        """A thread sends them all, since waiting for each reply takes far longer than its step."""
        threading.Thread(target=self._send, args=[calls], daemon=True).start()
        return map(self._receive, calls)

    def _send(self, calls: Sequence[Call]) -> None:
        with suppress(OSError, ValueError):  # a dead process shows as a short reply
            self.requests.write(b"".join(pack(call) + call.floats for call in calls))
            self.requests.flush()

    def _receive(self, call: Call) -> Reply:
        self.deadline = time.monotonic() + PATIENCE
        state_start = REPLY.size + len(call.inputs)
        reply = self.replies.read(state_start + self.state_size)
        self.deadline = float("inf")
        if len(reply) < state_start + self.state_size:
            self.log.seek(0)
            raise Stopped(self.log.read(2000).decode(errors="replace") or "it crashed or hung")
        inputs, state = reply[REPLY.size : state_start], reply[state_start:]
        return Reply(REPLY.unpack_from(reply), inputs, state, None)

    def peak_stack(self) -> None:
        return None
