"""`assert_tolerates`: Hypothesis hunts for an attack, and fresh seeds confirm it."""

import statistics
import textwrap
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import attrs
import hypothesis
from hypothesis import Phase, Verbosity, configuration, core
from hypothesis.errors import NoSuchExample, Unsatisfiable
from scipy.special import stdtrit

from arena.core.checks import Number
from arena.core.errors import BadInput, Inapplicable
from arena.core.frames import own_traceback
from arena.engine.game import Match
from arena.engine.nature import Nature
from arena.engine.oracle import Bystander
from arena.engine.retelling import Source, replay_program
from arena.engine.threads import one_thread
from arena.players.contracts import Adversary, Learner
from arena.players.registry import as_adversary, as_learner, name_of
from arena.scenarios.scenario import Scenario
from arena.testing.hideouts import fingerprint
from arena.testing.strategies import adversaries as attacks
from arena.tournaments.stress import AttackFailed

LOOKS = (5, 10, 20)
"""After how many fresh seeds a failure may count as confirmed."""
CONFIDENCE = 0.995
RATES = 10
"""η shrinks in this many steps."""
LAST_RESORT = "auto(fits=40)"


def assert_tolerates(
    learner: Any,
    *,
    eta: float | None = None,
    max_error: float,
    scenario: Scenario | None = None,
    among: Any = None,
    max_examples: int = 60,
    seed: int | None = None,
) -> None:
    """Raise `AssertionError` if an attack at rate `eta` takes the mean error above `max_error`.

    The scenario is Gaussian, with 2,000 examples in 10 dimensions, and gives `eta` if that is left
    out. Hypothesis tries `max_examples` of `adversaries(scenario, among=among)`; with no `among`, a
    short `auto` has the last try. `seed` is pytest's `--hypothesis-seed`, or else 0.
    """
    __tracebackhide__ = True
    Number(above=0, below=1).check("max_error", max_error)
    Number(at_least=1, whole=True).check("max_examples", max_examples)
    scenario = Scenario(dim=10, samples=2000) if scenario is None else scenario
    strategy = attacks(scenario, among=among)
    scenario = scenario if eta is None else attrs.evolve(scenario, eta=eta)
    random = Random(core.global_force_seed or 0 if seed is None else seed)
    hunt = Hunt(as_learner(learner), scenario, max_error, 100 * random.randrange(10_000))
    with one_thread():
        if hunt.confirms(Bystander(), scenario.eta):
            raise AssertionError(hunt.report(Bystander(), scenario.eta, learner))
        attack = _find(strategy, hunt, max_examples, random)
        if attack is None and among is None and hunt.breaks(as_adversary(LAST_RESORT)):
            attack = as_adversary(LAST_RESORT)
        if attack is not None:
            raise AssertionError(hunt.report(attack, hunt.least_rate(attack), learner))
    if not hunt.attacked:
        raise BadInput(f"No attack corrupted a row, so nothing was tested: {scenario}.")


