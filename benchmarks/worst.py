"""The boosted learners and averaging on data that is not Gaussian, under the standard suite."""

from timing import print_table

import arena
from arena.tournaments.suites import members

SEEDS = [100]
LEARNERS = ["kls-logconcave", "kls-label", "smooth-boost", "averaging"]
ATTACKS = ["auto(fits=60)" if attack == "auto" else attack for attack in members("standard")]


def row(learner):
    scenarios = [
        arena.Scenario("laplace", 20, 20_000, 0.02, noise, target="sparse")
        for noise in ("malicious", "label")
    ]
    games = arena.tournament(ATTACKS, learner, scenarios, SEEDS)
    assert not games.failures, games.table()
    standings = [summary[learner] for summary in games.summaries()]
    worst = (f"{standing.worst.mean:.3f}" for standing in standings)
    return f"`{learner}`", f"{standings[0].clean.mean:.4f}", *worst


if __name__ == "__main__":
    print_table(["Learner", "Clean", "Malicious, η = 0.02", "Label, η = 0.02"], map(row, LEARNERS))
