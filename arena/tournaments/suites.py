"""Named, versioned sets of attacks. They hold only built-in ones, so no plugin changes a figure."""

from collections.abc import Iterable
from typing import Any

SUITES: dict[str, tuple[str, ...]] = {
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
SUITES["standard-v2"] = (
    *SUITES["standard-v1"],
    "box-flips",
    "false-cluster",
    "hubs",
    "imputation-shift",
    "neighbourhood-flips",
    "scale-explosion",
    "scale-implosion",
    "swamping",
)
# Six attacks are as many as a table of 80 columns holds.
SUITES["quick-v2"] = (
    "random-flips",
    "far-outliers",
    "mean-pull",
    "swamping",
    "twin",
    "auto(fits=50)",
)
LATEST = {"standard": "standard-v2", "quick": "quick-v2"}
"""What the plain names mean. A change to a suite's members makes a new version."""


def members(given: Any) -> Any:
    """One or several adversaries, with each suite's name replaced by its attacks."""
    if isinstance(given, str):
        return list(SUITES.get(LATEST.get(given.strip(), given.strip()), [given]))
    if not isinstance(given, Iterable):
        return [given]
    return [attack for item in given for attack in members(item)]
