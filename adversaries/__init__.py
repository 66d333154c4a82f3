"""The built-in adversaries: one attack a file. `parts` holds what they share."""

from adversaries.alfa import ALFA
from adversaries.auto import Auto
from adversaries.boundary_flips import BoundaryFlips
from adversaries.chaser import Chaser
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

__all__ = [
    "ALFA",
    "KKT",
    "Auto",
    "BoundaryFlips",
    "Chaser",
    "ConvexTrap",
    "Decoys",
    "Eviction",
    "FarOutliers",
    "Gradient",
    "MeanPull",
    "MinMax",
    "Mixture",
    "QuietCluster",
    "RandomFlips",
    "Staircase",
    "Twin",
    "VarianceInflation",
    "Wedge",
    "WedgeFlips",
]
