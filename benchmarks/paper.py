"""The claims of Klivans, Long and Servedio, measured. Draws the figures of docs/paper.md.

Name some of theorem-1, theorems-2-3 and lemmas to draw only those.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import NullFormatter, ScalarFormatter
from timing import print_table

import arena
from arena.tournaments.tolerance import CHEAP
from learners.filters import Sieve, SpectralFilter, ThresholdFilter

FIGURES = Path(__file__).parents[1] / "docs" / "figures"
SEEDS = [100]
DIMS = [10, 30, 100, 500]
SPHERE_LEARNERS = [
    "averaging",
    "kls-uniform(constants='paper')",
    "kls-uniform",
    "kkms-pairs",
    "kearns-li",
]
STYLES = ["o-", "x--", "s-", "^-", "d-"]
plt.style.use("tableau-colorblind10")


def draw_rates(axes, xs, rates, symbol):
    for (name, found), style in zip(rates.items(), STYLES, strict=False):
        axes.loglog(xs, [rate or np.nan for rate in found], style, label=name)
    axes.set(xlabel=symbol, ylabel="tolerated η", xticks=xs)
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
    rows = (
        [f"`{name}`", *(f"{x:.3f}".replace("nan", "n/a") for x in row)]
        for name, row in rates.items()
    )
    print_table([symbol, *map(str, xs)], rows)


def rate_on_sphere(name, n):
    slow = n > 100 or name == "kearns-li" or (name == "kkms-pairs" and n > 10)
    attack = f"auto(fits={16 if slow else 50})"
    if name == "kkms-pairs" and n > 200:
        # One fit takes m²n, which is too much to search with.
        return np.nan
    scenario = arena.Scenario("sphere", n, 100 * n, radius=1)
    try:
        return arena.tolerated_rate(name, scenario, 0.1, [*CHEAP, attack], SEEDS)
    except arena.Inapplicable:
        return np.nan


def theorem_1():
    rates = {name: [rate_on_sphere(name, n) for n in DIMS] for name in SPHERE_LEARNERS}
    figure, axes = plt.subplots(figsize=(7, 5), layout="constrained")
    draw_rates(axes, DIMS, rates, "n")
    axes.plot(DIMS, 0.2 / np.sqrt(DIMS), ":", color="grey", label="slope of 1/√n")
    axes.axhline(0.2 / 1.2, color="black", linewidth=0.8, label="the floor's limit")
    axes.set_title("Sphere, m = 100n, error below 0.1")
    axes.set_yticks([0.01, 0.02, 0.05, 0.1], ["0.01", "0.02", "0.05", "0.1"])
    figure.legend(fontsize="small", loc="outside lower center", ncols=3)
    return figure


def theorems_2_3():
    errors = np.array([0.02, 0.03, 0.05, 0.1, 0.2])
    figure, panels = plt.subplots(1, 2, figsize=(9.6, 4.4), layout="constrained", sharey=True)
    for axes, noise, name in zip(
        panels, ["malicious", "label"], ["kls-logconcave", "kls-label"], strict=True
    ):
        scenario = arena.Scenario("laplace", 20, 20_000, noise=noise, target="sparse")
        rates = {
            learner: [
                arena.tolerated_rate(learner, scenario, e, [*CHEAP, "auto(fits=30)"], SEEDS)
                for e in errors
            ]
            for learner in (name, "smooth-boost", "averaging")
        }
        draw_rates(axes, errors, rates, "ε")
        logarithms = np.log(20 / errors) ** 2 if noise == "malicious" else np.log(1 / errors)
        axes.plot(
            errors, errors**3 / logarithms, ":", color="grey", label="the theorem, constant 1"
        )
        axes.set_title(f"Laplace, n = 20, {noise} noise")
        axes.legend(fontsize="small")
    return figure


def lemmas():
    cases = [
        (
            "Calibrated, n = 50, η = 0.1",
            50,
            0.1,
            "variance-inflation(directions=8, reach=6, depth=0.2, spread=0.5)",
        ),
        (
            "Literal, n = 1,000, η = 0.4",
            1000,
            0.4,
            "variance-inflation(directions=3, reach=40, depth=0)",
        ),
    ]
    figure, panels = plt.subplots(1, 2, figsize=(9.6, 3.8), layout="constrained")
    for axes, (title, n, eta, attack) in zip(panels, cases, strict=True):
        oracle = arena.Oracle(arena.Scenario("sphere", n, 10_000, eta, radius=1), attack, SEEDS[0])
        sieve, rng = Sieve(oracle.draw(10_000)), np.random.default_rng(0)
        (SpectralFilter() if n == 50 else ThresholdFilter(10 * np.log(10_000) / n)).sift(sieve, rng)
        corrupted = np.array([oracle.corrupted[rows].sum() for rows in sieve.rounds])
        clean, rounds = (
            [len(rows) for rows in sieve.rounds] - corrupted,
            np.arange(len(corrupted)) + 1,
        )
        axes.bar_label(axes.bar(rounds - 0.2, corrupted, 0.4, label="corrupted"))
        axes.bar_label(axes.bar(rounds + 0.2, clean, 0.4, label="clean", hatch="//"))
        axes.set(xlabel="round", ylabel="rows removed", xticks=rounds, ymargin=0.25)
        axes.set_title(f"{title}: {corrupted.sum():,} of {oracle.corrupted.sum():,} caught")
        axes.legend(fontsize="small", ncols=2, loc="upper right")
    return figure


if __name__ == "__main__":
    drawings = {"theorem-1": theorem_1, "theorems-2-3": theorems_2_3, "lemmas": lemmas}
    FIGURES.mkdir(exist_ok=True)
    for name in sys.argv[1:] or drawings:
        drawings[name]().savefig(FIGURES / f"{name}.png", dpi=110)
