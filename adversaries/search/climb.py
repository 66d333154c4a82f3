"""Local refinement of one trial: its parameters, its direction and its luck."""

from collections import deque

import attrs
import numpy as np

from adversaries.search.trials import Plan, Rehearsals, Trial
from adversaries.search.variation import stepped
from arena.core.matrices import Array, unit
from arena.players.knobs import knobs

# A randomised learner's error on one move is known well enough after this many fits.
MOST_REPEATS = 6


class Climb:
    """A (1+1) search. A step that gains is taken again, and one that loses is tried backward.

    A filter makes a cliff: the harm grows until the attack is caught. Steps are therefore of all
    sizes, and mostly move one knob at a time.
    """

    def __init__(self, best: Trial, rehearsals: Rehearsals, rng: np.random.Generator) -> None:
        self._rehearsals, self._rng = rehearsals, rng
        self._leaders = deque([best], maxlen=3)
        self._steerable = True
        self._aimed: Trial | None = None
        self._tried = [best.plan.attack]
        self.randomised = False
        self.hints: list[Array] = []
        """Headings to try before anything else."""

    @property
    def best(self) -> Trial:
        """The latest to gain, unless more fits have shown that it was only lucky."""
        return max(self._leaders, key=lambda trial: trial.harm)

    def advance(self) -> None:
        """Spend at least one fit, unless the step leads nowhere new."""
        plan, rng = self.best.plan, self._rng
        count = len(list(knobs(plan.attack)))
        if self.hints:
            self._offer(attrs.evolve(plan, space=plan.space.aimed(self.hints.pop())))
        elif self.randomised and len(self.best.errors) < MOST_REPEATS and rng.random() < 0.3:
            self._rehearsals.score(self.best)
        elif self._unaimed and (self._aimed is None or rng.random() < 0.25):
            self._aim()
        elif not count or rng.random() < (0.1 if plan.space.isotropic else 0.35):
            self._veer()
        else:
            step = np.zeros(count)
            moving = rng.permutation(count)[: rng.choice([1, 1, 2])]
            step[moving] = rng.choice([-1, 1], len(moving)) * self._size(len(moving))
            if not self._walk(step):
                self._walk(-step)

    @property
    def _unaimed(self) -> bool:
        return self._steerable and self._aimed is not self.best

    def _size(self, count: int) -> Array:
        return np.exp(self._rng.uniform(np.log(0.03), 0, count))

    def _walk(self, step: Array) -> bool:
        start = self.best
        while True:
            attack = stepped(self.best.plan.attack, step)
            if attack in self._tried:
                break
            self._tried.append(attack)
            if not self._offer(attrs.evolve(self.best.plan, attack=attack)):
                break
            step = 1.5 * step
        return self.best is not start

    def _aim(self) -> None:
        """Push the learner farther the way that it has gone."""
        while self.best.answer is not None:
            plan, before = self.best.plan, self.best.harm
            self._offer(attrs.evolve(plan, space=plan.space.aimed(self.best.answer)))
            if self.best.harm <= 1.01 * before:
                break
        self._aimed = self.best

    def _veer(self) -> None:
        plan, rng = self.best.plan, self._rng
        if rng.random() < 0.25 or not self._steerable:
            self._offer(attrs.evolve(plan, seed=int(rng.integers(2**63))))
            return
        step = 1.5 * self._size(1) ** 0.7 * unit(rng.standard_normal(plan.space.dim))
        used = self._rehearsals.used
        for sign in (1, -1):
            space = plan.space.aimed(plan.space.heading + sign * step)
            if self._offer(attrs.evolve(plan, space=space)):
                return
        # Where other headings make no new move, only the attack's luck can be varied.
        self._steerable = self._rehearsals.used > used

    def _offer(self, plan: Plan) -> bool:
        """Keep the plan if it does better; against a randomised learner, more than once."""
        trial = self._rehearsals.run(plan)
        if trial is None:
            return False
        repeats = min(len(self.best.errors) + 1, 3) if self.randomised else 1
        while trial.harm > self.best.harm and len(trial.errors) < repeats:
            self._rehearsals.score(trial)
        if trial.harm <= self.best.harm:
            return False
        self._leaders.append(trial)
        return True
