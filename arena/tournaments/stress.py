"""The worst attack on one learner: found on some seeds, and measured on others."""

import textwrap
from collections.abc import Iterator
from typing import Any

import attrs

from arena.core.checks import Number
from arena.core.errors import BadInput
from arena.core.text import printable
from arena.players.contracts import Adversary
from arena.players.registry import as_adversary, as_learner
from arena.records.failures import account
from arena.records.record import Record
from arena.records.results import Results
from arena.records.summary import FLOOR_ATTACK, Estimate, Standing
from arena.scenarios.scenario import Scenario
from arena.tournaments.doubts import FLOOR_SEEDS, doubts, objections
from arena.tournaments.entrants import Entrant, enter_players
from arena.tournaments.field import Field
from arena.tournaments.runner import OnGame, Venue, venue

SEARCH_SEEDS = 2
MOST_SEEDS = 40
"""A gate that is too close to call takes more fresh seeds, up to this many."""


class AttackFailed(Exception):
    """An adversary failed in a stress test, which leaves the learner unmeasured."""


@attrs.frozen(kw_only=True, repr=False)
class Stress:
    """`error` is the mean under `adversary` on the fresh `seeds`, whose records are `games`.

    `margin` is half the width of its 95% interval. `doubts` are reasons not to trust it.
    `failures` are the games that the learner failed, on any seed. `objections` say why the test
    has not `passed`.
    """

    adversary: Adversary
    name: str
    error: float
    margin: float
    clean_error: float
    seeds: range
    games: Results
    failures: tuple[Record, ...]
    doubts: tuple[str, ...]
    objections: tuple[str, ...]

    @property
    def passed(self) -> bool:
        """The learner failed no game, and its error was shown to be at most any `max_error`."""
        return not self.objections

    def report(self, replay: str) -> str:
        """The result as text, with this way to play its games again."""
        return "\n".join(self._lines(replay))

    def __repr__(self) -> str:
        call = f"arena.tournament({self.name!r}, learner, scenario, seeds={self.seeds})"
        objections = map(printable, self.objections)
        return "\n\n".join([self.report(call), *objections, *map(account, self.failures[:1])])

    def _lines(self, replay: str) -> Iterator[str]:
        first, interval = self.games[0], _error(self.games).interval(2, "%")
        yield printable(f"{first.learner} on {first.setting}")
        yield printable(f"worst attack  {self.name}")
        yield (
            f"error         {self.error:.2%} {interval} "
            f"(mean of {len(self.seeds)} fresh seeds, with its 95% interval)"
        )
        yield f"clean error   {self.clean_error:.2%}"
        if first.floor is not None:
            weak = _standing(self.games).weakly_attacked
            warning = " (the true worst case is at least this, so these attacks are too weak)"
            yield f"floor         {first.floor:.2%}{warning * weak}"
        if searches := [(game, game.search) for game in self.games if game.search]:
            yield "\nThe attack adapts to each sample. It settled on:"
            for game, search in searches:
                yield printable(f"  seed {game.seed}, {game.error:.2%}: {search['chosen']}")
        yield f"\nReplay:\n  {replay}"
        for doubt in self.doubts:
            yield "\n" + textwrap.fill(printable(f"Doubtful: {doubt}"), 100, break_on_hyphens=False)


def stress(
    learner: Any,
    scenario: Scenario,
    seed: int = 0,
    *,
    adversaries: Any = "standard",
    seeds: int = 5,
    max_error: float | None = None,
    jobs: int | None = 1,
    out: Any = None,
    on_game: OnGame | None = None,
    timeout: float | None = None,
    scheduler: Any = None,
    retry_failed: bool = False,
) -> Stress:
    """Find the worst of the adversaries on `seed` and the next, and measure it on `seeds` more.

    The result is a lower bound on the true worst case. With `max_error` it is a gate: check its
    `passed`. The other arguments are `tournament`'s.
    """
    with venue(jobs, timeout, scheduler, out, retry_failed) as place:
        return stress_at(place, learner, scenario, seed, adversaries, seeds, max_error, on_game)


