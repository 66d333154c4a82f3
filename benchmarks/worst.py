"""Each learner's error under the standard suite. Name some learners to run only those."""

import sys

from timing import print_table

import arena
from arena.players.registry import installed
from arena.tournaments.suites import members

SEEDS = range(100, 102)
SLOW = {"kearns-li", "kkms-pairs"}
LAPLACE = {"distribution": "laplace", "dim": 20, "samples": 20_000, "target": "sparse"}
BOOSTED = ["kls-logconcave", "kls-label", "smooth-boost", "averaging"]
TABLES = [
    (arena.Scenario(dim=50, samples=20_000, eta=0.05), list(installed("learner"))),
    (arena.Scenario(**LAPLACE, eta=0.02), BOOSTED),
    (arena.Scenario(**LAPLACE, eta=0.02, noise="label"), BOOSTED),
]


def row(learner, scenario):
    search = f"auto(fits={30 if learner in SLOW else 100})"
    attacks = [search if attack == "auto" else attack for attack in members("standard")]
    games = arena.tournament(attacks, learner, scenario, SEEDS)
    assert not games.failures, games.table()
    [standing] = games.summaries()[0].standings
    fixed = max(e.mean for name, e in standing.attacks.items() if e and name != search)
    searched = max((game for game in games if game.search), key=lambda game: game.error)
    family = searched.search["chosen"].partition("(")[0]
    errors = f"{standing.clean.mean:.4f}", f"{fixed:.3f}", f"{standing.attacks[search].mean:.3f}"
    return f"`{learner}`", *errors, f"`{family}`"


if __name__ == "__main__":
    for scenario, learners in TABLES:
        print(f"\n{scenario}")
        chosen = [name for name in learners if name in (sys.argv[1:] or learners)]
        head = "Learner", "Clean", "Worst default attack", "`auto`", "It chose"
        print_table(head, (row(learner, scenario) for learner in chosen))
