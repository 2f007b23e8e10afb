"""The two ways to reach a virtual board: a pty in real time, or calls in simulated time."""

import ctypes
import os
import select
import struct
import threading
import time
from collections import deque
from contextlib import closing, suppress
from typing import Protocol, Self

from evomatrix.errors import EvomatrixError

_PTY_SLICE = 0.002  # seconds of the board's time between looks at the pty
_MOST_LAG = 0.05  # a board that falls further behind the clock does not hurry to catch up
_INOTIFY_EVENT = struct.Struct("iIII")
_IN_CLOSE, _IN_OPEN = 0x18, 0x20


class VirtualBoard(Protocol):
    def exchange(self, sent: bytes, seconds: float) -> bytes:
        """Put bytes on the line, run for a while, and return what the board said."""

    def reset(self) -> None: ...

    def cut_power(self) -> None: ...

    def close(self) -> None: ...


class SimulatedLine:
    """A line for the link, on which time passes only while the board is waited for.

    Making one resets the board. Each byte that the board sends takes `latency` more seconds.
    """

    def __init__(self, board: VirtualBoard, latency: float = 0.0, step: float = 0.0001) -> None:
        self.board, self.latency, self._step = board, latency, step
        self._slices = 0
        self._written = bytearray()
        self._under_way: deque[tuple[float, bytes]] = deque()
        board.reset()

    def now(self) -> float:
        return self._slices * self._step

    def write(self, content: bytes) -> None:
        self._written += content

    def read(self, timeout: float) -> bytes:
        """Run the board until something arrives, or for `timeout` seconds."""
        deadline, arrived = self.now() + timeout, b""
        while not arrived and self.now() < deadline:
            said = self.board.exchange(bytes(self._written), self._step)
            self._written.clear()
            self._slices += 1
            if said:
                self._under_way.append((self.now() + self.latency, said))
            while self._under_way and self._under_way[0][0] <= self.now():
                arrived += self._under_way.popleft()[1]
        return arrived


class PtyPort:
    """Runs a board behind the serial port `name`, on Linux. Opening that port resets the board.

    The board runs at most `speed` times as fast as a real one. Leaving the `with` block is like
    pulling the cable: the port vanishes and the power goes.
    """

    def __init__(self, board: VirtualBoard, speed: float = 1.0) -> None:
        import tty  # Windows has none, and can still use SimulatedLine

        self.board, self._speed = board, speed
        self._master, slave = os.openpty()
        self.name = os.ttyname(slave)
        tty.setraw(slave)
        os.close(slave)
        os.set_blocking(self._master, False)
        # A pty has no DTR. Polling it would miss a close that is followed at once by an open.
        libc = ctypes.CDLL(None)
        self._events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        libc.inotify_add_watch(self._events, self.name.encode(), _IN_OPEN | _IN_CLOSE)
        self._users = 0
        self._lock, self._stopping = threading.Lock(), threading.Event()
        #: What stopped the board, such as a full disk under its storage. Closing raises it.
        self.fault: EvomatrixError | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def cut_power(self) -> None:
        """Cut the board's power for a moment. The port stays."""
        with self._lock:
            self.board.cut_power()

    def close(self) -> None:
        if not self._stopping.is_set():
            self._stopping.set()
            self._thread.join()
            os.close(self._master)
            os.close(self._events)
            with closing(self.board):
                if self.fault:
                    raise self.fault
                self.board.cut_power()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def _run(self) -> None:
        try:
            self._serve()
        except EvomatrixError as error:
            self.fault = error

    def _serve(self) -> None:
        line = select.poll()
        line.register(self._master, select.POLLIN)
        due = time.monotonic()
        while not self._stopping.wait(max(due - time.monotonic(), 0)):
            due = max(due, time.monotonic() - _MOST_LAG) + _PTY_SLICE / self._speed
            hung_up = any(events & select.POLLHUP for _, events in line.poll(0))
            if hung_up:
                self._users = 0
            sent = _read(self._master)
            with self._lock:
                if self._newly_opened():
                    self.board.reset()
                said = self.board.exchange(sent, _PTY_SLICE)
            if said and not hung_up:
                with suppress(OSError):  # as on a real line, what nobody reads is lost
                    os.write(self._master, said)

    def _newly_opened(self) -> bool:
        opened = False
        for _, event, _, _ in _INOTIFY_EVENT.iter_unpack(_read(self._events)):
            if event & _IN_OPEN:
                opened |= self._users == 0
                self._users += 1
            else:
                self._users = max(self._users - 1, 0)
        return opened


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 4096)
    except OSError:  # there is nothing yet, or nobody has the port open
        return b""
