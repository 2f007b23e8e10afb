"""Run compilers, and read what they make."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

ZIG_CC = (sys.executable, "-m", "ziglang", "cc")
#: On first use zig takes seconds to build its helpers for arithmetic, which this PC may not need.
_LEAN = ["-rtlib=none"] if sysconfig.get_platform() == "linux-x86_64" else []
PC_CC = (*ZIG_CC, "-O2", *_LEAN)
WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-Werror")


class BuildError(Exception):
    """A compiler refused the code. The message is what it printed."""


def advice(install: str) -> str:
    """What to tell a user who lacks a simulator's tools, which are packages of Debian."""
    return f"run `{install}`" + ("" if sys.platform == "linux" else " on Linux, or in WSL")


def first_complaint(output: str) -> str:
    """The line of a build's output that says most about why it failed."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["no output"]
    telling = re.compile(r"error\b|undefined reference|region `|not responding", re.IGNORECASE)
    return next(filter(telling.search, lines), lines[-1])


def run_compiler(command: Sequence[str | Path]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise BuildError(done.stderr.strip())


@dataclass(frozen=True)
class Image:
    """A linked program."""

    segments: list[tuple[int, bytes]]  #: what to load, by address
    symbols: dict[str, int]
    flash: int  #: bytes of code, constants and initial values
    ram: int  #: bytes of static variables

    @classmethod
    def read(cls, path: Path) -> "Image":
        with path.open("rb") as stream:
            elf = ELFFile(stream)
            loaded = [s for s in elf.iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
            table = next(elf.iter_sections("SHT_SYMTAB"))
            return cls(
                segments=[(s["p_paddr"], s.data()) for s in elf.iter_segments("PT_LOAD")],
                symbols={s.name: s["st_value"] for s in table.iter_symbols()},  # type: ignore[attr-defined]
                flash=sum(s["sh_size"] for s in loaded if s["sh_type"] == "SHT_PROGBITS"),
                ram=sum(s["sh_size"] for s in loaded if s["sh_flags"] & SH_FLAGS.SHF_WRITE),
            )
