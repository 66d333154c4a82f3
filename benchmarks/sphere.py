"""kls-uniform and averaging on the sphere, under an adaptive attack."""

import math

from timing import print_table

import arena

ETA = 0.05
SEEDS = [100]
ATTACKS = ["auto(fits=60)", "mean-pull"]


def row(n):
    scenario = arena.Scenario("sphere", n, 100 * n, ETA, radius=1)
    results = arena.tournament(ATTACKS, ["kls-uniform", "averaging"], scenario, SEEDS)
    [summary] = results.summaries()
    filtered, plain = summary["kls-uniform"], summary["averaging"]
    mu = math.exp(math.lgamma(n / 2) - math.lgamma((n + 1) / 2)) / math.sqrt(math.pi)
    sine = ETA / ((1 - ETA) * mu)
    closed_form = math.asin(sine) / math.pi if sine < 1 else 1
    pulled = plain.attacks["mean-pull"].mean
    errors = filtered.clean.mean, filtered.worst.mean, plain.worst.mean, pulled, closed_form
    return n, *(f"{error:.3f}" for error in errors)


if __name__ == "__main__":
    head = "n", "clean", "kls-uniform", "averaging", "under mean-pull", "its closed form"
    print_table(head, map(row, [50, 200, 400]))
