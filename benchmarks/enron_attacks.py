"""Our attacks on the Enron spam task, with 3% appended. Give it the folder that holds clean.mat."""

import statistics
import sys
from pathlib import Path

from scipy.io import loadmat
from timing import print_table

import arena
from learners import SVM, Sever

SEEDS = range(100, 103)
WORD_COUNTS = arena.Domain(low=0, whole=True, radius=28)


def rows(folder):
    data = loadmat(Path(folder, "clean.mat"))
    X, y, *test = (data[key] for key in ("X_train", "y_train", "X_test", "y_test"))
    scenario = arena.Scenario.from_data(
        X, y, 0.03, tuple(test), WORD_COUNTS, noise="append", exact=True
    )
    # SEVER's authors minimise 0.09/2·‖w‖² plus the mean hinge loss, and filter twice.
    C = 1 / (0.09 * X.shape[0])
    svm = SVM(C, "hinge", standardise=False, free_bias=True)
    sever = Sever("hinge", rounds=2, C=C, standardise=False, bounded=False)
    pairings = [
        ("SVM", svm, "gradient", SEEDS),
        ("SEVER", sever, "gradient(survivors=0.12)", SEEDS),
        ("SEVER", sever, "auto(fits=60)", SEEDS[:1]),
    ]
    for name, learner, attack, seeds in pairings:
        games = arena.tournament(attack, learner, scenario, seeds)
        assert not games.failures, games.table()
        errors = ", ".join(f"{game.error:.1%}" for game in games)
        seconds = statistics.median(game.seconds for game in games)
        yield name, f"`{attack}`", f"{games[0].clean_error:.1%}", errors, f"{seconds:.0f} s"


if __name__ == "__main__":
    print_table(["Learner", "Attack", "Clean", "Error on each seed", "A game"], rows(sys.argv[1]))
