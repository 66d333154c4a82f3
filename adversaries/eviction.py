import attrs
import numpy as np

from adversaries.parts.geometry import SHARE, Geometry
from adversaries.parts.labelling import Pool
from adversaries.wedge import Wedge
from arena import Adversary, Move, View, parameter
from arena.core.checks import Number
from arena.players.registry import as_adversary


@attrs.frozen
class Eviction(Adversary):
    """Put another attack's points in the place of the rows that resist it most.

    Those are the rows that a turning boundary meets first or, if `blunt` is large, those that lie
    farthest along the boundary. `positive` is the share taken from the class −1, which helps
    poison labelled +1. An attack that chooses its own rows keeps them.
    """

    noise_models = ("nasty",)

    inner: Adversary = attrs.field(default=Wedge(width=2.5, tilt=3.0), converter=as_adversary)
    blunt: float = parameter(0.01, low=0.003, high=10.0, validator=Number(above=0))
    positive: float = parameter(0.5, low=0.0, high=1.0, validator=SHARE)

    def plays_under(self, noise: str) -> bool:
        return super().plays_under(noise) and self.inner.plays_under(noise)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        move = self.inner.attack(view, rng)
        if move.rows is not None:
            return move
        pool = Pool.of(view, rng)
        leverage = pool.leverage(Geometry.of(view, rng), self.blunt)
        return view.replace(pool.best(leverage, len(move.y), self.positive), move.X, move.y)
