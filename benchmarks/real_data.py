"""`auto` and `gradient` on real data.

Give it the folder of the data, and then any of: boosting, victims, fixed, mnist, cost, run.
"""

import os
import statistics
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import psutil
from search import TABLES
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from timing import print_table

import arena
from arena.records.summary import Estimate
from arena.tournaments.suites import members
from learners import SVM, Logistic

SEEDS = range(700, 710)
SEARCHES = ["auto(fits=50)", "auto"]
FIXED = [attack for attack in members("standard") if attack != "auto"]
# Points of error added to the SVM and to logistic regression: Suya, Zhang, Tian and Evans (2023).
PUBLISHED = {(6, 9): (2.7, 2.3), (1, 7): (2.4, 1.8), (4, 9): (6.6, 5.8)}


def tables(folder):
    """The arguments of `Scenario.from_file` for each table of two classes."""
    files = {path: {"label": "class"} for path in sorted(folder.glob("tables/two/*.csv"))}
    files |= {folder / name: how for name, how in TABLES.items()}
    files[folder / "telco.csv"] = {"label": "Churn"}
    return {path.stem: {"data": path, **how} for path, how in files.items()}


def table(folder, name):
    return arena.Scenario.from_file(**tables(folder)[name])


def errors(attacks, learner, scenario, seeds=SEEDS):
    """The clean errors, and each attack's that has a move, in percent and by seed."""
    games = arena.tournament(attacks, learner, scenario, seeds, jobs=os.cpu_count())
    assert not games.failures, games.table()
    frame = games.to_frame().dropna(subset="error")
    by_attack = frame.pivot(index="seed", columns="adversary", values="error")
    return 100 * frame.groupby("seed").clean_error.first(), 100 * by_attack


def interval(values):
    estimate = Estimate.of(list(values))
    return f"{estimate.mean:.1f} ± {estimate.margin:.1f}"


def boosting(folder):
    def row(name):
        learner = HistGradientBoostingClassifier(max_iter=50)
        clean, found = errors("auto(fits=60)", learner, table(folder, name))
        added = found["auto(fits=60)"] - clean
        return name, f"{clean.mean():.1f}", interval(added), f"{added.min():.1f}"

    head = "Against gradient boosting", "Clean", "Points added", "Lowest seed"
    print_table(head, map(row, ["phoneme", "kr-vs-kp", "adult"]))


def victims(folder):
    """For each kind of attack, a learner that it suits."""
    cases = [
        ("scale-implosion(decades=10)", "spambase", RobustScaler(), LogisticRegression()),
        ("scale-explosion", "pageblocks", GaussianNB()),
        ("hubs", "satellite", StandardScaler(), KNeighborsClassifier()),
        ("neighbourhood-flips", "rice", StandardScaler(), KNeighborsClassifier()),
        ("box-flips", "kr-vs-kp", DecisionTreeClassifier(max_depth=6)),
        ("false-cluster", "pageblocks", "sever"),
    ]

    def row(attack, name, *steps):
        learner = make_pipeline(*steps) if len(steps) > 1 else steps[0]
        clean, found = errors([attack, "random-flips"], learner, table(folder, name))
        victim = " + ".join(f"`{step}`" for step in steps)
        figures = f"{clean.mean():.1f}", f"{found['random-flips'].mean():.1f}"
        return f"`{attack}`", name, victim, *figures, interval(found[attack])

    head = "Attack", "Table", "Learner", "Clean", "`random-flips`", "The attack"
    print_table(head, (row(*case) for case in cases))


def fixed(folder):
    """Each search's lead over the best fixed attack, on the same seeds."""

    def row(name):
        _, found = errors([*SEARCHES, *FIXED], "logistic", table(folder, name), SEEDS[:6])
        best = found.drop(columns=SEARCHES).mean().idxmax()
        leads = (interval(found[search] - found[best]) for search in SEARCHES)
        return name, f"{found[best].mean():.1f} `{best}`", *leads

    head = "Table", "`logistic`: best fixed", "50 fits", "300 fits"
    print_table(head, map(row, tables(folder)))


