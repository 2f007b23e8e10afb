"""Whatever a board or a sketch says, the PC ends in time, with an answer or with one sentence."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.data.text import MAX_LINE_CHARS
from evomatrix.link.frames import Reply, Splitter, wrap
from evomatrix.link.states import back_up
from fuzzing import examples
from fuzzing_files import LOGS, result_or_sentence, spoilt
from link_support import Tap, host_board, line_to
from specimens import specimen
from support import blobs

pytestmark = pytest.mark.filterwarnings("ignore::evomatrix.errors.EvomatrixWarning")
LONGEST = 300  # simulated seconds
VALUES, LABELS = blobs(6, inputs=13)


def watch(model, port):
    with evomatrix.monitor(model, port=port) as board:
        for _ in range(60):
            board.look()


OPERATIONS = {
    "pull": evomatrix.pull,
    "push": evomatrix.push,
    "back up": lambda model, port: back_up([model], port=port),
    "teach": lambda model, port: evomatrix.teach(model, VALUES, LABELS, port=port),
    "stream": lambda model, port: evomatrix.stream(model, VALUES, port=port),
    "watch": watch,
}
#: Each changes a frame's content at a place.
LIES = {
    "cut": lambda frame, at, byte: frame[: 3 + at],
    "extend": lambda frame, at, byte: frame + bytes([byte] * (at + 1)),
    "replace": lambda frame, at, byte: frame[:at] + bytes([byte]) + frame[at + 1 :],
    "fill": lambda frame, at, byte: frame[: 3 + at].ljust(len(frame), bytes([byte])),
    "recode": lambda frame, at, byte: bytes([0x80 + at % 7]) + frame[1:],
}


@pytest.fixture(scope="module")
def board():
    with host_board(specimen("evolutive"), sanitized=False) as board:
        yield board


def lying(line, frames, lie):
    """A line on which the board's frames of some numbers are changed, and get a true CRC."""
    splitter, numbers = Splitter(), iter(range(10**9))

    def received(content):
        assert line.now() < LONGEST, "the PC does not give up"
        replies = [item for item in splitter.feed(content) if isinstance(item, Reply)]
        contents = [bytes(reply[:3]) + reply.data for reply in replies]
        return b"".join(wrap(lie(each) if next(numbers) in frames else each) for each in contents)

    return Tap(line, received=received)


@examples(120)
@given(
    operation=st.sampled_from(list(OPERATIONS)),
    first=st.integers(0, 6) | st.integers(0, 30),
    count=st.sampled_from([1, 1, 4, 10**9]),
    lie=st.sampled_from(list(LIES)),
    at=st.integers(0, 16),
    byte=st.sampled_from([0, 1, 3, 4, 0x1B, 0x7F, 0x80, 0xFF]),
)
def test_a_board_that_lies_under_a_true_crc(board, operation, first, count, lie, at, byte):
    board.storage.unlink(missing_ok=True)
    model, line = specimen("evolutive"), line_to(board)
    port = lying(line, range(first, first + count), lambda frame: LIES[lie](frame, at, byte))
    try:
        answer = OPERATIONS[operation](model, port=port)
    except EvomatrixError as error:
        assert str(error).isprintable()
    else:
        if operation == "pull":
            assert answer.state == model.state
    assert model.state == specimen("evolutive").state
    kept = evomatrix.pull(model, port=line_to(board))
    assert operation == "teach" or kept.state == model.state


class Printing:
    """A line on which a sketch prints these pieces, one every 50 ms."""

    def __init__(self, pieces):
        self.pieces, self.reads = iter(pieces), 0

    def read(self, timeout):
        self.reads += 1
        return next(self.pieces, b"")

    def write(self, content):
        raise AssertionError("`capture` only listens.")

    def now(self):
        return self.reads * 0.05


@examples(100)
@given(spoilt(LOGS))
def test_any_log_is_captured_or_refused(log):
    with result_or_sentence():
        written = io.StringIO()
        captured = evomatrix.capture(written, port=Printing([log]), seconds=0.1, wait=0.1)
        assert written.getvalue().count("\n") > captured.rows


@pytest.mark.parametrize("log", [LOGS[0], LOGS[1], LOGS[3]])
def test_the_logs_are_captured_until_they_are_spoilt(log):
    assert evomatrix.capture(io.StringIO(), port=Printing([log]), seconds=0.1, wait=0.1).rows > 7


def test_capture_skips_a_line_without_end_and_keeps_no_part_of_it():
    endless = [b"1" * 4096 + b" " * 4096] * (MAX_LINE_CHARS // 4096) + [b" " * MAX_LINE_CHARS]
    written, pieces = io.StringIO(), [b"a,b\n1,2\n", *endless, b"7,8\n3,4\n"]
    captured = evomatrix.capture(written, port=Printing(pieces), rows=2, seconds=100)
    assert written.getvalue() == "a,b\n1,2\n3,4\n"
    assert captured.skipped.total() == 1
