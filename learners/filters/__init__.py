"""Filters remove suspicious rows from a `Sieve`, which caps what they may take."""

from learners.filters.norm import NormFilter
from learners.filters.sieve import Filter, Sieve
from learners.filters.spectral import SpectralFilter, ThresholdFilter

__all__ = ["Filter", "NormFilter", "Sieve", "SpectralFilter", "ThresholdFilter"]
