"""The attacks that turn the boundary: a few settings of each family, the most telling first.

`one` and `other` are the values of `positive` that give all the poison the rarer label, and the
commoner one.
"""

import math
from itertools import product

from adversaries.alfa import ALFA
from adversaries.boundary_flips import BoundaryFlips
from adversaries.convex_trap import ConvexTrap
from adversaries.decoys import Decoys
from adversaries.eviction import Eviction
from adversaries.far_outliers import FarOutliers
from adversaries.gradient import Gradient
from adversaries.kkt import KKT
from adversaries.mean_pull import MeanPull
from adversaries.min_max import MinMax
from adversaries.mixture import Mixture
from adversaries.quiet_cluster import QuietCluster
from adversaries.random_flips import RandomFlips
from adversaries.staircase import Staircase
from adversaries.twin import Twin
from adversaries.variance_inflation import VarianceInflation
from adversaries.wedge import Wedge
from adversaries.wedge_flips import WedgeFlips
from arena import Adversary, View


def flips(one: float, other: float) -> list[list[Adversary]]:
    return [
        [ConvexTrap(), ConvexTrap(75.0, one), ALFA(), ConvexTrap(40.0, other), ConvexTrap(85.0)],
        [WedgeFlips(), WedgeFlips(1.0), WedgeFlips(1.5, 1.0, 1.0, one), WedgeFlips(2.0, 3.0, 0.3)],
        [Twin(), RandomFlips(), BoundaryFlips(1.0), BoundaryFlips(), Twin(0.8)],
    ]


def more_flips(one: float, other: float) -> list[list[Adversary]]:
    """For label noise, where flips are all that there is."""
    shapes = product([0.5, one, other], [1.0, 1.3, 2.0, 3.0], [0.03, 0.3, 3.0])
    leans = product([0.5, one, other], [65.0, 45.0, 20.0, 0.0])
    return [
        [WedgeFlips(width, width, blunt, share) for share, width, blunt in shapes],
        [ConvexTrap(lean, share) for share, lean in leans],
    ]


def optimisers() -> list[Adversary]:
    return [
        Gradient(), Gradient(survivors=0.12), Gradient(reach=1.0), Gradient(survivors=0.33),
        Gradient(reach=0.5), Gradient(reach=0.5, spread=1.0), KKT(flips=3.0), MinMax(flips=3.0),
    ]  # fmt: skip


def evicting(families: list[list[Adversary]]) -> list[list[Adversary]]:
    """For nasty noise, where the points can also take the place of chosen rows."""
    found: list[list[Adversary]] = [[Eviction(attack) for attack in family] for family in families]
    return [*found, [Eviction(), Eviction(MeanPull(1.0, 1.8, 1.0), 3.0), MeanPull(), Wedge()]]


def points(view: View, one: float, other: float) -> list[list[Adversary]]:
    # A row of this length looks ordinary, and a cluster this far out doubles a variance.
    ordinary = round(math.sqrt(min(view.dim, 1024)), 1)
    quiet = round(math.sqrt(0.05 / max(view.eta, 0.005)) ** 0.5, 2)
    return [
        [
            FarOutliers(5000.0, 20.0),
            FarOutliers(15.0, 0.3, one),
            FarOutliers(1e4, 0.0),
            FarOutliers(),
            FarOutliers(6.0, 0.3, other),
            FarOutliers(300.0, 0.3, one),
        ],
        [
            QuietCluster(width, round(reach * quiet, 2))
            for width, reach in [
                (0.8, 1.3), (0.8, 1.8), (1.5, 1.0), (0.4, 1.5), (1.5, 2.6), (0.6, 0.7), (0.8, 4.0)
            ]
        ],
        [
            QuietCluster(width, reach, spread, share)
            for width, reach, spread, share in [
                (1.0, 2.0, 0.0, one), (1.0, 1.0, 0.0, other), (1.0, 1.5, 1.0, one),
                (0.5, 4.0, 0.0, one), (2.5, 0.6, 0.0, one), (1.5, 3.0, 0.5, other),
                (0.8, 1.0, 0.0, 0.5),
            ]
        ],
        [
            MeanPull(round(depth * quiet, 2), round(reach * quiet, 2), spread, share)
            for depth, reach, spread, share in [
                (1.2, 1.6, 1.0, 0.5), (0.6, 2.2, 1.0, 0.5), (1.2, 3.0, 1.0, 0.5),
                (2.0, 1.0, 1.0, 0.5), (1.0, 1.0, 0.0, one), (1.5, 0.1, 1.0, one),
                (1.5, 0.1, 1.0, other), (0.5, 1.0, 1.0, 0.5),
            ]
        ],
        [
            MeanPull(round(depth * ordinary, 2), round(reach * ordinary, 2), 0.0, share)
            for depth, reach, share in [
                (0.6, 1.0, 0.5), (1.2, 0.3, one), (0.2, 1.0, one), (1.5, 1.5, other),
                (0.1, 2.0, 0.5), (4.0, 4.0, 0.5), (0.3, 0.6, other), (30.0, 10.0, 0.5),
            ]
        ],
        [
            Wedge(),
            Wedge(1.0, 3.0, 1.0, 1.0),
            Wedge(1.5, 1.0, 1.5, positive=one),
            Wedge(2.0, 1.0, 1.0),
            Wedge(4.0, 2.0, 9.0, 0.7, 0.4),
            Wedge(0.7, 1.0, 1.0),
            Wedge(1.5, 2.0, 2.0, 0.5),
            Wedge(3.0, 0.6, 1.5, spread=0.3),
            Wedge(1.0, 2.0, 0.6, spread=0.3),
        ],
        [
            VarianceInflation(8, 4.0, 0.5, 1.0),
            VarianceInflation(),
            VarianceInflation(3, 2.5, 0.2, 1.0),
            VarianceInflation(40, 10.0, 0.2, 0.6),
            VarianceInflation(6, 5.0, 0.3, 0.0, one),
            VarianceInflation(20, 7.0, 2.0, 0.0),
        ],
        [
            Staircase(),
            Staircase(4, 2.0, 2.0, 1.0, 0.0, one),
            Staircase(6, 2.5, 1.3),
            Staircase(3, 1.0, 1.0, 2.0, 0.3),
        ],
        [
            Decoys(QuietCluster(3.0, 2.0, 0.0, one), 0.25, depth=0.6, positive=one),
            Decoys(),
            Decoys(QuietCluster(4.0, 2.0, 0.0, other), 0.25, depth=0.8),
            Decoys(QuietCluster(1.5, 3.0, 0.0, other), 0.15, depth=0.5, positive=other),
            Decoys(MeanPull(2.0, 4.0, 1.0), 0.3, 12, 30.0),
        ],
        [MeanPull(), ConvexTrap(60.0, one, 30.0), MeanPull(positive=one)],
        [
            Mixture(QuietCluster(0.6, 2.0), QuietCluster(1.0, 1.5), 0.7),
            Mixture(QuietCluster(0.6, 2.0), QuietCluster(1.0, 1.5), 0.7, 90.0),
            Mixture(),
        ],
        # Short rows, for learners that scale each row to length 1.
        [QuietCluster(width, reach, 0.0) for width, reach in [(1.0, 0.45), (2.5, 0.3), (0.5, 0.6)]],
    ]  # fmt: skip
