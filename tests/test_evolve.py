"""The search loop, its options, its budgets and its command."""

import math
import re
import shutil

import numpy as np
import pytest

import evomatrix
from evolution_support import accuracy, evolve, noisy, parity, wine
from evomatrix import EvomatrixError, files
from evomatrix.evolution import run
from evomatrix.evolution.checkpoint import Checkpoint
from evomatrix.evolution.recorded import Vectors
from evomatrix.evolution.search import State
from evomatrix.evolution.tribes import Tribe
from evomatrix.fitting.budget import Costs
from evomatrix.model.file import encode
from kept_formats import FOLDER
from signal_support import recordings
from support import blobs, cli, cli_json, refused, target, write_csv


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "train.csv", *noisy())


def small(table, *more):
    return "evolve", table, "-o", table.parent / "m.evm", "--population", 8, "--jobs", 1, *more


@pytest.mark.parametrize(
    "option",
    [
        {"weights": "trained"},
        {"variation": "macromutation"},
        {"variation": "mutation"},
        {"local_search": "baldwin"},
        {"local_search": "off", "population": 24, "generations": 40},
        {"transfer": "sigmoid"},
    ],
    ids=str,
)
def test_each_option_takes_its_own_way_to_a_good_net(option):
    values, labels, *test = wine()
    assert accuracy(evolve(values, labels, **option), *test) > 0.75
    briefly = {**option, "population": 8, "generations": 4}
    assert encode(evolve(*noisy(), **briefly)) != encode(evolve(*noisy()))


def test_only_lamarck_passes_on_what_is_learned():
    def first_tries(local_search):
        """The fitness of each net of the last generation, before it learns."""
        tries = []

        def fitness(net):
            tries.append(-abs(int(net([5])[0]) - 2000))
            return tries[-1]

        evolve(fitness=fitness, ranges=[(0, 9)], local_search=local_search, generations=6)
        return np.median(tries[-80::10])

    assert first_tries("lamarck") > first_tries("baldwin") + 100


def test_transfer_functions_are_evolved_or_fixed():
    assert len({*evolve(*noisy(), transfer="tent").view.firing}) == 1
    seen = set()
    evolve(fitness=lambda net: seen.add(len({*net.model.view.firing})) or 0, ranges=[(0, 9)] * 4)
    assert max(seen) > 1


def test_the_outer_level_drops_inputs_that_say_nothing():
    values = np.random.default_rng(0).integers(200, size=(600, 10))
    labels = (values[:, 2] > values[:, 7]).astype(str)
    model = evolve(values, labels, select="inputs", population=16, generations=20, goal=0.97)
    read = {*model.view.source[model.view.source < 10].tolist()}
    assert {2, 7} <= read and len(read) <= 3
    values[:, min({*range(10)} - read)] = 30000  # a sensor that was left off the board
    assert accuracy(model, values, labels) > 0.95
    assert "unknown" not in model.predict(values).statuses


def test_the_outer_level_drops_a_stretch_of_wrong_labels(monkeypatch):
    """Only the wrong rows that are learned from can be dropped, so none of them is judged."""
    values, labels = blobs(rows=640, inputs=12, noise=300)
    labels[:80] = np.where(labels[:80] == "c0", "c1", "c0")
    held = (np.arange(640) % 3 == 0) & (np.arange(640) >= 80)
    monkeypatch.setattr(run, "vectors_of", lambda data, *_: Vectors(data, held=held))
    model = evolve(values, labels, select="windows", population=16, generations=20)
    assert not model.lineage.windows[0] and sum(model.lineage.windows) > 1


def test_a_goal_buys_a_cheaper_net():
    values, labels, *test = wine()
    best, cheap = (evolve(values, labels, generations=25, goal=goal) for goal in (None, 0.7))
    assert cheap.params["links"] < best.params["links"]
    assert accuracy(cheap, *test) > 0.6


def test_no_net_on_the_front_is_beaten_by_another():
    front = evolve(*noisy(), generations=8).lineage.front
    assert len(front) > 3
    for a in front:
        for b in (b for b in front if b is not a):
            assert b.fitness < a.fitness or b.cycles > a.cycles or b.flash > a.flash


def balanced(net):
    """Steps for which a pole stays up on a cart, by Barto, Sutton and Anderson's equations."""
    steps = 0
    for angle in (-0.15, 0.1):
        place = speed = turn = 0.0
        for _ in range(200):
            push = 10 if net([place, speed, angle, turn])[0] > 0 else -10
            common = (push + 0.05 * turn**2 * math.sin(angle)) / 1.1
            lever = 0.5 * (4 / 3 - 0.1 * math.cos(angle) ** 2 / 1.1)
            spin = (9.8 * math.sin(angle) - math.cos(angle) * common) / lever
            place, speed = (
                place + 0.02 * speed,
                speed + 0.02 * (common - spin * math.cos(angle) / 22),
            )
            angle, turn = angle + 0.02 * turn, turn + 0.02 * spin
            if abs(place) > 2.4 or abs(angle) > 0.21:
                break
            steps += 1
    return steps


