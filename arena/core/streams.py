"""Random streams that depend on a seed and on stable names, and on nothing else."""

from hashlib import blake2b

import numpy as np


def stream(seed: int, *names: str | int) -> np.random.Generator:
    # A generator shows its entropy to whoever holds it. Hashing keeps the game's seed, and with
    # it the target, out of a learner's sight.
    digest = blake2b(repr((int(seed), *names)).encode(), digest_size=16).digest()
    return np.random.default_rng(int.from_bytes(digest))
