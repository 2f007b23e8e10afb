"""Run the fuzz tests for longer than CI does, and from another seed.

usage: python tools/fuzz.py [--effort N] [--seed N] [arguments for pytest, such as -k expert]
"""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description="Other arguments go to pytest.")
    parser.add_argument("--effort", type=int, default=100, help="how many times CI's tries")
    parser.add_argument("--seed", type=int, default=random.randrange(1, 10**6))
    chosen, further = parser.parse_known_args()
    print(f"To repeat this run: --effort {chosen.effort} --seed {chosen.seed}", flush=True)
    how = {"EVOMATRIX_FUZZ_EFFORT": str(chosen.effort), "EVOMATRIX_FUZZ_SEED": str(chosen.seed)}
    tests = [*sorted(ROOT.glob("tests/test_fuzz_*.py")), ROOT / "tests/test_link.py"]
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *map(str, tests), *further]
    sys.exit(subprocess.call(command, cwd=ROOT, env=os.environ | how))


if __name__ == "__main__":
    main()
