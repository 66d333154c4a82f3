"""kls-uniform and averaging on the sphere, under the worst of a grid of mean-pull's parameters."""

import math
from itertools import product

from timing import print_table

import arena
from adversaries import MeanPull

ETA = 0.05
SEEDS = range(100, 103)
GRID = product([0, 0.3, 0.8, 1.5, 3], [0.5, 1, 1.5, 1.9, 2.3, 2.8, 4, 8], [0, 1])
ATTACKS = [MeanPull(), MeanPull(positive=1), *(MeanPull(*parameters) for parameters in GRID)]


def row(n):
    scenario = arena.Scenario("sphere", n, 100 * n, ETA, radius=1)
    results = arena.tournament(ATTACKS, ["kls-uniform", "averaging"], scenario, SEEDS, jobs=2)
    [summary] = results.summaries()
    filtered, plain = summary["kls-uniform"], summary["averaging"]
    mu = math.exp(math.lgamma(n / 2) - math.lgamma((n + 1) / 2)) / math.sqrt(math.pi)
    sine = ETA / ((1 - ETA) * mu)
    closed_form = math.asin(sine) / math.pi if sine < 1 else 1
    errors = filtered.clean.mean, filtered.worst.mean, plain.worst.mean, closed_form
    return n, *(f"{error:.3f}" for error in errors), f"`{filtered.worst_attack}`"


if __name__ == "__main__":
    head = "n", "clean", "kls-uniform", "averaging", "its closed form", "worst on kls-uniform"
    print_table(head, map(row, [50, 200, 400]))
