"""Filters remove suspicious rows from a `Sieve`, which caps what they may take."""

from learners.filters.gradient import GradientFilter
from learners.filters.norm import NormFilter, RadiusFilter
from learners.filters.pairs import PairFilter
from learners.filters.random_removal import RandomRemovalFilter
from learners.filters.sieve import Filter, Sieve, sifted
from learners.filters.spectral import SpectralFilter, ThresholdFilter
from learners.filters.whitening import WhiteningFilter

__all__ = [
    "Filter",
    "GradientFilter",
    "NormFilter",
    "PairFilter",
    "RadiusFilter",
    "RandomRemovalFilter",
    "Sieve",
    "SpectralFilter",
    "ThresholdFilter",
    "WhiteningFilter",
    "sifted",
]
