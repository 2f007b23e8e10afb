"""After an install, a command at a terminal says why it is slow, and only then."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

from support import write_csv


def test_compiling_is_announced_once(tmp_path):
    data = write_csv(tmp_path / "bits.csv", [[0, 1], [1, 0]], ["a", "b"])
    command = [sys.executable, "-m", "evomatrix", "new", "--like", data, "--kind", "som"]

    def said():
        terminal, stderr = pty.openpty()
        cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        process = subprocess.Popen([*command, "-o", tmp_path / "m.evm"], stderr=stderr, env=cache)
        os.close(stderr)
        text = b""
        with suppress(OSError):  # which is how a pty says that its other end has closed
            while more := os.read(terminal, 4096):
                text += more
        os.close(terminal)
        assert process.wait() == 0
        return text.decode()

    assert said().count("Compiling for this PC") == 1
    assert "Compiling" not in said()
