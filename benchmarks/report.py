"""What a report on 10,000 games costs, for runs of several shapes."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import attrs
from timing import print_table

import arena

ATTACKS = [f"mean-pull(reach={reach}, spread=1)" for reach in range(1, 21)]
# Scenarios, attacks, learners, seeds and rounds.
SHAPES = [(1, 5, 5, 400, 1), (5, 10, 20, 10, 1), (25, 20, 20, 1, 1), (500, 1, 20, 1, 1)]
SHAPES += [(10, 10, 20, 5, 5)]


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
    field = [Trimming(0.5 + k / 20) for k in range(learners)]
    with tempfile.TemporaryDirectory() as folder:
        games = arena.tournament(ATTACKS[:attacks], field, scenarios, seeds, out=folder)
        assert (len(games), games.failures) == (10_000, [])
        start = time.perf_counter()
        command = [sys.executable, "-m", "arena", "report", folder]
        subprocess.run(command, check=True, capture_output=True)
        seconds, size = time.perf_counter() - start, Path(folder, "report.html").stat().st_size
    return rates, attacks, learners, seeds, rounds, f"{seconds:.1f}", f"{size / 1e6:.2f}"


if __name__ == "__main__":
    chosen = [SHAPES[int(place)] for place in sys.argv[1:]] or SHAPES
    head = "Rates", "Attacks", "Learners", "Seeds", "Rounds", "Time, s", "Size, MB"
    print_table(head, (row(*shape) for shape in chosen))
