"""`assert_tolerates`: Hypothesis hunts for an attack, and fresh seeds confirm it."""

import statistics
import textwrap
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import filterfalse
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
from arena.records.summary import LABELS_ONLY, Estimate
from arena.scenarios.scenario import Scenario
from arena.testing.hideouts import fingerprint
from arena.testing.strategies import adversaries as attacks
from arena.tournaments.stress import AttackFailed

LOOKS = (5, 10, 20, 40, 80, 160)
"""After how many fresh seeds an attack is judged. While Hypothesis hunts, only the first few."""
QUICK_LOOKS = 3
LEAST_GAMES = 20
"""To clear an attack, so that a crash in one game of four goes unseen once in 300 calls."""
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
    """Raise `AssertionError` unless the mean error at rate `eta` is shown to be within the bound.

    The scenario is Gaussian, with 2,000 examples in 10 dimensions, and gives `eta` if that is left
    out. Hypothesis tries `max_examples` of `adversaries(scenario, among=among)`; with no `among`, a
    short `auto` has the last try. A game that the learner fails is a failure. `seed` is pytest's
    `--hypothesis-seed`, or else 0.
    """
    __tracebackhide__ = True
    Number(above=0, below=1).check("max_error", max_error)
    Number(at_least=1, whole=True).check("max_examples", max_examples)
    scenario = Scenario(dim=10, samples=2000) if scenario is None else scenario
    strategy = attacks(scenario, among=among)
    scenario = scenario if eta is None else attrs.evolve(scenario, eta=eta)
    # Where pytest puts `--hypothesis-seed` is no public name.
    random = Random(getattr(core, "global_force_seed", None) or 0 if seed is None else seed)
    hunt = Hunt(as_learner(learner), scenario, max_error, 100 * random.randrange(10_000))
    with one_thread():
        if hunt.confirms(Bystander(), scenario.eta):
            raise AssertionError(hunt.report(Bystander(), scenario.eta, learner))
        attack = _find(strategy, hunt, max_examples, random)
        if attack is None:
            last = [as_adversary(LAST_RESORT)] * (among is None)
            attack = next(filterfalse(hunt.clears, [*hunt.strongest(), *last]), None)
        if attack is not None:
            raise AssertionError(hunt.report(attack, hunt.least_rate(attack), learner))
        clean = Match(Nature.draw(scenario, hunt.seed)).clean_run(hunt.learner)
    if not hunt.attacked:
        raise BadInput(f"No attack corrupted a row, so nothing was tested: {scenario}.")
    if clean.labels_only(scenario.noise):
        raise BadInput(f"The learner cannot be tested: {LABELS_ONLY}.")


