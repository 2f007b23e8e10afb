"""The associative memories and the stochastic machines, against their textbook definitions."""

import itertools

import numpy as np
import pytest

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.errors import EvomatrixWarning
from evomatrix.model.boards import find_board
from evomatrix.network.feedback import patterns
from evomatrix.network.stochastic import joints
from evomatrix.reporting.curve import emptied
from link_support import host_board, line_to
from support import cli, cli_json, glyphs, noisy, recalled, refused, write_csv

DIGITS = list("0123456789")


def random_bits(count, units, seed=0):
    return np.random.default_rng(seed).integers(2, size=(count, units))


def memory(kind, stored, **options):
    """Taught once each with the board's rule."""
    options = {"classes": len(stored), **options}
    model = evomatrix.new(inputs=stored.shape[1], ranges=[(0, 1)], kind=kind, options=options)
    model.learn(stored, range(len(stored)))
    return model


def hebb(stored):
    spins = 2 * stored - 1
    return spins.T @ spins - len(stored) * np.eye(stored.shape[1], dtype=int)


class TestHopfield:
    def test_it_is_the_net_of_hebbs_matrix_and_its_energy_never_rises(self):
        stored, cues = random_bits(7, 43), random_bits(40, 43, seed=1)
        weights, spins = hebb(stored), 2 * cues - 1
        energies = [-np.einsum("ci,ij,cj->c", spins, weights, spins)]
        for sweeps in range(1, 8):
            for unit in range(43):
                nets = spins @ weights[unit]
                spins[:, unit] = np.where(nets == 0, spins[:, unit], np.sign(nets))
            ours = 2 * recalled(memory("hopfield", stored, sweeps=sweeps), cues) - 1
            assert np.array_equal(ours, spins)
            energies.append(-np.einsum("ci,ij,cj->c", ours, weights, ours))
        assert (np.diff(energies, axis=0) <= 0).all() and (energies[1] < energies[0]).all()

    def test_hebbs_rule_repairs_a_few_glyphs(self):
        stored = glyphs()[[0, 1, 4]]
        cues, truth = noisy(stored, 0.1)
        assert (recalled(memory("hopfield", stored), cues) == stored[truth]).all(1).mean() > 0.93

    def test_fit_finds_an_order_that_repairs_all_ten_on_an_uno(self):
        rows, names = noisy(glyphs(), 0.08, seed=1)
        with pytest.warns(EvomatrixWarning, match="too alike for Hebb's rule"):
            model = evomatrix.fit(rows, names, kind="hopfield", board="uno")
        cues, truth = noisy(glyphs(), 0.08)
        assert (recalled(model, cues) == glyphs()[truth]).all(1).mean() > 0.93
        assert (model.predict(random_bits(300, 35)).statuses == "known").mean() < 0.05

    @pytest.mark.parametrize(("load", "least", "most"), [(0.12, 0.9, 1), (0.2, 0, 0.2)])
    def test_recall_collapses_near_0_14_patterns_a_unit(self, load, least, most):
        stored = random_bits(round(load * 500), 500)
        wrong = (recalled(memory("hopfield", stored, sweeps=60), stored) != stored).mean(axis=1)
        assert least <= np.mean(wrong < 0.05) <= most

    def test_it_says_when_it_did_not_settle_and_when_it_settled_on_no_pattern(self):
        stored = random_bits(3, 64)
        cue = stored[0] ^ (np.arange(64) < 5)
        assert memory("hopfield", stored, sweeps=1).predict(cue).statuses == ["uncertain"]
        said = memory("hopfield", stored).predict([cue, 1 - cue])
        assert (said.statuses.tolist(), said.distances[0]) == (["known", "unknown"], 5)

    def test_noisy_lessons_vote_and_a_class_is_forgotten_exactly(self):
        rows, names = noisy(glyphs(), 0.05)
        model = evomatrix.new(glyphs(), DIGITS, kind="hopfield")
        model.learn(rows, names)
        assert np.array_equal(patterns(model.view)[:10] > 0, glyphs())
        for name in DIGITS[3:]:
            model.forget(name)
        alone = memory("hopfield", glyphs()[:3])
        assert np.array_equal(recalled(model, rows), recalled(alone, rows))

    @pytest.mark.parametrize(("off", "on"), [(-1, 1), (0, 255), (0.0, 0.5)])
    def test_any_two_levels_will_do(self, off, on):
        stored = glyphs()[[0, 1, 4]]
        model = evomatrix.fit(np.where(stored, on, off), kind="hopfield", options={"order": 1})
        cues, _ = noisy(stored, 0.1)
        expected = recalled(memory("hopfield", stored), cues)
        assert np.array_equal(recalled(model, np.where(cues, on, off)), expected)


