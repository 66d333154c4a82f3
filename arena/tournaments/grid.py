"""The games of a tournament, numbered so that those which share work stand together."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import attrs
import numpy as np

from arena.core.matrices import Indices


class Cell(NamedTuple):
    """A game, as its places among the tournament's scenarios, seeds, adversaries and learners."""

    scenario: int
    seed: int
    adversary: int
    learner: int


@attrs.frozen
class Grid:
    """Games count through families, then seeds, a family's scenarios, adversaries and learners.

    The scenarios of one family, such as those that differ in η alone, share each seed's draw.
    """

    families: Sequence[Sequence[int]]
    seeds: int
    adversaries: int
    learners: int

    def __len__(self) -> int:
        return self._starts[-1]

    def cell(self, game: int) -> Cell:
        family, seed, rest = self._split(game)
        scenario, rest = divmod(rest, self.adversaries * self.learners)
        return Cell(self.families[family][scenario], seed, *divmod(rest, self.learners))

    def draw(self, game: int) -> int:
        """The number of the game's draw."""
        family, seed, _ = self._split(game)
        return family * self.seeds + seed

    @cached_property
    def numbers(self) -> list[Indices]:
        """For each scenario, its games' numbers by seed, adversary and learner."""
        found: dict[int, Indices] = {}
        for family, (start, stop) in zip(self.families, pairwise(self._starts), strict=True):
            block = np.arange(start, stop).reshape(self.seeds, -1, self.adversaries, self.learners)
            found.update(zip(family, block.swapaxes(0, 1), strict=True))
        return [found[scenario] for scenario in sorted(found)]

    @cached_property
    def _starts(self) -> list[int]:
        games = self.seeds * self.adversaries * self.learners
        return [0, *accumulate(games * len(family) for family in self.families)]

    def _split(self, game: int) -> tuple[int, int, int]:
        family = bisect_right(self._starts, game) - 1
        a_seed = len(self.families[family]) * self.adversaries * self.learners
        return family, *divmod(game - self._starts[family], a_seed)