@attrs.define
class Hunt:
    """Attacks are tried on `seed`, and measured on the seeds after it."""

    learner: Learner
    scenario: Scenario
    max_error: float
    seed: int
    attacked: bool = False
    _tried: list[tuple[float, Adversary]] = attrs.Factory(list)
    _crashes: dict[Any, tuple[int, str]] = attrs.Factory(dict)
    _errors: dict[Any, dict[int, float]] = attrs.Factory(dict)

    def breaks(self, attack: Adversary) -> bool:
        eta = self.scenario.eta
        self._tried.append((error := self.error(attack, eta, self.seed), attack))
        return error > self.max_error and self.confirms(attack, eta)

    def strongest(self) -> list[Adversary]:
        """Of each kind of attack that was tried, the one that did most harm. The worst is first."""
        kinds: dict[type, Adversary] = {}
        for _, attack in sorted(self._tried, key=lambda pair: -pair[0]):
            kinds.setdefault(type(attack), attack)
        return list(kinds.values())

    def confirms(self, attack: Adversary, eta: float) -> bool:
        """Whether the learner fails a game, or a t-test puts its mean error above the bound."""
        for errors in self._samples(attack, eta, LOOKS[:QUICK_LOOKS]):
            if _key(attack, eta) in self._crashes or self._is_above(errors):
                return True
            if statistics.fmean(errors) <= self.max_error:
                break
        return False

    def clears(self, attack: Adversary) -> bool:
        """Whether the learner fails no game, and its error's interval ends below the bound."""
        # A search trains the learner many times in each game.
        least = LOOKS[0] if name_of(attack) == LAST_RESORT else LEAST_GAMES
        for errors in self._samples(attack, self.scenario.eta, LOOKS):
            if _key(attack, self.scenario.eta) in self._crashes or self._is_above(errors):
                break
            if len(errors) >= least and not Estimate.of(errors).may_exceed(self.max_error):
                return True
        return False

    def _samples(
        self, attack: Adversary, eta: float, looks: Sequence[int]
    ) -> Iterator[list[float]]:
        for count in looks:
            yield [self.error(attack, eta, self.seed + 1 + index) for index in range(count)]

    def _is_above(self, errors: list[float]) -> bool:
        spread = stdtrit(len(errors) - 1, CONFIDENCE) * statistics.stdev(errors)
        return bool(statistics.fmean(errors) - self.max_error > spread / len(errors) ** 0.5)

    def least_rate(self, attack: Adversary) -> float:
        top = self.scenario.eta
        rates = [*(float(f"{top * step / RATES:.3g}") for step in range(1, RATES)), top]
        return rates[bisect_left(rates, True, hi=RATES - 1, key=lambda e: self.confirms(attack, e))]

    def error(self, attack: Adversary, eta: float, seed: int) -> float:
        errors = self._errors.setdefault(_key(attack, eta), {})
        if seed not in errors:
            errors[seed] = self._play(attack, eta, seed)
        return errors[seed]

    def _play(self, attack: Adversary, eta: float, seed: int) -> float:
        scenario = attrs.evolve(self.scenario, eta=eta)
        match = Match(Nature.draw(scenario, seed))
        try:
            game = match.play(deepcopy(attack), deepcopy(self.learner), clean_error=0.0)
        except Exception as error:
            if match.to_move == "learner":
                if isinstance(attack, Bystander):
                    raise
                self._crashes.setdefault(_key(attack, eta), (seed, own_traceback(error)))
                return 1.0
            if isinstance(error, Inapplicable):
                return 0.0
            replay = replay_program(attack, self.learner, scenario, seed)
            raise AttackFailed(f"{name_of(attack)} failed. Replay:\n{replay}") from error
        self.attacked |= bool(game.corrupted.any())
        return game.error

    def report(self, attack: Adversary, eta: float, given: Any) -> str:
        name, source = given if isinstance(given, str) else name_of(self.learner), Source()
        errors = [e for seed, e in self._errors[_key(attack, eta)].items() if seed > self.seed]
        seeds = range(self.seed + 1, self.seed + 1 + len(errors))
        figure = f"{statistics.fmean(errors):.1%} over {len(errors)} fresh seeds"
        verdict = f"{name} does not tolerate eta={self.scenario.eta:g}. At eta={eta:g},"
        if clean := isinstance(attack, Bystander):
            text = (
                f"The clean error of {name} is already above {self.max_error:.1%}: it is {figure}, "
                "with no attack. Raise max_error, or give the scenario more examples."
            )
        elif crash := self._crashes.get(_key(attack, eta)):
            seeds = range(crash[0], crash[0] + 1)
            text = f"{verdict} it fails under {name_of(attack)}:\n{crash[1]}"
        elif self._is_above(errors):
            text = (
                f"{verdict} {name_of(attack)} takes its mean error to {figure}, above "
                f"{self.max_error:.1%}."
            )
        else:
            text = (
                f"{name} is not shown to tolerate eta={eta:g}. {name_of(attack)} takes its mean "
                f"error to {figure}, which is too close to {self.max_error:.1%} to call. Loosen "
                "max_error, or give the scenario more examples."
            )
        players = source.player("random-flips" if clean else attack), source.player(given)
        program = source.program(
            f"scenario = {source.of(attrs.evolve(self.scenario, eta=eta))}",
            f"seeds = {seeds}",
            f"games = [arena.play({', '.join(players)}, scenario, seed) for seed in seeds]",
            f"error = sum(game.{'clean_' * clean}error for game in games) / len(games)",
            f"assert error <= {self.max_error}, error",
        )
        return "\n".join([text, "To reproduce:", "", textwrap.indent(program, "    ")])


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
