"""How much of an exported poison `arena fit` ranks first. Give the folder of the UCI tables."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_table

import arena

LABELS = {"spambase.data": "spam_nonspam", "banknotes.txt": "Class", "rice.arff": "Class"}
ATTACKS = "mean-pull", "far-outliers", "random-flips", "gradient", "twin"
SEEDS = range(5)


def outcome(scenario, label, attack, seed):
    """The share of the poison among the first tenth, and the test errors of both models."""
    game = arena.play(attack, "logistic", scenario, seed)
    with tempfile.TemporaryDirectory() as folder:
        training, test = Path(folder, "training.csv"), Path(folder, "test.csv")
        game.export(training)
        game.export_test(test)
        arena.fit(training, label).save(folder)
        lines = pd.read_csv(Path(folder, "suspects.csv")).line
        wrong = arena.Model.load(folder).predict(test) != pd.read_csv(test)[label]
    # The export's first row is on line 2.
    found = game.corrupted[lines[: len(lines) // 10] - 2].sum() / game.corrupted.sum()
    return found, wrong.mean(), game.error


def row(path, label, attack):
    scenario = arena.Scenario.from_file(path, label, eta=0.05)
    shares = 100 * np.array([outcome(scenario, label, attack, seed) for seed in SEEDS])
    found, ours, theirs = shares.mean(axis=0)
    least = shares[:, 0].min()
    return f"`{path.name}`", f"`{attack}`", *(f"{x:.1f}" for x in (found, least, ours, theirs))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    head = "Table", "Attack", "Found, %", "Least, %", "Model's error, %", "`logistic`'s error, %"
    cases = [(folder / name, label, a) for name, label in LABELS.items() for a in ATTACKS]
    print_table(head, (row(*case) for case in cases))