def test_a_users_fitness_balances_a_pole(tmp_path):
    ranges = [(-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-3.0, 3.0)]
    job = {"fitness": balanced, "ranges": ranges, "outputs": ["push"], "goal": 400, "patience": 0}
    evomatrix.save(evolve(generations=40, **job), tmp_path / "m.evm")
    model = evomatrix.load(tmp_path / "m.evm")
    assert balanced(evomatrix.Controller(model)) == 400
    assert list(model.predict([0, 0, 0.1, 0]).outputs) == ["push"]


def test_feedback_remembers_the_last_input():
    bits = np.random.default_rng(0).integers(2, size=(60, 1))

    def recalled(net):
        return np.mean((net(bits)[1:] > 0) == bits[:-1])

    job = {"fitness": recalled, "ranges": [(0, 1)], "goal": 1, "patience": 0, "population": 30}
    model = evolve(feedback=True, generations=60, **job)
    net = evomatrix.Controller(model)
    assert recalled(net) == 1
    net.reset()
    assert not any(model.state)
    assert recalled(evomatrix.Controller(evolve(**job))) < 0.75


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"fitness": lambda net: None, "ranges": [(0, 1)]}, "gave None"),
        ({"fitness": lambda net: math.nan, "ranges": [(0, 1)]}, "finite"),
        ({"fitness": lambda net: -1e308, "ranges": [(0, 1)]}, "from -1e"),
        ({"fitness": len}, "ranges"),
        ({"fitness": len, "ranges": (0, 1)}, "a list in which each"),
        ({"fitness": len, "ranges": [(0, 1)], "window": 8}, "Give data"),
        ({"fitness": len, "ranges": [(1, 0)]}, "not a range"),
        ({"fitness": len, "ranges": [(0, 1)], "outputs": ["a", "a"]}, "same name"),
        ({"fitness": len, "ranges": [(0, 1)], "outputs": 9, "ram": 8}, "bytes of RAM"),
        ({}, "Give data"),
        ({"encoding": "neat"}, "use one of direct"),
    ],
)
def test_a_bad_job_is_refused(keywords, cause):
    with pytest.raises(EvomatrixError, match=cause):
        evolve(**keywords)


@pytest.mark.parametrize(
    "settings",
    [
        {"select": "both"},
        {"encoding": "cellular"},
        {"encoding": "layerwise", "local_search": "off"},
    ],
    ids=str,
)
def test_a_resumed_search_equals_an_unbroken_one(tmp_path, settings):
    seen = []

    def crash(progress):
        seen.append(progress.latest.number)
        if len(seen) == 3:
            raise KeyboardInterrupt

    search = {"generations": 5, "checkpoint": tmp_path / "c", "progress": crash, **settings}
    with pytest.raises(KeyboardInterrupt):
        evolve(*noisy(), **search)
    resumed = evolve(*noisy(), **search)
    assert seen == [1, 2, 3, 4, 5]
    assert encode(resumed) == encode(evolve(*noisy(), generations=5, **settings))


def test_a_checkpoint_of_the_first_release_goes_on(tmp_path):
    path, reports = shutil.copy(FOLDER / "search.checkpoint", tmp_path), []
    evolve(*parity(5), checkpoint=path, generations=3, progress=reports.append)
    assert [report.latest.number for report in reports] == [3]


def test_a_checkpoint_is_never_mistaken(tmp_path):
    path = tmp_path / "c"
    evolve(*noisy(), checkpoint=path, generations=1)
    kept = path.read_bytes()
    for data, other in (
        (noisy(), {"seed": 1}),
        (noisy(), {"board": "uno", "ram": 9}),
        (parity(3), {}),
    ):
        with pytest.raises(EvomatrixError, match="other data, settings or budgets"):
            evolve(*data, checkpoint=path, **other)
    assert path.read_bytes() == kept
    for content, cause in (
        (kept[:-9], "damaged"),
        (kept[:3], "damaged"),
        (b"a,b\n", "not a checkpoint"),
    ):
        path.write_bytes(content)
        with pytest.raises(EvomatrixError, match=cause):
            evolve(*noisy(), checkpoint=path)


def test_a_checkpoint_knows_a_changed_fitness_function(tmp_path):
    sign, luck = [1], np.random.default_rng(0)
    job = {"fitness": lambda net: sign[0] * net([9])[0], "ranges": [(0, 9)]}
    evolve(checkpoint=tmp_path / "c", generations=2, **job)
    assert encode(evolve(checkpoint=tmp_path / "c", **job)) == encode(evolve(**job))
    sign[0] = -1
    with pytest.raises(EvomatrixError, match="function has changed"):
        evolve(checkpoint=tmp_path / "c", generations=5, **job)
    job["fitness"] = lambda net: luck.random()
    first, second = (evolve(checkpoint=tmp_path / "d", generations=n, **job) for n in (2, 3))
    assert second.lineage.history[:-1] == first.lineage.history