def stress_at(
    place: Venue,
    learner: Any,
    scenario: Scenario,
    seed: int,
    adversaries: Any,
    seeds: int,
    max_error: float | None,
    on_game: OnGame | None,
) -> Stress:
    Number(at_least=0, whole=True).check("seed", seed)
    Number(at_least=2, at_most=10**6, whole=True).check("seeds", seeds)
    Number(above=0, below=1, optional=True).check("max_error", max_error)
    if not isinstance(scenario, Scenario):
        raise BadInput(f"The scenario must be an arena.Scenario; got {scenario!r}.")
    as_learner(learner)
    field = Field.of(adversaries, [learner], scenario, 1)
    total, played = SEARCH_SEEDS * len(field.adversaries) + seeds, list[Record]()

    def play(attacks: list[Entrant[Adversary]], chosen: range) -> Results:
        watch = on_game and (lambda record, _: on_game(record, total))
        part = attrs.evolve(field, adversaries=attacks, seeds=chosen)
        games = place.play(part, watch, resume=max_error is None)
        _check(games)
        played.extend(games)
        return games

    trials = play(field.adversaries, range(seed, seed + SEARCH_SEEDS))
    attack = {entrant.name: entrant for entrant in field.adversaries}[_worst(trials)]
    fresh = range(seed + SEARCH_SEEDS, seed + SEARCH_SEEDS + seeds)
    games = play([attack], fresh)
    while _may_yet_pass(_error(games), max_error) and not any(game.lost for game in played):
        more = range(fresh.stop, fresh.start + min(2 * len(fresh), MOST_SEEDS))
        total, fresh = total + len(more), range(fresh.start, more.stop)
        rest = play([attack], more)
        games = Results([*games, *rest], games.plans + rest.plans, place.folder.planes)
    error, standing, twins = _error(games), _standing(games), None
    if error.mean < (scenario.floor or 0):
        total += FLOOR_SEEDS
        twin = enter_players(FLOOR_ATTACK, as_adversary)
        twins = _standing(play(twin, range(fresh.stop, fresh.stop + FLOOR_SEEDS)))
    assert error.margin is not None
    assert standing.clean is not None
    return Stress(
        adversary=attack.value,
        name=attack.name,
        error=error.mean,
        margin=error.margin,
        clean_error=standing.clean.mean,
        seeds=fresh,
        games=games,
        failures=tuple(game for game in played if game.faulty),
        doubts=tuple(doubts(trials, games, twins)),
        objections=tuple(objections(played, games, error, max_error)),
    )


def _standing(games: Results) -> Standing:
    return games.summaries()[0].standings[0]


def _error(games: Results) -> Estimate:
    [(name, error)] = _standing(games).attacks.items()
    if error is None or error.margin is None:
        raise BadInput(f"{name} had a move on the first seeds, but not on the fresh ones.")
    return error


def _may_yet_pass(error: Estimate, bound: float | None) -> bool:
    """Whether more seeds could show that the error is below the bound."""
    undecided = bound is not None and error.mean <= bound and error.may_exceed(bound)
    return undecided and error.seeds < MOST_SEEDS


def _check(games: Results) -> None:
    """A game that is missing might have been the worst, so no figure is given without it."""
    for game in games:
        error: Exception
        if game.culprit == "adversary" and game.faulty:
            error = AttackFailed(f"{game.adversary} failed on seed {game.seed}. {game.message}")
        elif game.culprit == "learner" and (game.clean_error is None or not game.faulty):
            fault = (
                "timed out with no attack"
                if game.status == "timeout"
                else "cannot play this scenario"
            )
            error = BadInput(f"{game.learner} {fault}. {game.message}")
        else:
            continue
        if game.faulty:
            error.add_note(account(game))
        raise error


def _worst(trials: Results) -> str:
    """Two seeds are few, so a fixed attack displaces a search only by beating it on both."""
    means = {name: e.mean for name, e in sorted(_standing(trials).attacks.items()) if e is not None}
    if not means:
        raise BadInput(f"None of the adversaries has a move in this scenario: {trials[0].setting}.")
    if lost := [game.adversary for game in trials if game.lost]:
        return max(lost, key=means.__getitem__)
    worst = max(means, key=means.__getitem__)
    searches = sorted({game.adversary for game in trials if game.search})
    if not searches or worst in searches:
        return worst
    search = max(searches, key=means.__getitem__)
    ours, theirs = (
        [game.error or 0 for game in trials if game.adversary == name] for name in (search, worst)
    )
    beaten = all(fixed > found for found, fixed in zip(ours, theirs, strict=True))
    return worst if beaten else search
