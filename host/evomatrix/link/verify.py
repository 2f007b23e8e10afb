"""Check a board against the emulator, and leave it as it was."""

from numpy.typing import ArrayLike

from evomatrix.data.read import Data, as_dataset
from evomatrix.link.device import Where, connect
from evomatrix.link.errors import Mismatch
from evomatrix.link.lockstep import Lockstep, linked_state
from evomatrix.model.model import Model
from evomatrix.model.steps import Steps
from evomatrix.targets import stress
from evomatrix.targets.compare import Report
from evomatrix.targets.verify import steps_to_verify

EXTREME_STEPS = 200
STEPS_A_COMPARISON = 100  #: `verify_board` compares the whole state this often


def verify_board(
    model: Model,
    data: Data | None = None,
    labels: ArrayLike | None = None,
    *,
    port: Where = None,
    name: str | None = None,
) -> Report:
    """Check a board against the emulator. It runs on trial, and keeps what it had learned."""
    dataset = None if data is None else as_dataset(data, labels, model)
    report = Report("board", port if isinstance(port, str) else "its port", None)
    with connect(port) as device:
        board = Lockstep(device, model, name)
        start = board.pull()
        steps = steps_to_verify(start, dataset)
        steps = Steps.joined([steps, stress.extreme_steps(start, EXTREME_STEPS)])
        for _ in device.attempts():
            board.hold()
            before, board.steps = linked_state(board.twin), 0
            try:
                finished = device.begin_trial() and _runs_through(board, steps)
            except Mismatch as mismatch:
                finished, report.mismatch = True, str(mismatch)
            if not (model.frozen or device.status().stored):
                device.hold()  # with no store, the board could only go back to its first state
                device.begin_trial()
                device.replace(before)
            if finished:
                break
        report.steps = board.steps
        board.release()
    return report


def _runs_through(board: Lockstep, steps: Steps) -> bool:
    """False if the hold broke, which also ended the trial."""
    for start in range(0, len(steps), STEPS_A_COMPARISON):
        board.run(steps[start : start + STEPS_A_COMPARISON])
        if board.steps < min(start + STEPS_A_COMPARISON, len(steps)):
            return False
    return True