class TestBam:
    def test_it_is_the_net_of_koskos_matrix(self):
        stored, cues = random_bits(5, 37), random_bits(60, 37, seed=1)
        cues[:, 21:] = 0
        spins = 2 * stored - 1
        weights, left, right = spins[:, :21].T @ spins[:, 21:], *np.hsplit(2 * cues - 1, [21])
        for _ in range(16):
            right = np.where(left @ weights == 0, right, np.sign(left @ weights))
            left = np.where(right @ weights.T == 0, left, np.sign(right @ weights.T))
        ours = recalled(memory("bam", stored, left=21), cues)
        assert np.array_equal(ours, np.hstack([left, right]) > 0)

    @pytest.mark.parametrize("blank", [slice(0, 35), slice(35, None)])
    def test_it_recalls_pairs_both_ways(self, blank):
        pairs = np.hstack([glyphs(), random_bits(10, 21)])
        model = evomatrix.fit(pairs, DIGITS, kind="bam", options={"left": 35, "order": 16})
        cues, truth = noisy(pairs, 0.04)
        cues[:, blank] = 0
        assert (recalled(model, cues) == pairs[truth]).all(1).mean() > 0.95
        assert (model.predict(cues).statuses == "known").mean() > 0.95


class TestBsb:
    def test_a_faint_noisy_vector_settles_in_the_corner_that_the_float_rule_finds(self):
        spins = 2 * random_bits(4, 48) - 1
        model = evomatrix.fit(spins * 100, kind="bsb", options={"order": 1})
        wanted = np.tile(spins, (25, 1))
        cues = np.rint(np.random.default_rng(0).normal(15 * wanted, 15))
        state = cues / 100
        for _ in range(100):
            state = np.clip(state + state @ spins.T @ spins / 48, -1, 1)
        ours = recalled(model, cues)
        assert (ours == 127 * state).all(1).mean() >= 0.97
        assert (ours == 127 * wanted).all(1).mean() >= 0.9
        assert np.array_equal(model.predict(cues * 0).statuses, ["unknown"] * 100)

    def test_it_says_when_it_did_not_settle(self):
        spins = 2 * random_bits(2, 16) - 1
        model = evomatrix.fit(spins * 100, kind="bsb", options={"order": 1, "sweeps": 2})
        assert model.predict([spins[0], spins[0] * 100]).statuses.tolist() == ["uncertain", "known"]


def machine(kind, weights, biases, **options):
    """A net of the inputs alone, with the energy -s.W.s / 2 - b.s."""
    options = {"lateral": "yes", "hold": 0, "classes": 1, **options}
    model = evomatrix.new(inputs=len(biases), ranges=[(0, 1)], kind=kind, options=options)
    whole = np.pad(np.column_stack([biases, weights]), ((1, 1), (0, 1)))
    model.view.weights[:] = whole[joints(model.view)]
    return model


def visit_rates(model, draws=20_000):
    states = recalled(model, np.zeros((draws, model.view.inputs)))
    places = 2 ** np.arange(model.view.inputs)[::-1]
    return np.bincount(states @ places, minlength=2 ** len(places)) / draws


WEIGHTS = np.array([[0, 20, -14, 5], [20, 0, 9, -22], [-14, 9, 0, 12], [5, -22, 12, 0]])
BIASES = np.array([-8, 3, -5, 10])
STATES = np.array(list(itertools.product((0, 1), repeat=4)))


