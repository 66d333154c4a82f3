"""One case played once, with an eye on the player's inputs and on global random state."""

import pickle
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from itertools import count
from typing import Any

import attrs
import numpy as np

from arena.core.errors import Inapplicable
from arena.core.matrices import as_matrix, entries
from arena.core.sample import Sample
from arena.core.streams import stream
from arena.engine.game import Match
from arena.engine.nature import Nature
from arena.engine.oracle import Oracle
from arena.engine.referee import Move
from arena.engine.scoring import Scorer, as_halfspace, predict_on
from arena.engine.seat import Seat
from arena.engine.threads import one_thread
from arena.engine.view import View
from arena.players.contracts import Adversary, Learner
from arena.players.registry import as_learner
from arena.testing.cases import Case
from arena.testing.faults import WRITING, Fault, fault_of

TEST_POINTS = 400
_CLOCKS = ("time", "monotonic", "perf_counter", "now", "utcnow", "today", "localtime", "gmtime")


@attrs.frozen
class Outcome:
    """`result` is a digest of all that the player produced, or None if it had no move."""

    result: bytes | Fault | None
    error: float = attrs.field(default=0.0, eq=False)
    fits: int = attrs.field(default=0, eq=False)
    global_sources: tuple[str, ...] = attrs.field(default=(), eq=False)


class _Written(Exception):
    """An input has changed. The argument is its name."""


def watch(player: Adversary | Learner, case: Case) -> Outcome:
    """Play the case with this copy of its player."""
    nature, error, fits = Nature.draw(case.scenario, case.seed), 0.0, count()
    result: bytes | Fault | None
    # The verdict must not hang on whether the caller turns warnings into errors.
    with one_thread(), warnings.catch_warnings(action="ignore"), _global_random_state() as used:
        try:
            if isinstance(player, Adversary):
                # The score plays no part here, and would cost more than the game.
                match = Match(attrs.evolve(nature, score=Scorer(lambda: nature.clean)))
                game = match.play(_Watched(player, fits), as_learner(case.rival), 0.0)
                result = _digest(game.sample.X, game.sample.y, game.corrupted)
            else:
                result, error = _answer(player, case, nature)
        except Inapplicable:
            result = None
        except _Written as name:
            result = Fault(WRITING, f"It changed {name}. Work on a copy.")
        except (Exception, SystemExit) as raised:
            result = fault_of(raised, player)
    return Outcome(result, error, next(fits), tuple(used))


def reads_the_clock(player: Adversary | Learner, case: Case) -> bool:
    calls: set[str] = set()
    if sys.getprofile() is not None:
        # A profiler's hook cannot always be put back, so assume the worst.
        return True
    sys.setprofile(lambda _, event, called: calls.add(called.__name__ if event == "c_call" else ""))
    try:
        watch(player, case)
    finally:
        sys.setprofile(None)
    return any(name.removesuffix("_ns") in _CLOCKS for name in calls)


@attrs.frozen
class _Watched(Adversary):
    attacker: Adversary
    fits: Iterator[int]

    def plays_under(self, noise: str) -> bool:
        return self.attacker.plays_under(noise)

    def attack(self, view: View, rng: np.random.Generator) -> Move:
        def fit(sample: Sample, rehearse: Any = view.fit) -> Any:
            next(self.fits)
            return rehearse(sample)

        def inputs() -> dict[str, Any]:
            return {
                "view.sample": (view.sample.X, view.sample.y),
                "view.target": (view.target.weights, view.target.bias),
                "view.domain": (view.domain.low, view.domain.high, view.domain.radius or 0),
                "view.rows": (view.rows,),
            }

        view = attrs.evolve(view, fit=fit)
        with _unchanged(inputs):
            return self.attacker.attack(view, rng)


def _answer(learner: Learner, case: Case, nature: Nature) -> tuple[bytes | None, float]:
    """As in a game, but on a sample that may be deformed, and on few test points."""
    scenario, seat, test = case.scenario, Seat(learner), nature.held_out
    sample = Oracle(nature, case.rival).draw(scenario.samples)
    sample = (sample if case.deformation is None else case.deformation.apply(sample)).copy()
    if len(sample) < scenario.rounds:
        return None, 0.0
    if test is None:
        X = as_matrix(nature.distribution.draw(TEST_POINTS, sample.dim, stream(case.seed, "test")))
        test = sample.holding(X, nature.target.predict(X))
    first, *later = np.array_split(np.arange(len(sample)), scenario.rounds if seat.online else 1)
    parts = [sample[rows[0] : rows[-1] + 1] for rows in (first, *later)]
    with _unchanged(lambda: {"sample": (sample.X, sample.y), "the X of predict": (test.X,)}):
        answer = seat.learn(parts[0], stream(case.seed, "learner"))
        for index, part in enumerate(parts[1:], 1):
            answer = seat.update(answer, part, stream(case.seed, "learner", index))
        error = seat.score(answer, Scorer(lambda: test)).error
        seat.removed(answer, len(sample))
        linear = as_halfspace(answer)
        said = (linear.weights, linear.bias) if linear else (predict_on(answer, test),)
    return _digest(*said), error


@contextmanager
def _unchanged(inputs: Any) -> Iterator[None]:
    """numpy has ways past the read-only flag, so compare the values."""
    before = {name: _digest(*arrays) for name, arrays in inputs().items()}
    yield
    for name, arrays in inputs().items():
        if _digest(*arrays) != before[name]:
            raise _Written(name)


def _digest(*arrays: Any) -> bytes:
    return blake2b(b"".join(entries(as_matrix(array)).tobytes() for array in arrays)).digest()


@contextmanager
def _global_random_state() -> Iterator[list[str]]:
    """Put it back afterwards, and list the modules whose state had moved."""
    used: list[str] = []
    legacy: Any = np.random
    ours, pythons = legacy.get_state(legacy=False), random.getstate()
    try:
        yield used
    finally:
        now = legacy.get_state(legacy=False)
        used += ["np.random"] * (pickle.dumps(now) != pickle.dumps(ours))
        used += ["the module random"] * (random.getstate() != pythons)
        legacy.set_state(ours)
        random.setstate(pythons)
