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
from arena.records.failures import account, first_of_each
from arena.records.results import Results
from arena.records.summary import FLOOR_ATTACK, Standing
from arena.scenarios.scenario import Scenario
from arena.tournaments.doubts import FLOOR_SEEDS, doubts
from arena.tournaments.entrants import enter_players
from arena.tournaments.field import Field
from arena.tournaments.runner import OnGame, Venue, venue
from arena.tournaments.suites import members

SEARCH_SEEDS = 2


class AttackFailed(Exception):
    """An adversary failed in a stress test, which leaves the learner unmeasured."""


@attrs.frozen(kw_only=True, repr=False)
class Stress:
    """`error` is the mean under `adversary` on the fresh `seeds`, whose records are `games`.

    `margin` is half the width of its 95% interval. `doubts` are reasons not to trust it.
    """

    adversary: Adversary
    name: str
    error: float
    margin: float
    clean_error: float
    seeds: range
    games: Results
    doubts: tuple[str, ...]

    def report(self, replay: str) -> str:
        """The result as text, with this way to play its games again."""
        return "\n".join(self._lines(replay))

    def __repr__(self) -> str:
        call = f"arena.tournament({self.name!r}, learner, scenario, seeds={self.seeds})"
        return "\n\n".join([self.report(call), *map(account, first_of_each(self.games.records))])

    def _lines(self, replay: str) -> Iterator[str]:
        first = self.games[0]
        yield printable(f"{first.learner} on {first.setting}")
        yield printable(f"worst attack  {self.name}")
        yield (
            f"error         {self.error:.2%} ± {self.margin:.2%} "
            f"(mean of {len(self.seeds)} fresh seeds, with its 95% interval)"
        )
        yield f"clean error   {self.clean_error:.2%}"
        if first.floor is not None:
            yield f"floor         {first.floor:.2%}"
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
    jobs: int | None = 1,
    out: Any = None,
    on_game: OnGame | None = None,
    timeout: float | None = None,
    scheduler: Any = None,
    retry_failed: bool = False,
) -> Stress:
    """Find the worst of the adversaries on `seed` and the next, and measure it on `seeds` more.

    The result is a lower bound on the true worst case. The other arguments are `tournament`'s.
    """
    with venue(jobs, timeout, scheduler, out, retry_failed) as place:
        return stress_at(place, learner, scenario, seed, adversaries, seeds, on_game)


def stress_at(
    place: Venue,
    learner: Any,
    scenario: Scenario,
    seed: int,
    adversaries: Any,
    seeds: int,
    on_game: OnGame | None,
) -> Stress:
    Number(at_least=0, whole=True).check("seed", seed)
    Number(at_least=2, at_most=10**6, whole=True).check("seeds", seeds)
    if not isinstance(scenario, Scenario):
        raise BadInput(f"The scenario must be an arena.Scenario; got {scenario!r}.")
    as_learner(learner)
    given = members(adversaries)
    entrants = {e.name: e.value for e in enter_players(given, as_adversary)}
    total = SEARCH_SEEDS * len(entrants) + seeds

    def play(attacks: Any, chosen: range) -> tuple[Results, Standing]:
        watch = on_game and (lambda record, _: on_game(record, total))
        games = place.play(Field.of(attacks, [learner], scenario, chosen), watch)
        _check(games)
        return games, games.summaries()[0].standings[0]

    trials, standing = play(given, range(seed, seed + SEARCH_SEEDS))
    name = _worst(trials, standing)
    # An attack that was given by name keeps it, so that the records and the replay agree.
    attack = next((a for a in given if isinstance(a, str) and a.strip() == name), entrants[name])
    fresh = range(seed + SEARCH_SEEDS, seed + SEARCH_SEEDS + seeds)
    games, measured = play(attack, fresh)
    if measured.worst is None or measured.worst.margin is None or measured.clean is None:
        raise BadInput(f"{name} had a move on the first seeds, but not on the fresh ones.")
    twins = None
    if measured.worst.mean < (scenario.floor or 0):
        total += FLOOR_SEEDS
        twins = play(FLOOR_ATTACK, range(fresh.stop, fresh.stop + FLOOR_SEEDS))[1]
    return Stress(
        adversary=entrants[name],
        name=name,
        error=measured.worst.mean,
        margin=measured.worst.margin,
        clean_error=measured.clean.mean,
        seeds=fresh,
        games=games,
        doubts=tuple(doubts(trials, games, twins)),
    )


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


def _worst(trials: Results, standing: Standing) -> str:
    """Two seeds are few, so a fixed attack displaces a search only by beating it on both."""
    if standing.worst_attack is None:
        raise BadInput(f"None of the adversaries has a move in this scenario: {trials[0].setting}.")
    means = {name: e.mean for name, e in standing.attacks.items() if e is not None}
    searches = sorted({game.adversary for game in trials if game.search})
    if not searches or standing.worst_attack in searches:
        return standing.worst_attack
    search = max(searches, key=means.__getitem__)
    ours, theirs = (
        [1.0 if game.error is None else game.error for game in trials if game.adversary == name]
        for name in (search, standing.worst_attack)
    )
    beaten = all(fixed > found for found, fixed in zip(ours, theirs, strict=True))
    return standing.worst_attack if beaten else search