class TestStochastic:
    def test_boltzmann_visits_states_by_their_energy(self):
        odds = np.exp(
            (np.einsum("si,ij,sj->s", STATES, WEIGHTS, STATES) / 2 + STATES @ BIASES) / 16
        )
        rates = visit_rates(machine("boltzmann", WEIGHTS, BIASES, heat=16, cools="no", sweeps=6))
        assert np.abs(rates - odds / odds.sum()).sum() / 2 < 0.015

    def test_cauchy_visits_states_as_its_markov_chain_does(self):
        chain = np.eye(16)
        for unit in (3, 2, 1, 0):
            on = 0.5 + np.arctan((STATES @ WEIGHTS[unit] + BIASES[unit]) / 8) / np.pi
            step, mask, states = np.zeros((16, 16)), 8 >> unit, np.arange(16)
            step[states, states | mask], step[states, states & ~mask] = on, 1 - on
            chain = chain @ step
        rates = visit_rates(machine("cauchy", WEIGHTS, BIASES, heat=8, cools="no", sweeps=12))
        assert np.abs(rates - np.linalg.matrix_power(chain, 500)[0]).sum() / 2 < 0.015

    @pytest.mark.parametrize(("kind", "heat"), [("boltzmann", 100), ("cauchy", 400)])
    def test_annealing_leaves_a_mixture_that_traps_hopfield(self, kind, heat):
        stored = random_bits(3, 40)
        mixture = (stored.sum(axis=0) > 1).astype(int)
        trapped = memory("hopfield", stored)
        assert np.array_equal(recalled(trapped, mixture)[0], mixture)
        assert trapped.predict(mixture).statuses == ["unknown"]
        weights = 2 * hebb(stored)  # the same energy, for units of 0 and 1
        same = [weights * 2, -weights.sum(axis=1)]
        assert np.array_equal(recalled(machine(kind, *same, heat=0), mixture)[0], mixture)
        ends = recalled(machine(kind, *same, heat=heat, sweeps=40), np.tile(mixture, (100, 1)))
        assert (np.abs((2 * ends - 1) @ (2 * stored.T - 1)).max(axis=1) == 40).mean() > 0.9

    def test_untaught_it_learns_the_distribution_that_it_sees(self):
        wanted = visit_rates(machine("boltzmann", WEIGHTS, BIASES, heat=16, cools="no", sweeps=6))
        model = machine("boltzmann", 0 * WEIGHTS, 0 * BIASES, heat=16, cools="no", sweeps=4)
        rates = []  # whole-number weights jitter about the answer, so take their mean
        for seen in np.random.default_rng(0).choice(STATES, (20, 5000), p=wanted):
            model.observe(seen)
            rates.append(visit_rates(model, 1000))
        assert np.abs(np.mean(rates[4:], axis=0) - wanted).sum() / 2 < 0.05
        assert np.abs(1 / 16 - wanted).sum() / 2 > 0.2

    @pytest.mark.parametrize("kind", ["boltzmann", "cauchy"])
    def test_it_learns_ten_glyphs_in_what_an_uno_saves(self, kind):
        model = evomatrix.fit(glyphs(), DIGITS, kind=kind, board="uno")
        assert find_board("uno").store.holds(model.kind, model.params)
        cues, truth = noisy(glyphs(), 0.08)
        assert (recalled(model, cues) == glyphs()[truth]).all(1).mean() > 0.9
        assert (model.predict(cues).labels == truth.astype(str)).mean() > 0.93


