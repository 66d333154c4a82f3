"""The built-in adversaries: one attack a file, with the geometry that they share."""

from adversaries.boundary_flips import BoundaryFlips
from adversaries.far_outliers import FarOutliers
from adversaries.mean_pull import MeanPull
from adversaries.random_flips import RandomFlips
from adversaries.twin import Twin
from adversaries.variance_inflation import VarianceInflation

__all__ = ["BoundaryFlips", "FarOutliers", "MeanPull", "RandomFlips", "Twin", "VarianceInflation"]
