"""The attacks on what real tables have: a small class, dense regions, and columns to preprocess.

`one` and `other` are as in `turning`. A search of 50 fits tries little more than the first setting
of each family, so those are the ones that between them suit the most tables and learners.
"""

from adversaries.alfa import ALFA
from adversaries.box_flips import BoxFlips
from adversaries.false_cluster import FalseCluster
from adversaries.far_outliers import FarOutliers
from adversaries.gradient import Gradient
from adversaries.hubs import Hubs
from adversaries.imputation_shift import ImputationShift
from adversaries.mean_pull import MeanPull
from adversaries.mixture import Mixture
from adversaries.neighbourhood_flips import NeighbourhoodFlips
from adversaries.scale_explosion import ScaleExplosion
from adversaries.scale_implosion import ScaleImplosion
from adversaries.swamping import Swamping
from adversaries.twin import Twin
from adversaries.variance_inflation import VarianceInflation
from adversaries.wedge_flips import WedgeFlips
from arena import Adversary, View


def optimisers() -> list[Adversary]:
    return [Gradient(), Gradient(reach=1.0), Gradient(survivors=0.33)]


def small_class(other: float) -> list[list[Adversary]]:
    return [
        [Swamping(), Swamping(rank=0.7, width=0.7), Swamping(rank=1.0, width=1.5)],
        [FalseCluster(), FalseCluster(depth=1.8, spread=0.7), FalseCluster(depth=0.5, spread=0.05)],
        # Swamping with new rows, which no check for copies can see.
        [MeanPull(depth, reach=0.1, spread=1.0, positive=other) for depth in (1.0, 1.5, 3.0)],
    ]


def regions() -> list[list[Adversary]]:
    return [
        [
            BoxFlips(),
            BoxFlips(width=0.95, sides=2),
            BoxFlips(width=0.2),
            BoxFlips(width=0.6, sides=10),
        ],
        [Hubs(), Hubs(copies=1), Hubs(copies=9)],
        [NeighbourhoodFlips(), NeighbourhoodFlips(width=0.8), NeighbourhoodFlips(width=0.4)],
    ]


def preprocessing(view: View) -> list[list[Adversary]]:
    return [
        [ScaleImplosion(), ScaleImplosion(minority=1.0)],
        [
            ScaleExplosion(),
            ScaleExplosion(columns=0.2, against=1.0, minority=1.0),
            ScaleExplosion(against=0.0, minority=0.5),
            ScaleExplosion(against=1.0),
            # Values on two absurd scales leave no way to tell which one is real.
            Mixture(ScaleImplosion(minority=0.5), ScaleExplosion(decades=30.0, against=0.0), 0.9),
        ],
        [ImputationShift(), ImputationShift(decades=0.5)] if view.domain.gaps else [],
    ]


def points(one: float, other: float) -> list[list[Adversary]]:
    """Settings that do more harm on tables than on drawn data."""
    return [
        [FarOutliers(distance=4.0, positive=one), FarOutliers(distance=7.0, positive=other)],
        [MeanPull()],
        [FalseCluster(depth=1.8, reach=1.5, spread=0.05), FalseCluster(depth=1.8, spread=0.05)],
        [Gradient(reach=0.7, spread=0.5)],
        [Gradient(survivors=0.12)],
        [FarOutliers(), FarOutliers(distance=7.0, positive=one)],
        [ScaleImplosion(decades=10.0)],
        [MeanPull(depth=3.0, reach=0.1, spread=0.7, positive=one)],
        [VarianceInflation()],
    ]


def flips() -> list[list[Adversary]]:
    """Settings that do more harm on tables than on drawn data."""
    return [[NeighbourhoodFlips(width=0.2)], [WedgeFlips()], [ALFA()], [Twin()]]
