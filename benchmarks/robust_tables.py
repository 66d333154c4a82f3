"""`robust` and its rivals on real tables.

Give it the folder of the data, and then any of: clean, fixed, search, flips, bound.
It needs `pip install cleanlab`.
"""

import sys
import warnings
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from real_data import FIXED, errors, table, tables
from rivals import Cleanlab, suspicion
from scipy import sparse
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import print_table

import arena
from learners import RobustLinearClassifier

SEEDS = range(800, 810)
RATES = 0.05, 0.1
LEARNERS = {"`robust`": "robust", "Logistic": "logistic", "SEVER": "sever", "cleanlab": Cleanlab()}
# The tables that played no part in the design.
KEPT_BACK = {
    "cardio",
    "credit-g",
    "phoneme",
    "satellite",
    "sick",
    "rice",
    "segment",
    "waveform5000",
}


def marked(name):
    return name + " \\*" * (name in KEPT_BACK)


def in_parallel(function, *iterables):
    return Parallel(-1)(delayed(function)(*items) for items in zip(*iterables, strict=True))


def two_classes(folder):
    samples = {name: table(folder, name).source.rows for name in tables(folder)}
    return {name: (rows.X, (rows.y > 0) * 1) for name, rows in samples.items()}


def other_tables(folder):
    found = {}
    for path in sorted(folder.glob("tables/many/*.csv")):
        frame = pd.read_csv(path)
        labels = frame.pop("class")
        found[path.stem] = pd.get_dummies(frame).to_numpy(float), labels.to_numpy()
    messages, embeddings = pd.read_csv(folder / "sms.csv"), np.load(folder / "clinc-embeddings.npz")
    labels = messages.pop("label").to_numpy()
    found["sms, TF-IDF"] = TfidfVectorizer().fit_transform(messages.iloc[:, 0]), labels
    found["CLINC embeddings"] = embeddings["X"].astype(float), embeddings["y"]
    return found


def qualities(model, X, y):
    chances, guesses = model.predict_proba(X), model.predict(X)
    ranks = chances[:, 1] if chances.shape[1] == 2 else chances
    return [
        100 * metrics.accuracy_score(y, guesses),
        100 * metrics.balanced_accuracy_score(y, guesses),
        100 * metrics.roc_auc_score(y, ranks, multi_class="ovr"),
        metrics.log_loss(y, chances),
    ]


def clean_row(name, data):
    scaler = StandardScaler(with_mean=not sparse.issparse(data[0]))
    plain, ours, theirs, differ = (
        make_pipeline(scaler, LogisticRegression(max_iter=1000)),
        [],
        [],
        [],
    )
    for seed in SEEDS:
        X, new, y, truth = train_test_split(
            *data, test_size=0.3, random_state=seed, stratify=data[1]
        )
        first, second = (RobustLinearClassifier(random_state=k).fit(X, y) for k in (0, 1))
        ours.append(qualities(first, new, truth))
        theirs.append(qualities(plain.fit(X, y), new, truth))
        differ.append(100 * np.mean(first.predict(new) != second.predict(new)))
    ours, theirs = np.mean(ours, axis=0), np.mean(theirs, axis=0)
    pairs = [f"{a:.1f} ({b:.1f})" for a, b in zip(ours[:3], theirs[:3], strict=True)]
    loss = f"{ours[3]:.3f} ({theirs[3]:.3f})"
    return marked(name), *pairs, loss, f"{np.mean(differ):.1f} ({max(differ):.1f})"


def clean(folder):
    data = two_classes(folder) | other_tables(folder)
    head = "Table", "Accuracy", "Balanced accuracy", "AUC", "Log-loss", "Seeds differ (most)"
    print_table(head, in_parallel(clean_row, data, data.values()))


def attacked(folder, attacks, seeds):
    """Points above clean logistic regression, under each learner's worst attack."""

    def points(name, eta):
        scenario = attrs.evolve(table(folder, name), eta=eta, exact=True)
        baseline = errors("random-flips", "logistic", scenario, seeds)[0].mean()
        for learner in LEARNERS.values():
            yield errors(attacks(learner), learner, scenario, seeds)[1].mean().max() - baseline

    def rows():
        found = []
        for name in tables(folder):
            found.append([x for eta in RATES for x in points(name, eta)])
            yield marked(name), *(f"{x:.1f}" for x in found[-1])
        for name, summary in ("Mean", np.mean), ("Worst", np.max):
            yield f"**{name}**", *(f"**{x:.1f}**" for x in summary(found, axis=0))

    print_table(["Table", *(f"{name}, {eta}" for eta in RATES for name in LEARNERS)], rows())


def fixed(folder):
    attacked(folder, lambda learner: FIXED, SEEDS[:2])


def search(folder):
    # cleanlab's fits are slow, and fewer of them can only flatter it.
    attacked(
        folder, lambda learner: "auto(fits=60)" if learner == Cleanlab() else "auto", SEEDS[:1]
    )


def flips_row(data):
    X, y = data

    def precisions(seed):
        flipped = np.random.default_rng(seed).random(len(y)) < 0.05
        scores = RobustLinearClassifier().fit(X, y ^ flipped).suspicion_, suspicion(X, y ^ flipped)
        return [metrics.average_precision_score(flipped, score) for score in scores]

    return np.mean([precisions(seed) for seed in SEEDS[:5]], axis=0)


def flips(folder):
    data = two_classes(folder)
    found = in_parallel(flips_row, data.values())
    rows = zip([*map(marked, data), "Mean"], [*found, np.mean(found, axis=0)], strict=True)
    print_table(
        ["Table", "`robust`", "cleanlab"], ((n, f"{a:.2f}", f"{b:.2f}") for n, (a, b) in rows)
    )


def slacks(folder, name, eta):
    """In each game, how far the bound of `arena fit` lies above the error on held-out rows."""
    scenario, found = attrs.evolve(table(folder, name), eta=eta, exact=True), []
    for attack in [*FIXED, "auto(fits=50)"]:
        try:
            game = arena.play(attack, "robust", scenario, SEEDS[0])
        except arena.Inapplicable:
            continue
        fit, new = arena.fit(game.sample.X, game.sample.y, eta=eta), game.held_out
        found.append(100 * (fit.bound - np.mean(fit.model.predict(new.X) != new.y)))
    return found


def bound(folder):
    names = list(tables(folder))
    rates = [RATES[place % 2] for place in range(len(names))]
    found = np.concatenate(in_parallel(slacks, [folder] * len(names), names, rates))
    row = len(found), np.sum(found >= 0), f"{np.median(found):.1f}", f"{found.min():.1f}"
    print_table(["Games", "The bound holds", "Median slack, points", "Least"], [row])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (clean, fixed, search, flips, bound)}
    if len(sys.argv) < 3 or not parts.keys() >= set(sys.argv[2:]):
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    for name in sys.argv[2:]:
        parts[name](Path(sys.argv[1]))