class TestCommands:
    def test_predict_prints_the_repaired_pattern(self, tmp_path):
        stored, model = glyphs()[[0, 1, 4]], tmp_path / "m.evm"
        cli("fit", write_csv(tmp_path / "a.csv", stored), "--kind", "hopfield", "-o", model)
        cues = write_csv(tmp_path / "b.csv", stored ^ (np.arange(35) == 7))
        for number, said in enumerate(cli_json("predict", model, cues)):
            assert list(said.values()) == [str(number + 1), "known", 1, *stored[number]]

    @pytest.mark.parametrize("kind", ["hopfield", "bam", "bsb"])
    def test_too_many_patterns_are_named_as_the_cause(self, kind, tmp_path):
        data, model = write_csv(tmp_path / "a.csv", glyphs(), DIGITS), tmp_path / "m.evm"
        cli("new", "--like", data, "--kind", kind, "-o", model)
        assert "too many or too alike" in cli("learn", model, data).stderr
        assert "too many or too alike" in cli("inspect", model).stdout
        twice = write_csv(tmp_path / "b.csv", glyphs()[[0, 1, 0]], "abc")
        said = refused("fit", twice, "--kind", kind, "-o", model)
        assert "cannot hold 1 of its 3 patterns ('c')" in said

    @pytest.mark.parametrize("kind", ["hopfield", "bam", "bsb"])
    @pytest.mark.parametrize("order", [1, 2])
    def test_what_is_called_held_is_what_is_recalled(self, kind, order):
        stored = random_bits(9 * order, 30)
        model = memory(kind, stored, order=order)
        known = model.predict(stored).statuses == "known"
        known &= ((recalled(model, stored) > 0) == stored).all(axis=1)
        lost = model.kind.lost(model.view)
        assert set(np.flatnonzero(~known)) <= set(lost)
        assert kind == "bam" or len(lost) == (~known).sum()

    def test_a_board_streams_and_shows_what_it_recalls(self):
        model, (cues, _) = (
            memory("hopfield", random_bits(3, 300)),
            noisy(random_bits(3, 300), 0.1, 6),
        )
        with host_board(model, sanitized=False) as board:
            streamed = evomatrix.stream(model, cues, port=line_to(board)).outputs
            with evomatrix.monitor(model, port=line_to(board)) as watched:
                seen = next(iter(watched))
        assert np.array_equal(np.column_stack(list(streamed.values())), recalled(model, cues))
        assert list(seen.outputs.values()) == recalled(model, seen.values)[0].tolist()

    def test_other_mistakes(self):
        with pytest.raises(EvomatrixError, match="holds at most 5 classes"):
            evomatrix.new(inputs=35, ranges=[(0, 1)], kind="hopfield").learn(glyphs(), DIGITS)
        with pytest.raises(EvomatrixError, match="other side"):
            memory("bam", glyphs(), left=35)
        with pytest.raises(EvomatrixError, match="Uno cannot save"):
            evomatrix.new(random_bits(10, 50), DIGITS, kind="boltzmann", board="uno")
        with pytest.warns(EvomatrixWarning, match="about 100 lessons"):
            evomatrix.learn(evomatrix.new(glyphs(), kind="cauchy"), glyphs()[:2], ["a", "b"])


def test_a_machines_learning_curve_starts_from_nothing():
    trained = evomatrix.fit(random_bits(3, 30), kind="boltzmann")
    assert trained.view.weights.any() and not emptied(trained).view.weights.any()


@pytest.mark.parametrize("seed", range(4))
def test_a_machine_reports_two_classes_of_one_pattern(seed):
    with pytest.warns(EvomatrixWarning, match="does not recall"):
        evomatrix.fit(random_bits(2, 12)[[0, 1, 1]], list("abc"), kind="cauchy", seed=seed)


def test_a_file_of_patterns_is_not_also_said_to_be_one_class(tmp_path):
    np.savetxt(data := tmp_path / "glyphs.csv", random_bits(3, 40), "%d", ",")
    said = cli("fit", data, "--kind", "hopfield", "-o", tmp_path / "m.evm").stderr
    assert "3 classes" in said and "file names" not in said


def test_learn_keeps_the_patterns_of_unlabelled_files_apart(tmp_path):
    bits, path = random_bits(5, 80), tmp_path / "m.evm"
    copies = bits[4] ^ (np.random.default_rng(0).random((9, 80)) < 0.08)
    cli("new", "--kind", "hopfield", "--inputs", 80, "--range", "0:1", "-o", path)
    for name, rows in {"glyphs": bits[:2], "more": bits[2:4], "ring": copies}.items():
        np.savetxt(data := tmp_path / f"{name}.csv", rows, "%d", ",")
        cli("learn", path, data)
    said = evomatrix.load(path).predict(bits)
    assert list(said.labels) == ["glyphs-1", "glyphs-2", "more-1", "more-2", "ring"]
    assert set(said.statuses) == {"known"}