def test_a_large_population_can_be_resumed(tmp_path):
    checkpoint = Checkpoint(tmp_path / "c", "any")
    checkpoint.save(State([Tribe([], np.ones(files.MAX_BYTES, bool))], [], []))
    assert checkpoint.load().tribes[0].inputs.sum() == files.MAX_BYTES


def test_without_a_simulator_a_budget_allows_for_the_cost_models_error(monkeypatch):
    monkeypatch.setattr("evomatrix.targets.gauge.gauge_for", lambda board: None)
    model = evolve(fitness=lambda net: net.model.params["links"], ranges=[(0, 9)] * 9, cycles=600)
    assert 500 < model.lineage.winner.cycles <= 600 * 0.94


def test_a_winner_that_is_cut_to_fit_is_judged_again(monkeypatch):
    def gauge(model, values):
        return Costs(100, 40 * model.params["links"])

    monkeypatch.setattr("evomatrix.targets.gauge.gauge_for", lambda board: gauge)
    model = evolve(fitness=lambda net: net.model.params["links"], ranges=[(0, 9)] * 9, cycles=600)
    winner = model.lineage.winner
    assert winner.score == winner.links == model.params["links"] <= 15
    assert model.lineage.history[-1].best > 15


def test_the_time_limit_and_the_time_left(monkeypatch):
    clock, heard = [0.0], []
    monkeypatch.setattr(
        "evomatrix.evolution.run.time", type("Time", (), {"monotonic": lambda: clock[0]})
    )

    def a_second_each(net):
        clock[0] += 1
        return 0

    job = {"fitness": a_second_each, "ranges": [(0, 1)], "progress": heard.append}
    evolve(generations=4, **job)
    assert [(p.share, p.seconds_left) for p in heard] == [(0.25, 24), (0.5, 16), (0.75, 8), (1, 0)]
    assert evolve(generations=None, time_limit=60, **job).lineage.history[-1].number == 7


def test_the_command_makes_an_ordinary_model_within_its_budget(table, tmp_path):
    target("atmega328p")
    budget = "--board", "uno", "--cycles", 420, "--flash", 1000, "--generations", 4
    found, model = cli_json(*small(table, *budget)), tmp_path / "m.evm"
    (report,) = evomatrix.verify(evomatrix.load(model), table, board="uno")
    assert report.exact and report.flash <= 1000
    assert 300 < report.timings["predict"].mean <= 420
    assert found["accuracy"] > 0.6 < cli_json("eval", model, table)["accuracy"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.evm", "train.csv"]


def test_the_front_is_written_and_reported(table, tmp_path):
    result = cli(*small(table, "--generations", 3, "--front", tmp_path / "front", "--goal", 1))
    assert "chosen" in result.stdout and "No net reached 100.0%" in result.stderr
    models = [evomatrix.load(path) for path in (tmp_path / "front").iterdir()]
    assert len({model.params["links"] for model in models}) > 1
    assert "holds a front already" in refused(*small(table, "--front", tmp_path / "front"))
    assert "same class" not in result.stderr
    assert "evolve it again" in refused("learn", tmp_path / "m.evm", table)
    cli("report", tmp_path / "m.evm")
    titles = re.findall("<h2>(.*)</h2>", (tmp_path / "m.html").read_text("utf-8"))
    assert {"Evolution", "The net"} <= set(titles)


def test_a_net_that_learned_nothing_is_pointed_out(tmp_path):
    table = write_csv(tmp_path / "t.csv", np.full((20, 2), 7), np.array(["a", "b"] * 10))
    assert "every row the same class" in cli(*small(table, "--generations", 1)).stderr


def test_recordings_get_a_window():
    model = evolve(recordings(), window=32, generations=2)
    assert model.front.window.length == 32
    assert evomatrix.evaluate(model, recordings()).accuracy > 0.9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--cycles", 50), r"needs at least \d+ cycles and the budget is 50; .* classes.$"),
        (("--flash", 100), "raise --flash"),
        (("--board", "uno", "--flash", 99999), "has only"),
        (("--goal", 95), "such as 0.95"),
        (("--time-limit", "soon"), "not a time"),
        (("--generations", 0), "above 0"),
        (("--population", 1), "from 8"),
        (("--weights", "trained", "--local-search", "off"), "leave out --local-search"),
        (("--starts", 5), "for --weights trained"),
        (("--select", "windows", "--local-search", "off"), "no windows"),
        (("-o", "."), "is a directory"),
        (("--front", __file__), "name a folder"),
        (("--as", "all"), "one class"),
        (("--scheduler", "here"), "not both"),
    ],
)
def test_mistakes_get_one_sentence(table, arguments, cause):
    assert re.search(cause, refused(*small(table, *arguments)))
    assert [path.name for path in table.parent.iterdir()] == ["train.csv"]


def test_the_data_is_never_overwritten(table):
    before = table.read_bytes()
    assert "not a model file" in refused("evolve", table, "-o", table)
    assert "not a checkpoint" in refused(*small(table, "--checkpoint", table))
    assert table.read_bytes() == before
