"""Find a board's serial port, and open it."""

import errno
import os
import sys

import serial
from serial.tools.list_ports import comports

from evomatrix.errors import EvomatrixError

BAUD = 115200
WRITE_PATIENCE = 3.0  # seconds
VARIABLE = "EVOMATRIX_PORT"


def find_port(port: str | None = None) -> str:
    """The port that was named, here or in the environment, or else the only one on USB."""
    if port is not None:
        return port
    if usual := os.environ.get(VARIABLE):
        return usual
    found = [info for info in comports() if info.vid is not None]
    if not found:
        raise EvomatrixError(
            "No board was found on USB; plug one in with a cable that carries data, or give "
            "--port, such as the one that `sim` prints."
        )
    if len(found) > 1:
        listed = ", ".join(sorted(f"{info.device} ({info.description})" for info in found))
        raise EvomatrixError(f"There are several boards: {listed}; choose one with --port.")
    return str(found[0].device)


def same_port(one: str, other: str) -> bool:
    """Whether two names are those of one port."""
    return _plain_name(one) == _plain_name(other)


def _plain_name(port: str) -> str:
    if sys.platform == "win32":  # resolving COM3 as a path would open it, and so reset the board
        return port.removeprefix("\\\\.\\").upper()
    return os.path.realpath(port).replace("/dev/tty.", "/dev/cu.")  # macOS has both for each port


def open_port(name: str, baud: int = BAUD) -> serial.Serial:
    """Open a port for this program alone.

    DTR and RTS both go on. That resets an Uno, lets a Leonardo send, and leaves an ESP32 running.
    """
    try:
        return serial.Serial(name, baud, exclusive=True, write_timeout=WRITE_PATIENCE)
    except (OSError, ValueError) as error:
        raise EvomatrixError(_explain(name, error)) from error


def _explain(name: str, error: Exception) -> str:
    number = getattr(error, "errno", None)
    # Windows gives no number, and says that access is denied when a port is in use.
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"{name} is busy; close the Serial Monitor, or whatever else has it open."
    if number in (errno.EACCES, errno.EPERM):
        how = " (`sudo usermod -aG dialout $USER`)" if sys.platform == "linux" else ""
        return (
            f"You have no permission to use {name}; join the group that owns it{how}, "
            "and log in again."
        )
    if number == errno.ENOENT or "FileNotFoundError" in str(error):
        fix = f"unset {VARIABLE}" if name == os.environ.get(VARIABLE) else "leave out --port"
        return f"There is no port {name}; plug the board in, or {fix} to look for it."
    return f"{name} cannot be used as a serial port ({error}); check --port."
