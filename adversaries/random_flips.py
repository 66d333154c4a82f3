import attrs
import numpy as np

from arena import Adversary, Move, View


@attrs.frozen
class RandomFlips(Adversary):
    """Flip labels at random: the mildest noise, as a baseline."""

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        if view.noise != "append":
            return view.flip(rng.choice(view.rows, view.budget, replace=False))
        copies = view.sample[rng.choice(len(view.sample), view.budget, replace=False)]
        return view.inject(view.domain.project(copies.X), -copies.y)
