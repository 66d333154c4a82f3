"""Users' tables: `load` needs no data; `errors` and `run` take the folder of the real tables."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
from pyarrow import Table, csv
from sklearn.datasets import dump_svmlight_file
from timing import print_table

import arena
from arena.scenarios.files.limits import MOST_BYTES

ATTACKS = ["random-flips", "mean-pull", "far-outliers", "twin"]
LEARNERS = ["logistic", "svm", "averaging", "kls-uniform", "perceptron"]
SHAPES = [(10**6, 50, False), (10**6, 50, True), (20_000, 768, False), (5_000, 50, False)]


def load(scratch):
    rng, path = np.random.default_rng(0), scratch / "large.csv"
    for rows, columns, words in SHAPES:
        frame = pd.DataFrame(rng.normal(size=(rows, columns)).round(6)).add_prefix("x")
        frame["label"] = rng.choice(["spam", "ham"] if words else [0, 1], rows)
        if words:
            frame = frame.assign(x0=rng.choice(list("abc"), rows), x1=frame.x1.mask(frame.x2 > 1))
        csv.write_csv(Table.from_pandas(frame), path)
        # In turns, so that a busy spell of the machine slows both.
        readers = partial(pd.read_csv, path), partial(arena.Scenario.from_file, path)
        theirs, ours = np.min([[timeit(read, number=1) for read in readers] for _ in range(5)], 0)
        name = f"{rows:,} × {columns}" + ", with text and gaps" * words
        yield name, f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.2f}"


def refusal(scratch):
    with (scratch / "huge.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    return command("--data", scratch / "huge.csv", status=2)


def command(*options, status=0):
    start = time.perf_counter()
    run = subprocess.run([sys.executable, "-m", "arena", "run", *options], capture_output=True)
    assert run.returncode == status, run.stderr
    return time.perf_counter() - start


def errors(folder):
    for name, options in {
        "spambase.data": {"label": "spam_nonspam"},
        "banknotes.txt": {},
        "rice.arff": {},
        "mushrooms.data": {"label": 0},
        "mushrooms.train": {"test_data": folder / "mushrooms.test"},
        "optdigits.tra": {"label": -1, "classes": [1, 7]},
    }.items():
        scenario = arena.Scenario.from_file(folder / name, **options)
        [summary] = arena.tournament("random-flips", "logistic", scenario).summaries()
        clean = summary["logistic"].clean
        yield f"`{name}`", f"{100 * clean.mean:.1f} ± {100 * clean.margin:.1f}"


def rewritings(folder, scratch):
    """Each learner's worst case on spambase, as the table is written in other ways."""
    frame = pd.read_csv(folder / "spambase.data").rename(columns={"spam_nonspam": "label"})
    X, y = frame.drop(columns="label").to_numpy(), frame.label.to_numpy()
    scaled = {name: 1000 * frame[name] for name in frame.columns[[6, -2]]}
    for name, write in {
        "same.csv": frame.to_csv,
        "two-columns-times-1000.csv": frame.assign(**scaled).to_csv,
        "classes-renamed.csv": frame.assign(label=np.where(y, "bad", "good")).to_csv,
        "same.xlsx": frame.to_excel,
        "same.parquet": frame.to_parquet,
        "same.npz": lambda path: np.savez(path, X=X, y=y),
        "same.libsvm": lambda path: dump_svmlight_file(X, y, str(path)),
    }.items():
        write(scratch / name)
        scenario = arena.Scenario.from_file(scratch / name, eta=0.03)
        [summary] = arena.tournament(ATTACKS, LEARNERS, scenario, seeds=5).summaries()
        yield f"`{name}`", *(f"{100 * summary[learner].worst.mean:.1f}" for learner in LEARNERS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        match sys.argv[1:]:
            case ["load"]:
                print_table(["CSV", "pandas, s", "arena, s", "Ratio"], load(Path(scratch)))
                print(f"\nA file past the limit is refused in {refusal(Path(scratch)):.1f} s.")
            case ["errors", folder]:
                print_table(["File", "Clean error, %"], errors(Path(folder)))
                print_table(["File", *LEARNERS], rewritings(Path(folder), Path(scratch)))
            case ["run", folder]:
                taken = command("--data", Path(folder, "spambase.data"), "--label", "spam_nonspam")
                print(f"The default run on spambase takes {taken:.0f} s.")
            case _:
                sys.exit("Usage: tables.py load | errors FOLDER | run FOLDER")
