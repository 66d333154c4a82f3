"""Hypothesis strategies, and checks for players of your own."""

from arena.testing.checks import check_adversary, check_learner, parametrize_with_checks
from arena.testing.hunt import assert_tolerates
from arena.testing.strategies import adversaries, halfspaces, samples, scenarios

__all__ = [
    "adversaries",
    "assert_tolerates",
    "check_adversary",
    "check_learner",
    "halfspaces",
    "parametrize_with_checks",
    "samples",
    "scenarios",
]
