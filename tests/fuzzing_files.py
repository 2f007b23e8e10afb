"""Spoilt text and spoilt JSON for the fuzz tests, and what a command may make of them."""

import copy
import warnings
from contextlib import contextmanager

from click.testing import CliRunner
from hypothesis import strategies as st

from evomatrix import EvomatrixError
from evomatrix.cli import main

#: What files are made of, and what breaks their readers.
TOKENS = [
    *b"0 1 -7 2.5 1,5 1e9 1e400 1e-400 nan -inf 0x1F 99999999999999999999".split(),
    *b'+ - . " : = # % -> ( ) [ ] { }'.split(),
    *b"time label ax ay id t(ms) timestamp 17:02:35.143 2024-01-31 2024-13-45T25:61 ax:1".split(),
    *[b",", b",", b";", b"\t", b" ", b"\n", b"\n", b"\r", b"\0", b"\xff\xfe", b"\x1b[0m", b"\xe9"],
    *(text.encode() for text in ("\ufeff", "\u2028", "\u0663", "\u00b2", "\u2212", "\u00a0")),
]
LOGS = [
    b"time,ax,ay,label\n" + b"".join(b"%d0,%d,2.5,c%d\n" % (i, i % 5, i // 6) for i in range(12)),
    b"".join(b"17:02:35.%03d -> ax:%d ay:-3\r\n" % (10 * i, i % 5) for i in range(12)),
    b"ax;ay\n" + b"1,5;2\n3;4,25\n5;6\n;\n" * 3,
    b"1 2\n3 4\n5 7\n\n" * 3,
]
ODD = [
    *(None, True, [], {}, [[]], "", "\0", "\ud800", "*/", "x" * 2000, "evolutive", "0", "-1"),
    *(0, 1, -1, 2, 31, 32, 255, 256, 4096, 32768, 65536, 2**31, -(2**31), 2**63, 10**400),
    *(0.0, -1.0, 0.1, 1e-320, 1e39, 1e308, float("inf"), float("nan"), "65536", "9" * 30),
]
#: Uniform choices reach further into a tree than those of hypothesis, which likes the first.
RANDOM = st.randoms(use_true_random=True)


@st.composite
def spoilt(draw, originals):
    """One of some texts, with tokens spliced in or put for every copy of a byte."""
    text = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(1, 5))):
        at, cut = draw(st.integers(0, len(text))), draw(st.integers(0, 12))
        patch = b"".join(draw(st.lists(st.sampled_from(TOKENS), max_size=4)))
        if draw(st.booleans()):
            text = text[:at] + patch + text[at + cut :]
        elif at < len(text):
            text = text.replace(text[at : at + 1], patch)
    return text


def spoil_tree(rng, tree):
    """Replace, nudge, repeat, rename or drop one value, at any depth."""
    node = tree
    while True:
        key = rng.choice(list(node) if type(node) is dict else range(len(node)))
        if not (node[key] and type(node[key]) in (dict, list) and rng.randrange(8)):
            break
        node = node[key]
    style, value = rng.randrange(6), node[key]
    if style == 0:
        del node[key]
    elif style == 1 and type(node) is list:
        node.append(value)
    elif style == 1:
        node[rng.choice([odd for odd in ODD if type(odd) is str])] = node.pop(key)
    elif style == 2 and type(value) in (int, bool):
        node[key] = not value if type(value) is bool else value + rng.randint(-2, 2)
    else:
        alike = [odd for odd in ODD if type(odd) is type(value) and style != 3]
        node[key] = copy.deepcopy(rng.choice(alike or ODD))


@contextmanager
def result_or_sentence():
    """A warning from NumPy, such as of an overflow, is neither."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            yield
    except EvomatrixError as error:
        assert "\n" not in str(error)


def succeeds(*arguments):
    """Whether a command gives a result. Otherwise it has to give a sentence."""
    with result_or_sentence():
        result = CliRunner().invoke(main, list(map(str, arguments)), "", catch_exceptions=False)
    if result.exit_code:
        assert result.exit_code == 2 and result.stderr.splitlines()[-1].startswith("Error: ")
    return result.exit_code == 0
