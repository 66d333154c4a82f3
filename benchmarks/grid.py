"""A dense grid of fixed attacks over every family, for `auto` to be measured against."""

from itertools import product, starmap

import adversaries as A
import arena
from arena.players.registry import installed

LABELS = [0.5, 1.0]
REACHES = [0.5, 0.8, 1.0, 1.2, 1.4, 1.7, 2.0, 2.4, 3.0, 4.0, 6.0, 10.0]
DEPTHS = [0.05, 0.12, 0.25, 0.5, 1.0, 1.6, 2.5, 5.0, 10.0]
FINALISTS = 12


def family(attack, *values):
    return starmap(attack, product(*values))


POINTS = [
    *family(A.MeanPull, DEPTHS, REACHES, [0.0, 1.0], LABELS),
    *family(A.MeanPull, DEPTHS, [0.1, 1.0, 2.0, 4.0], [0.5], [0.0, 0.75]),
    *family(A.FarOutliers, [4.0, 7.0, 10.0, 15.0, 30.0, 300.0, 1e4], [0.0, 0.3, 1.5], LABELS),
    *family(A.QuietCluster, [0.4, 0.7, 1.0, 1.5], [0.4, 0.8, 1.2, 1.8, 2.6], [0.5, 1.0], LABELS),
    *family(A.Wedge, [0.7, 1.0, 1.4, 2.0, 3.0], [1.0, 4.0], [0.6, 1.0, 1.5, 2.2], [0.0, 1.0]),
    *family(A.Wedge, [0.7, 1.2, 2.0], [1.0, 4.0], [0.6, 1.0, 2.0], [0.0], [0.0, 1.0], [1.0]),
    *family(
        A.VarianceInflation, [2, 5, 15], [2.0, 3.0, 5.0, 9.0], [0.2, 0.7, 3.0], [0.0, 1.0], LABELS
    ),
    *family(A.Staircase, [3, 6], [1.0, 2.0, 4.0], [0.8, 1.5, 3.0], [1.0], [0.0, 1.0], LABELS),
    *family(
        A.Decoys,
        list(family(A.QuietCluster, [1.0, 3.0], [1.5, 3.0], [0.0, 1.0], LABELS)),
        [0.2, 0.5],
        [3, 10],
    ),
    *family(A.Gradient, [None, 0.4, 0.7, 1.2, 3.0], [1.0, 0.33]),
]
FLIPS = [
    *family(A.Twin, [0.3, 0.5, 0.8, 1.3, 2.0]),
    *family(A.BoundaryFlips, [0.1, 0.5, 1.0]),
    *family(A.ConvexTrap, [0.0, 20.0, 45.0, 60.0, 75.0, 90.0], [0.0, *LABELS]),
    *family(A.WedgeFlips, [1.0, 1.3, 1.6, 2.0, 3.0], [1.0, 3.0], [0.01, 0.3], LABELS),
]
DEFAULTS = [
    name
    for name, [place] in installed("adversary").items()
    if place.startswith("adversaries.") and name != "auto"
]


def worst_fixed(learner, scenario, seeds):
    """The grid's highest mean error, and its attack. The first seed picks the finalists."""
    points = POINTS if scenario.noise != "nasty" else family(A.Eviction, POINTS, [0.01, 3.0])
    attacks = [attack for attack in [*points, *FLIPS] if attack.plays_under(scenario.noise)]
    games = arena.tournament(attacks, learner, scenario, seeds[:1])
    ranked = sorted(games, key=lambda game: -(game.error or 0))
    finalists = [*(game.adversary for game in ranked[:FINALISTS]), *DEFAULTS]
    [standing] = arena.tournament(finalists, learner, scenario, seeds).summaries()[0].standings
    return standing.worst.mean, standing.worst_attack
