"""`auto` against a dense grid of fixed attacks, and against SEVER.

Name some of sever, built-in, unseen and noise to run only those. Name a folder that holds the UCI
tables to run on them.
"""

import statistics
import sys
from pathlib import Path

import attrs
from grid import worst_fixed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB
from timing import print_table

import arena
from arena.players.registry import installed
from learners import Filtered
from learners.filters import NormFilter, SpectralFilter

SEEDS = range(100, 102)
SMALL = arena.Scenario(dim=10, samples=2000, eta=0.05)
# A grid takes ten minutes on the first, and the second has a benchmark of its own.
SLOW = {"kearns-li", "robust"}
UNSEEN = {
    "`LinearDiscriminantAnalysis()`": LinearDiscriminantAnalysis(),
    "`GaussianNB()`": GaussianNB(),
    "`SGDClassifier()`": SGDClassifier(),
    "`svm` behind two filters": Filtered([NormFilter(), SpectralFilter()], "svm"),
}
TABLES = {
    "spambase.data": {"label": "spam_nonspam"},
    "banknotes.txt": {},
    "rice.arff": {},
    "mushrooms.data": {"label": 0},
    "optdigits.tra": {"label": -1, "classes": ["1", "7"]},
}
NARROW = {"banknotes.txt", "rice.arff"}


def under_auto(learner, scenario):
    games = arena.tournament("auto", learner, scenario, SEEDS)
    assert not games.failures, games.table()
    return [game.error for game in games]


def compare(cases):
    def row(label, learner, scenario):
        fixed, attack = worst_fixed(learner, scenario, SEEDS)
        found = statistics.fmean(under_auto(learner, scenario))
        return (
            label,
            f"{fixed:.3f}",
            f"`{attack.partition('(')[0]}`",
            f"{found:.3f}",
            f"{found / fixed:.2f}",
        )

    print_table(["", "Grid", "Its family", "`auto`", "Ratio"], (row(*case) for case in cases))


def sever():
    def row(eta):
        scenario = arena.Scenario(dim=50, samples=20_000, eta=eta, exact=True)
        game = arena.play("auto", "sever", scenario, SEEDS[0])
        return eta, f"{game.error:.3f}", f"`{game.search.chosen.partition('(')[0]}`"

    print_table(["η", "Error", "It chose"], map(row, [0.05, 0.1, 0.2]))


def built_in():
    compare((f"`{name}`", name, SMALL) for name in installed("learner") if name not in SLOW)


def unseen():
    compare((label, learner, SMALL) for label, learner in UNSEEN.items())


def noise():
    changes = [{"noise": "nasty"}, {"noise": "label"}, {"noise": "append"}, {"rounds": 5}]
    compare(
        (f"`kls-uniform`, `{key}={value!r}`", "kls-uniform", attrs.evolve(SMALL, **change))
        for change in changes
        for key, value in change.items()
    )


def tables(folder):
    compare(
        (
            f"{Path(file).stem}, `{name}`",
            name,
            arena.Scenario.from_file(Path(folder, file), **hints),
        )
        for file, hints in TABLES.items()
        for name in (["logistic", "sever"] if file in NARROW else ["logistic"])
    )


if __name__ == "__main__":
    parts = {"sever": sever, "built-in": built_in, "unseen": unseen, "noise": noise}
    for word in sys.argv[1:] or parts:
        parts[word]() if word in parts else tables(word)
