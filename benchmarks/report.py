"""What a report on 10,000 games costs, for runs of several shapes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import attrs
from timing import print_table

import arena

# Rates, attacks, learners, seeds and rounds.
SHAPES = [(1, 5, 5, 400, 1), (25, 20, 20, 1, 1), (10, 10, 20, 5, 3)]


@attrs.frozen
class Scatter(arena.Adversary):
    reach: float

    def attack(self, view, rng):
        X = rng.normal(0, self.reach, (view.budget, view.dim))
        return view.inject(X, -view.target.predict(X))


@attrs.frozen
class Trimming(arena.Learner):
    """Quick, and it removes rows, so that every part of the page is full."""

    beyond: float

    def fit(self, sample, rng):
        far = abs(sample.X[:, 0]) > self.beyond
        return arena.Halfspace((sample.y * ~far) @ sample.X, distrusted=far)


def row(rates, attacks, learners, seeds, rounds):
    base = arena.Scenario(dim=3, samples=1000, rounds=rounds)
    scenarios = [attrs.evolve(base, eta=0.1 + 0.3 * k / rates) for k in range(rates)]
    adversaries = [Scatter(1 + k / 10) for k in range(attacks)]
    field = [Trimming(0.5 + k / 20) for k in range(learners)]
    with tempfile.TemporaryDirectory() as folder:
        games = arena.tournament(adversaries, field, scenarios, seeds, out=folder)
        assert (len(games), games.failures) == (10_000, [])
        start = os.times()
        command = [sys.executable, "-m", "arena", "report", folder]
        subprocess.run(command, check=True, capture_output=True)
        end, size = os.times(), Path(folder, "report.html").stat().st_size
    processor = (
        end.children_user + end.children_system - start.children_user - start.children_system
    )
    times = f"{end.elapsed - start.elapsed:.1f}", f"{processor:.1f}"
    return rates, attacks, learners, seeds, rounds, *times, f"{size / 1e6:.2f}"


if __name__ == "__main__":
    chosen = [SHAPES[int(place)] for place in sys.argv[1:]] or SHAPES
    head = "Rates", "Attacks", "Learners", "Seeds", "Rounds", "Wall, s", "CPU, s", "Size, MB"
    print_table(head, (row(*shape) for shape in chosen))
