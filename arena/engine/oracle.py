"""EX_η(f, D): the only way by which examples reach a learner."""

import time
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NoReturn
from weakref import WeakSet

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.errors import BadInput, Inapplicable
from arena.core.halfspace import Classifier, Halfspace
from arena.core.matrices import Indices, Mask, as_matrix, sealed
from arena.core.sample import Sample, join
from arena.core.streams import stream
from arena.engine.nature import Nature
from arena.engine.referee import Move, Referee
from arena.engine.view import History, NoLearner, Turn, View
from arena.players.contracts import Adversary, SearchReport
from arena.players.registry import as_adversary, name_of
from arena.scenarios.domain import Domain
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table

Rehearsal = Callable[[Sample], Classifier]


@attrs.frozen
class Bystander(Adversary):
    """Corrupts nothing, which gives the clean run."""

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        return view.flip([])


@attrs.frozen(eq=False)
class Script:
    """The moves of an adversary that never looked at the learner, which hold for any other."""

    moves: list[Move]
    search: SearchReport | None
    seconds: float


def _no_learner(sample: Sample) -> NoReturn:
    raise NoLearner("This oracle has no learner for the adversary to rehearse on.")


class Oracle:
    """Deals a scenario's examples, each round of them after the adversary has moved on it."""

    def __init__(self, scenario: Scenario | Nature, adversary: Any, seed: int = 0) -> None:
        """In place of a scenario and a seed, the engine passes the draw that games share."""
        self._nature = scenario if isinstance(scenario, Nature) else Nature.draw(scenario, seed)
        self._adversary = as_adversary(adversary)
        self._memory: dict[Any, Any] = {}
        self._turns: list[Turn] = []
        self._dealt: list[Sample] = []
        self._corrupted: list[Mask] = []
        self._size = self._drawn = 0
        self._looked, self._seconds = False, 0.0
        self.legal_samples = WeakSet[Sample]()
        """The samples that `view.after` has given, each of which a legal move would deal."""

    @property
    def target(self) -> Halfspace:
        return self._nature.target

    @property
    def corrupted(self) -> Mask:
        """Which of the examples drawn so far are corrupted."""
        return np.concatenate([np.zeros(0, dtype=bool), *self._corrupted])[: self._drawn]

    @property
    def search(self) -> SearchReport | None:
        """What the adversary says of its search, if it made one."""
        return self._memory.get(SearchReport)

    def draw(self, m: int) -> Sample:
        """The next m examples. Rounds are played as they are needed."""
        Number(at_least=0, whole=True).check("m", m)
        while (ready := self._size - self._drawn) < m or not self._dealt:
            if len(self._turns) == self._nature.scenario.rounds:
                raise BadInput(f"Cannot draw {m:,} examples: the scenario has {ready:,} left.")
            self._play(_no_learner)
        self._drawn += m
        return self.seen()[self._drawn - m : self._drawn]

    @property
    def script(self) -> Script | None:
        """The moves so far, unless the adversary has called `view.fit` or read the history."""
        moves = [turn.move for turn in self._turns]
        return None if self._looked else Script(moves, self.search, self._seconds)

    def next_round(self, rehearse: Rehearsal, script: Script | None = None) -> tuple[Sample, int]:
        """Play one round and draw it whole: its examples, and how many are corrupted."""
        self._play(rehearse, script)
        self._drawn = self._size
        return self._dealt[-1][:], len(self._turns[-1].move.y)

    def announce(self, hypothesis: Classifier) -> None:
        """Let the adversary know the learner's answer to the latest round."""
        self._turns[-1] = Turn(self._turns[-1].move, hypothesis)

    def seen(self) -> Sample:
        """The examples of every round so far."""
        self._dealt = [join(self._dealt)]
        return self._dealt[0][:]

    @cached_property
    def _rng(self) -> np.random.Generator:
        return stream(self._nature.seed, "adversary")

    @cached_property
    def _shown(self) -> tuple[Halfspace, Domain]:
        """The adversary gets copies, so that nothing it writes reaches this game or another."""
        return attrs.evolve(self._nature.target), attrs.evolve(self._nature.domain)

    def _play(self, rehearse: Rehearsal, script: Script | None = None) -> None:
        nature, scenario, index = self._nature, self._nature.scenario, len(self._turns)
        if not self._adversary.plays_under(scenario.noise):
            raise Inapplicable(
                f"{name_of(self._adversary)} has no move under {scenario.noise} noise."
            )
        rows = slice(*(scenario.samples * r // scenario.rounds for r in (index, index + 1)))
        referee = self._referee(nature.clean[rows], np.flatnonzero(nature.heads[rows]), index)
        move = self._ask(referee, rehearse) if script is None else script.moves[index]
        examples, corrupted = referee.apply(move)
        self._turns.append(Turn(move, None))
        self._dealt.append(examples)
        self._corrupted.append(corrupted)
        self._size += len(examples)

    def _ask(self, referee: Referee, rehearse: Rehearsal) -> Move:
        def fit(sample: Sample) -> Classifier:
            self._look()
            return rehearse(sample)

        view, start = self._view(referee, self._nature.scenario.rounds, fit), time.perf_counter()
        move = referee.accept(self._adversary.attack(view, self._rng))
        self._seconds += time.perf_counter() - start
        return move

    def _look(self) -> None:
        self._looked = True

    def _referee(self, clean: Sample, heads: Indices, index: int) -> Referee:
        nature = self._nature
        noise = nature.scenario.noise
        return Referee(self._adversary, noise, nature.domain, clean, heads, nature.seed, index)

    def _view(self, referee: Referee, rounds: int, rehearse: Rehearsal) -> View:
        nature, scenario = self._nature, self._nature.scenario

        def after(move: Move) -> Sample:
            examples, _ = referee.apply(referee.accept(move))
            self.legal_samples.add(
                whole := join([self.seen(), examples]) if referee.round else examples
            )
            return whole

        def mock(rng: np.random.Generator) -> View:
            if referee.round == rounds - 1:
                return self._view(referee, rounds, rehearse)
            start = scenario.samples * (referee.round + 1) // rounds
            count = scenario.samples - start
            if isinstance(scenario.source, Table):
                # A table's rows are known to the adversary already, though their order is not.
                later = nature.clean[start + rng.permutation(count)]
            else:
                X = as_matrix(nature.distribution.draw(count, scenario.dim, rng))
                later = nature.clean.holding(X, nature.target.predict(X))
            coins = np.sort(rng.choice(count, round(scenario.eta * count), replace=False))
            heads = np.append(referee.heads, len(referee.clean) + coins)
            rest = self._referee(join([referee.clean, later]), heads, referee.round)
            return self._view(rest, referee.round + 1, rehearse)

        target, domain = self._shown
        return View(
            dim=nature.clean.dim,
            target=target,
            distribution=nature.distribution,
            domain=domain,
            noise=scenario.noise,
            eta=scenario.eta,
            budget=referee.budget,
            rows=sealed(referee.open_rows),
            round=referee.round,
            rounds=rounds,
            history=History(self._turns, self._look),
            memory=self._memory,
            # A copy, since numpy has ways past the read-only flag. Most attacks never ask for it.
            sample=cache(referee.clean.copy),
            cache=nature.cache if scenario.rounds == 1 else {},
            after=after,
            fit=rehearse,
            error=nature.rehearsal_score,
            mock=mock,
        )
