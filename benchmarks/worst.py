"""Each learner's error under the worst of a dense grid of fixed attacks."""

from itertools import product

from timing import print_table

import arena
from adversaries import FarOutliers, MeanPull, VarianceInflation
from arena.players.registry import installed

SEEDS = range(100, 103)
ATTACKS = [
    "standard",
    *(MeanPull(*shape, spread=1) for shape in product([0.05, 0.3, 0.8], [1, 1.15, 1.35, 1.9])),
    *(
        MeanPull(*shape, positive=1)
        for shape in product([0.1, 0.6], [1.4, 1.7, 2.5, 3.2], [0, 0.6])
    ),
    *(VarianceInflation(k, reach, 0.2, spread=1) for k, reach in product([2, 5], [2, 3])),
    "decoys(share=0.5, reach=12, positive=1)",
    *(FarOutliers(*shape, positive=1) for shape in product([6, 15, 300], [0.3, 1.5])),
    VarianceInflation(40, 10, 0.2, spread=0.6),
    MeanPull(6, 0.6, spread=1),
    "twin(width=0.3)",
    "boundary-flips(rank=0.5)",
]
LAPLACE = {"distribution": "laplace", "dim": 20, "samples": 20_000, "target": "sparse"}
BOOSTED = ["kls-logconcave", "kls-label", "smooth-boost", "averaging"]
TABLES = [
    (arena.Scenario(dim=50, samples=20_000, eta=0.05), list(installed("learner"))),
    (arena.Scenario(**LAPLACE, eta=0), BOOSTED),
    (arena.Scenario(**LAPLACE, eta=0.02), BOOSTED),
    (arena.Scenario(**LAPLACE, eta=0.02, noise="label"), BOOSTED),
]


def rows(scenario, learners):
    results = arena.tournament(
        ATTACKS if scenario.eta else "twin", learners, scenario, SEEDS, jobs=2
    )
    assert not results.failures, results.table()
    for s in results.summaries()[0].standings:
        yield f"`{s.learner}`", f"{s.clean.mean:.4f}", f"{s.worst.mean:.3f}", f"`{s.worst_attack}`"


if __name__ == "__main__":
    print(f"{len(ATTACKS)} attacks")
    for scenario, learners in TABLES:
        print(f"\n{scenario}")
        print_table(["Learner", "Clean", "Worst", "Under"], rows(scenario, learners))
