"""The built-in adversaries: one attack a file. `parts` holds what they share."""

from adversaries.alfa import ALFA
from adversaries.auto import Auto
from adversaries.boundary_flips import BoundaryFlips
from adversaries.box_flips import BoxFlips
from adversaries.chaser import Chaser
from adversaries.convex_trap import ConvexTrap
from adversaries.decoys import Decoys
from adversaries.eviction import Eviction
from adversaries.false_cluster import FalseCluster
from adversaries.far_outliers import FarOutliers
from adversaries.gradient import Gradient
from adversaries.hubs import Hubs
from adversaries.imputation_shift import ImputationShift
from adversaries.kkt import KKT
from adversaries.mean_pull import MeanPull
from adversaries.min_max import MinMax
from adversaries.mixture import Mixture
from adversaries.neighbourhood_flips import NeighbourhoodFlips
from adversaries.quiet_cluster import QuietCluster
from adversaries.random_flips import RandomFlips
from adversaries.scale_explosion import ScaleExplosion
from adversaries.scale_implosion import ScaleImplosion
from adversaries.staircase import Staircase
from adversaries.swamping import Swamping
from adversaries.twin import Twin
from adversaries.variance_inflation import VarianceInflation
from adversaries.wedge import Wedge
from adversaries.wedge_flips import WedgeFlips

__all__ = [
    "ALFA",
    "KKT",
    "Auto",
    "BoundaryFlips",
    "BoxFlips",
    "Chaser",
    "ConvexTrap",
    "Decoys",
    "Eviction",
    "FalseCluster",
    "FarOutliers",
    "Gradient",
    "Hubs",
    "ImputationShift",
    "MeanPull",
    "MinMax",
    "Mixture",
    "NeighbourhoodFlips",
    "QuietCluster",
    "RandomFlips",
    "ScaleExplosion",
    "ScaleImplosion",
    "Staircase",
    "Swamping",
    "Twin",
    "VarianceInflation",
    "Wedge",
    "WedgeFlips",
]
