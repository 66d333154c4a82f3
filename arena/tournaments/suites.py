"""Named, versioned sets of attacks. They hold only built-in ones, so no plugin changes a figure."""

from collections.abc import Iterable
from typing import Any

SUITES = {
    "standard-v1": (
        "auto",
        "alfa",
        "boundary-flips",
        "chaser",
        "convex-trap",
        "decoys",
        "eviction",
        "far-outliers",
        "gradient",
        "kkt",
        "mean-pull",
        "min-max",
        "mixture",
        "quiet-cluster",
        "random-flips",
        "staircase",
        "twin",
        "variance-inflation",
        "wedge",
        "wedge-flips",
    ),
    "quick-v1": (
        "random-flips",
        "far-outliers",
        "mean-pull",
        "variance-inflation",
        "twin",
        "auto(fits=50)",
    ),
}
LATEST = {"standard": "standard-v1", "quick": "quick-v1"}
"""What the plain names mean. A change to a suite, or to its attacks, makes a new version."""


def members(given: Any) -> Any:
    """One or several adversaries, with each suite's name replaced by its attacks."""
    if isinstance(given, str):
        return list(SUITES.get(LATEST.get(given.strip(), given.strip()), [given]))
    if not isinstance(given, Iterable):
        return [given]
    return [attack for item in given for attack in members(item)]
