"""neat-python, with the settings of its own XOR example."""

import configparser
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import neat
import numpy as np

from evomatrix.arithmetic.twin import Array

POPULATION = 150
MAX_GENERATIONS = 300
JUDGED_ROWS = 1000


def _gene(name: str, spread: float, power: float, rate: float, anew: float) -> dict[str, object]:
    settings = {"init_mean": 0.0 if spread else 1.0, "init_stdev": spread, "init_type": "gaussian"}
    settings |= {"min_value": -30, "max_value": 30, "mutate_power": power, "mutate_rate": rate}
    return {f"{name}_{key}": value for key, value in (settings | {"replace_rate": anew}).items()}


def _config(inputs: int, outputs: int) -> Any:
    genome: dict[str, object] = {"num_inputs": inputs, "num_outputs": outputs, "num_hidden": 0}
    genome |= {"feed_forward": True, "initial_connection": "full_direct"}
    genome |= {"single_structural_mutation": False, "structural_mutation_surer": "default"}
    genome |= {"compatibility_disjoint_coefficient": 1, "compatibility_weight_coefficient": 0.5}
    genome |= {"enabled_default": True, "enabled_mutate_rate": 0.01}
    genome |= {"enabled_rate_to_true_add": 0, "enabled_rate_to_false_add": 0}
    for part, chance in (("conn", 0.5), ("node", 0.2)):
        genome |= {f"{part}_add_prob": chance, f"{part}_delete_prob": chance}
    for part, only in (("activation", "sigmoid"), ("aggregation", "sum")):
        genome |= {f"{part}_default": only, f"{part}_options": only, f"{part}_mutate_rate": 0}
    genome |= _gene("bias", 1, 0.5, 0.7, 0.1) | _gene("weight", 1, 0.5, 0.8, 0.1)
    genome |= _gene("response", 0, 0, 0, 0) | _gene("time_constant", 0, 0, 0, 0)
    whole = {"fitness_criterion": "max", "fitness_threshold": 0, "no_fitness_termination": True}
    stagnation = {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2}
    sections: dict[str, dict[str, Any]] = {
        "NEAT": whole | {"pop_size": POPULATION, "reset_on_extinction": False},
        "DefaultGenome": genome,
        "DefaultSpeciesSet": {"compatibility_threshold": 3},
        "DefaultStagnation": stagnation,
        "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 1},
    }
    parser = configparser.ConfigParser()
    parser.read_dict(sections)
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "config")).open("w") as stream:
            parser.write(stream)
        parts = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Config(neat.DefaultGenome, *parts, str(path))


def _search(
    config: Any, seed: int, fitness: Callable[[Any], float], over: Callable[[], bool]
) -> Any:
    """The best net, once a generation ends with `over`."""

    def judge(genomes: list[tuple[int, Any]], _: Any) -> None:
        for _, genome in genomes:
            genome.fitness = fitness(neat.nn.FeedForwardNetwork.create(genome, config))

    population = neat.Population(config, seed=seed)
    while not over():
        population.run(judge, 1)
    return neat.nn.FeedForwardNetwork.create(population.best_genome, config)


def xor(seed: int) -> tuple[float, float]:
    """The evaluations and seconds until a net has all four rows right; infinite if none does."""
    config, rows = _config(2, 1), [((0, 0), 0), ((0, 1), 1), ((1, 0), 1), ((1, 1), 0)]
    evaluations, solved, start = 0, False, time.process_time()

    def fitness(net: Any) -> float:
        nonlocal evaluations, solved
        errors = [abs(net.activate(x)[0] - y) for x, y in rows]
        evaluations, solved = evaluations + 1, solved or max(errors) < 0.5
        return float(4 - sum(error**2 for error in errors))

    _search(config, seed, fitness, lambda: solved or evaluations > POPULATION * MAX_GENERATIONS)
    return (evaluations, time.process_time() - start) if solved else (np.inf, np.inf)


def classify(x: Array, labels: Array, questions: Array, seconds: float, seed: int) -> Array:
    """Its answers after so long. Its nets are run by NumPy, far faster than by its own code."""
    centre, spread = x.mean(axis=0), 2 * x.std(axis=0) + 1e-9
    some = np.random.default_rng(seed).permutation(len(x))[:JUDGED_ROWS]
    inputs, wanted = ((x[some] - centre) / spread).T.copy(), labels[some]
    end = time.process_time() + seconds

    def fitness(net: Any) -> float:
        sums = _sums(net, inputs)
        chances = np.exp(sums - sums.max(axis=0))
        return float((chances[wanted, np.arange(len(some))] / chances.sum(axis=0)).mean())

    config = _config(x.shape[1], labels.max() + 1)
    best = _search(config, seed, fitness, lambda: time.process_time() > end)
    answers: Array = _sums(best, ((questions - centre) / spread).T).argmax(axis=0)
    return answers


def _sums(net: Any, inputs: Array) -> Array:
    """Each output's sum, for all vectors at once."""
    signals, sums = dict(zip(net.input_nodes, inputs, strict=True)), {}
    nothing = np.zeros(inputs.shape[1])
    for node, _, _, bias, _, links in net.node_evals:
        sums[node] = sum((weight * signals.get(i, nothing) for i, weight in links), nothing + bias)
        signals[node] = 0.5 + 0.5 * np.tanh(2.5 * sums[node])
    return np.array([sums.get(node, nothing) for node in net.output_nodes])
