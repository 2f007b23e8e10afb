"""`evomatrix.evolve`: set a search up, run it for as long as is wanted, and make the model."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.api.keywords import asks_for_window, make_recipe, take_cutting
from evomatrix.arguments import checked
from evomatrix.data.read import Data, as_dataset
from evomatrix.errors import EvomatrixError
from evomatrix.evolution.assemble import stripped
from evomatrix.evolution.checkpoint import Checkpoint
from evomatrix.evolution.encodings.base import Site
from evomatrix.evolution.jobs import Job, Verdict
from evomatrix.evolution.life import Member, Nursery
from evomatrix.evolution.own import Fitness, OwnJob
from evomatrix.evolution.recorded import vectors_of
from evomatrix.evolution.room import Room
from evomatrix.evolution.search import State, first_state, is_done, next_state
from evomatrix.evolution.settings import GENERATIONS, Settings
from evomatrix.evolution.soundness import is_sound
from evomatrix.evolution.table import Table, check_data
from evomatrix.files import StrPath
from evomatrix.fitting.scales import Range
from evomatrix.model.file import save
from evomatrix.model.lineage import Generation, Lineage, Point
from evomatrix.model.model import Model
from evomatrix.workers import working_on

PACE = 5  # the time left is judged from this many of the latest generations
RECHECKED = 8  # nets of a checkpoint, to see that they are still judged as they were
#: The release in which the course of a search last changed. Checkpoints since then can go on.
COURSE = "0.1.0"
FRONT_FILE = "{cycles}-cycles-{flash}-bytes.evm"


class Progress(NamedTuple):
    latest: Generation
    share: float  #: of the search that is done, unless it solves the job sooner
    seconds_left: float


def evolve(
    data: Data | None = None,
    labels: ArrayLike | None = None,
    *,
    fitness: Fitness | None = None,
    ranges: Sequence[Range] = (),
    outputs: int | Sequence[str] = 1,
    feedback: bool = False,
    board: str | None = None,
    ram: float | None = None,
    flash: float | None = None,
    cycles: float | None = None,
    generations: int | None = None,
    time_limit: float | None = None,
    checkpoint: StrPath | None = None,
    front: StrPath | None = None,
    progress: Callable[[Progress], None] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Model:
    """Search for the smallest net that classifies `data`, or that `fitness` scores highest.

    `fitness` gets a `Controller` with one input for each of `ranges`, and with `outputs`. The
    search goes on from `checkpoint` if that exists. `front` is a folder for a model of each net on
    the Pareto front. The other keywords are those of `Settings`, and for recordings of `Cutting`.
    """
    started = time.monotonic()
    cutting = take_cutting(settings, data)
    chosen = _settings(settings, own=fitness is not None)
    last, deadline = _ends(generations, time_limit, started)
    recipe = make_recipe(board=board, ram=ram, flash=flash, cycles=cycles, seed=chosen.seed)
    mixed = asks_for_window(cutting) if data is None else len(ranges) or feedback or outputs != 1
    if mixed or (data is None) == (fitness is None):
        raise EvomatrixError("Give data, or else `fitness` with `ranges` and `outputs`.")
    if front is not None:
        _check_folder(Path(front))
    dataset = None if data is None else as_dataset(data, labels)

    with working_on(jobs, scheduler):
        job: Job
        if fitness is not None:
            job = OwnJob(fitness, ranges, outputs, feedback, chosen)
        else:
            assert dataset is not None
            check_data(dataset)
            job = Table(vectors_of(dataset, recipe, cutting), chosen)
        room = Room(recipe.budget, job)
        site = Site(len(job.sample), len(job.frame.names), room.links, job.sample, feedback)
        nursery = Nursery(job, chosen, room.costs, site)
        kept = None if checkpoint is None else Checkpoint(checkpoint, _identity(nursery))
        state = (kept and _resumed(kept, nursery)) or first_state(nursery)
        state = _search(state, nursery, last, deadline, kept, progress or (lambda _: None))

    def model_of(member: Member) -> Model:
        model = _model(member, state, nursery, room)
        model.label_column = None if dataset is None else dataset.label_column
        return model

    assert state.best is not None
    winner = model_of(state.best)
    if front is not None:
        _save_front([model_of(member) for member in state.front], front)
    return winner


def _check_folder(folder: Path) -> None:
    """Before the search, so that none is wasted and no two fronts are mixed."""
    if folder.is_file():
        raise EvomatrixError(f"{folder} is a file; name a folder for --front.")
    if any(folder.glob(FRONT_FILE.format(cycles="*", flash="*"))):
        raise EvomatrixError(f"{folder} holds a front already; empty it, or name another folder.")


def _save_front(models: list[Model], folder: StrPath) -> None:
    for model in models:
        assert model.lineage is not None
        save(model, Path(folder, FRONT_FILE.format(**model.lineage.winner._asdict())))


def _resumed(checkpoint: Checkpoint, nursery: Nursery) -> State | None:
    if state := checkpoint.load():
        if not is_sound(state, nursery):
            raise checkpoint.damaged()
        members = [member for tribe in state.tribes for member in tribe.members][:RECHECKED]
        if nursery.job.has_changed([m.net for m in members], [m.verdict.score for m in members]):
            raise EvomatrixError(
                f"The fitness function has changed since {checkpoint.path} was saved; "
                "change it back to go on, or delete the file to start again."
            )
    return state


def _settings(given: dict[str, Any], own: bool) -> Settings:
    """With no gradient to follow, a local search costs more than it brings."""
    climbs = not own or given.get("weights") == "trained"
    return checked(Settings)(**{"local_search": "lamarck" if climbs else "off", **given})


def _ends(generations: int | None, seconds: float | None, now: float) -> tuple[float, float]:
    """The last generation, and the time after which none starts."""
    if not (generations is None or generations >= 1) or not (seconds is None or seconds > 0):
        raise EvomatrixError("--generations and --time-limit must be above 0.")
    if seconds is None or math.isinf(seconds):
        return generations or GENERATIONS, math.inf
    return generations or math.inf, now + seconds


def _identity(nursery: Nursery) -> str:
    costs = nursery.costs
    terms = repr((COURSE, nursery.settings, costs.limits, costs.ram, costs.rates))
    return hashlib.sha256(terms.encode() + nursery.job.identity()).hexdigest()


def _search(
    state: State,
    nursery: Nursery,
    last: float,
    deadline: float,
    checkpoint: Checkpoint | None,
    progress: Callable[[Progress], None],
) -> State:
    """After the first generation, none is begun that would end after the deadline."""
    started = time.monotonic()
    times, pace = [started], 0.0
    while not is_done(state, nursery) and state.generations < last:
        if state.generations and times[-1] + pace > deadline:
            break
        state = next_state(state, nursery)
        if checkpoint:
            checkpoint.save(state)
        times = [*times[-PACE:], now := time.monotonic()]
        pace = float(np.median(np.diff(times)))
        left = max(min(pace * (last - state.generations), deadline - now), 0)
        share = max(
            state.generations / last, min((now - started) / max(deadline - started, 1e-9), 1)
        )
        progress(Progress(state.history[-1], share, left))
    return state


def _model(member: Member, state: State, nursery: Nursery, room: Room) -> Model:
    job, settings, net = nursery.job, nursery.settings, member.net
    rng = settings.generator()
    learns = settings.learns and member.windows is None
    finished = stripped(job.finish(net, rng)) if learns else net
    net = room.settled(finished, learns, rng)
    model = job.frame.model(net)
    points = {_point(other, False) for other in state.front} - {_point(member, False)}
    if net is not finished:  # it may have learned from the held-out rows, so it can only lose
        verdict = Verdict._make(map(min, member.verdict, job.judge(net)))
        member = member._replace(net=net, verdict=verdict, costs=room.costs.of(net))
    model.lineage = Lineage(
        settings.encoding,
        nursery.encoding.length(member.genome),
        job.measure,
        state.history,
        sorted([*points, _point(member, True)], key=lambda point: (point.cycles, point)),
        [] if member.windows is None else member.windows.tolist(),
    )
    return model


def _point(member: Member, chosen: bool) -> Point:
    (fitness, score, _), (flash, cycles), net = member.verdict, member.costs, member.net
    return Point(score, fitness, int(cycles), flash, net.hidden, len(net.links), chosen)