@attrs.define
class Hunt:
    """Attacks are tried on `seed`, and confirmed on the seeds after it."""

    learner: Learner
    scenario: Scenario
    max_error: float
    seed: int
    attacked: bool = False
    _crashes: dict[Any, str] = attrs.Factory(dict)
    _errors: dict[Any, float] = attrs.Factory(dict)

    def breaks(self, attack: Adversary) -> bool:
        error = self.error(attack, self.scenario.eta, self.seed)
        return error > self.max_error and self.confirms(attack, self.scenario.eta)

    def confirms(self, attack: Adversary, eta: float) -> bool:
        return bool(self._evidence(attack, eta))

    def _evidence(self, attack: Adversary, eta: float) -> list[float]:
        """Errors that pass a one-sided t-test. It takes more seeds while their mean is too high."""
        for count in LOOKS:
            errors = [self.error(attack, eta, self.seed + 1 + index) for index in range(count)]
            excess = statistics.fmean(errors) - self.max_error
            if excess <= 0:
                break
            if excess > stdtrit(count - 1, CONFIDENCE) * statistics.stdev(errors) / count**0.5:
                return errors
        return []

    def least_rate(self, attack: Adversary) -> float:
        top = self.scenario.eta
        rates = [*(float(f"{top * step / RATES:.3g}") for step in range(1, RATES)), top]
        return rates[bisect_left(rates, True, hi=RATES - 1, key=lambda e: self.confirms(attack, e))]

    def error(self, attack: Adversary, eta: float, seed: int) -> float:
        key = _key(attack, eta), seed
        if key not in self._errors:
            self._errors[key] = self._play(attack, eta, seed)
        return self._errors[key]

    def _play(self, attack: Adversary, eta: float, seed: int) -> float:
        scenario = attrs.evolve(self.scenario, eta=eta)
        match = Match(Nature.draw(scenario, seed))
        try:
            game = match.play(deepcopy(attack), deepcopy(self.learner), clean_error=0.0)
        except Exception as error:
            if match.to_move == "learner":
                if isinstance(attack, Bystander):
                    raise
                self._crashes[_key(attack, eta)] = own_traceback(error)
                return 1.0
            if isinstance(error, Inapplicable):
                return 0.0
            replay = replay_program(attack, self.learner, scenario, seed)
            raise AttackFailed(f"{name_of(attack)} failed. Replay:\n{replay}") from error
        self.attacked |= bool(game.corrupted.any())
        return game.error

    def report(self, attack: Adversary, eta: float, given: Any) -> str:
        errors, source = self._evidence(attack, eta), Source()
        name = given if isinstance(given, str) else name_of(self.learner)
        figure = f"{statistics.fmean(errors):.1%} over {len(errors)} fresh seeds"
        clean = isinstance(attack, Bystander)
        if clean:
            lines = [
                f"The clean error of {name} is already above {self.max_error:.1%}: it is {figure}, "
                "with no attack. Raise max_error, or give the scenario more examples."
            ]
        else:
            lines = [
                f"{name} does not tolerate eta={self.scenario.eta:g}. At eta={eta:g}, "
                f"{name_of(attack)} takes its mean error to {figure}, above {self.max_error:.1%}."
            ]
        if crash := self._crashes.get(_key(attack, eta)):
            lines.append(f"The learner failed, which counts as error 100%:\n{crash}")
        players = source.player("random-flips" if clean else attack), source.player(given)
        program = source.program(
            f"scenario = {source.of(attrs.evolve(self.scenario, eta=eta))}",
            f"seeds = range({self.seed + 1}, {self.seed + 1 + len(errors)})",
            f"games = [arena.play({', '.join(players)}, scenario, seed) for seed in seeds]",
            f"error = sum(game.{'clean_' * clean}error for game in games) / len(games)",
            f"assert error <= {self.max_error}, error",
        )
        return "\n".join([*lines, "To reproduce:", "", textwrap.indent(program, "    ")])


def _key(attack: Adversary, eta: float) -> Any:
    return fingerprint(attack), eta


def _find(strategy: Any, hunt: Hunt, max_examples: int, random: Random) -> Adversary | None:
    settings = hypothesis.settings(
        max_examples=max_examples,
        phases=[Phase.generate, Phase.target, Phase.shrink],
        database=None,
        deadline=None,
        verbosity=Verbosity.quiet,
    )

    def breaks(attack: Adversary) -> bool:
        hypothesis.target(hunt.error(attack, hunt.scenario.eta, hunt.seed))
        return hunt.breaks(attack)

    try:
        with _no_litter():
            found: Adversary = hypothesis.find(strategy, breaks, settings=settings, random=random)
    except (NoSuchExample, Unsatisfiable):
        return None
    return found


@contextmanager
def _no_litter() -> Iterator[None]:
    """Even with no database, Hypothesis keeps a cache in the working folder."""
    home = configuration.storage_directory(intent_to_write=False).path
    with TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(home)
