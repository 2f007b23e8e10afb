"""Small files for the tests of the readers, which run in a scratch folder."""

from pathlib import Path

import numpy as np

from evomatrix import read


def saved(content, name="rows.csv"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def reading(content, name="rows.csv", **options):
    return read(saved(content, name), **options)


def samples(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 3)).round(3)


def lines_of(values, form="{:.3f},{:.3f},{:.3f}"):
    return [form.format(*row) for row in values]
