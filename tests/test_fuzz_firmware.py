"""libFuzzer drives a board's frame decoder, server and store, through `fuzz_board.c`."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from evomatrix.codegen.glue import firmware_files
from evomatrix.codegen.source import Source
from evomatrix.codegen.text import c_values
from evomatrix.link.lockstep import linked_state
from evomatrix.targets.tools import run_compiler
from fuzzing import EFFORT, SEED, hostile_states, rng_for
from specimens import SPECIMENS, specimen
from store_bench import SCHEMES, SDK, small_store, switch_flags
from support import SANITIZE, need

HARNESS = Path(__file__).parent / "fuzz_board.c"
# The harness supplies the magic numbers, so tracing comparisons would only slow the CRCs.
FUZZER = ("-fsanitize=fuzzer", "-fno-sanitize-coverage=trace-cmp,stack-depth")
SECTOR, RUNS = 1024, 500
CASES = [("evolutive", scheme) for scheme in (*SCHEMES, "nvs")]
if EFFORT >= 10:  # each takes a compilation
    CASES += [(name, "journal") for name in SPECIMENS if name != "evolutive"]


def sound_h(model, rng):
    hostile = [] if model.frozen else hostile_states(model, rng, 10)
    states = [list(linked_state(each) + b"\0") for each in [model, *hostile]]
    lows, spans = model.front.scales.T[:2]
    return (
        f"static const uint8_t sound[][{len(states[0])}] = {c_values(np.array(states))};\n"
        f"static const int64_t lows[] = {c_values(lows)}, spans[] = {c_values(spans)};\n"
    )


@pytest.mark.parametrize(("name", "scheme"), CASES)
def test_no_frame_or_image_crashes_hangs_or_corrupts(name, scheme, tmp_path):
    need("clang-22")
    model, rng = specimen(name), rng_for(name + scheme)
    store = None if model.frozen else small_store(model, scheme, "own", SECTOR)
    files = firmware_files(Source(model, "m", store)) | {"sound.h": sound_h(model, rng)}
    for path, text in files.items():
        (tmp_path / path).write_text(text, "utf-8")
    macros = {
        "STORE_BYTES": store.size if store else 0,
        "MEMORY_BYTES": model.layout.memory.size if store else 0,
        "SECTOR": SECTOR,
    }
    flags = [*SANITIZE, *FUZZER, *(f"-D{macro}={n}" for macro, n in macros.items())]
    flags += switch_flags(store.geometry(model.kind, model.params)) if store else []
    run_compiler(["clang-22", *flags, "-I", tmp_path, "-I", SDK, HARNESS, "-o", tmp_path / "board"])

    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for number in range(30):
        (corpus / str(number)).write_bytes(rng.randbytes(20 * number))
    limits = [f"-runs={RUNS * EFFORT}", f"-seed={SEED + 1}", "-max_len=1000", "-timeout=60"]
    done = subprocess.run(["./board", *limits, corpus], cwd=tmp_path, capture_output=True)
    said = done.stderr.decode(errors="replace")
    assert done.returncode == 0, f"To see it again, run {tmp_path}/board on its crash file.\n{said}"
    assert f"Done {RUNS * EFFORT} runs" in said