def mnist(folder):
    def pair(digits, part):
        data = np.load(folder / f"mnist-{part}.npz")
        rows = np.isin(data["y"], digits)
        return data["X"][rows].reshape(rows.sum(), -1) / 255, data["y"][rows]

    def rows():
        for digits, figures in PUBLISHED.items():
            test, pixels = pair(digits, "test"), arena.Domain(low=0, high=1)
            scenario = arena.Scenario.from_data(
                *pair(digits, "train"), 0.03, test, pixels, noise="append", exact=True
            )
            C = 1 / (0.09 * 1.03 * scenario.samples)
            svm = SVM(C, "hinge", standardise=False, free_bias=True)
            learners = {"SVM": svm, "Logistic": LogisticRegression(C=C, max_iter=1000)}
            for (name, learner), published in zip(learners.items(), figures, strict=True):
                games = [timed(arena.play, "gradient", learner, scenario, s) for s in SEEDS[:5]]
                added = [100 * game.degradation for game, _ in games]
                summary = (f"{x:.2f}" for x in (statistics.fmean(added), min(added), max(added)))
                yield digits, name, published, *summary, f"{max(t for _, t in games):.1f} s"

    head = "Digits", "Learner", "Published", "`gradient`", "Lowest", "Highest", "Slowest game"
    print_table(head, rows())


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def cost(folder):
    """A whole game of `auto` against `logistic`, and the part of it that is the learner's fits."""
    fits = []

    @attrs.frozen
    class Timed(Logistic):
        def fit(self, sample, rng):
            hypothesis, seconds = timed(super().fit, sample, rng)
            fits.append(seconds)
            return hypothesis

    scenarios = {name: arena.Scenario.from_file(**how) for name, how in tables(folder).items()}
    scenarios["mushrooms, sparse"] = arena.Scenario.from_file(
        folder / "mushrooms.train", test_data=folder / "mushrooms.test"
    )
    messages = pd.read_csv(folder / "sms.csv")
    labels = messages.pop("label")
    words = TfidfVectorizer().fit_transform(messages.iloc[:, 0])
    scenarios["sms, TF-IDF"] = arena.Scenario.from_data(words, labels)
    arena.play("auto(fits=50)", "logistic", scenarios["sick"])

    def row(name, scenario):
        fits.clear()
        game = statistics.fmean(
            timed(arena.play, "auto", Timed(), scenario, s)[1] for s in SEEDS[:3]
        )
        shape, own = f"{scenario.samples:,} × {scenario.dim:,}", sum(fits) / 3
        return name, shape, f"{game:.2f}", f"{own:.2f}", f"{game / own:.2f}"

    wide = (item for item in scenarios.items() if item[1].dim >= 50)
    print_table(["Table", "Encoded", "A game, s", "Its fits, s", "Ratio"], (row(*w) for w in wide))


def run(folder):
    """The processor time of the default `arena run`, with that of its workers."""
    options = ["--data", folder / "tables/two/adult.csv", "--label", "class"]
    command, spent = (
        psutil.Popen([sys.executable, "-m", "arena", "run", *options], stderr=subprocess.DEVNULL),
        {},
    )
    while command.poll() is None:
        with suppress(psutil.Error):
            for process in [command, *command.children(recursive=True)]:
                spent[process.pid] = sum(process.cpu_times()[:2])
        time.sleep(0.5)
    assert command.returncode == 0
    print(f"\n{sum(spent.values()):.0f} s of processor time.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {f.__name__: f for f in (boosting, victims, fixed, mnist, cost, run)}
    if len(sys.argv) < 2 or not parts.keys() >= set(sys.argv[2:]):
        sys.exit(__doc__)
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
