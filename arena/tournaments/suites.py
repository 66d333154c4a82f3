"""Sets of attacks, by name."""

from itertools import product

GRID = (
    "mean-pull",
    "far-outliers",
    "variance-inflation",
    *(
        f"mean-pull(depth={depth}, reach={reach}, spread=1)"
        for reach, depth in product([1.2, 0.8, 1.6, 2.2, 3, 4.5], [0.15, 0.5, 1.2])
    ),
    *(f"mean-pull(depth=0.2, reach={reach}, positive=1)" for reach in [1, 2, 4, 8]),
    "mean-pull(depth=0.3, reach=2, spread=1, positive=1)",
    "variance-inflation(directions=8, reach=4, depth=0.5, spread=1)",
    "decoys(directions=8, reach=20, share=0.3)",
    *(f"twin(width={width})" for width in [1, 0.5, 0.8, 2]),
    "boundary-flips",
    "boundary-flips(rank=1)",
    "random-flips",
)
"""Loud and quiet clusters, heads, decoys, wedges and flips. None adapts to the learner."""
