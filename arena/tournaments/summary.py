"""From records to standings: means over seeds, worst cases and the test against the floor."""

import json
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from arena.tournaments.records import Record

FLOOR_ATTACK = "twin"
FLOOR_TEST_LEVEL = 0.01


@attrs.frozen
class Estimate:
    """A mean over seeds, with half the width of its 95% t-interval if there are two or more."""

    mean: float
    margin: float | None
    seeds: int

    @classmethod
    def of(cls, errors: Sequence[float]) -> "Estimate":
        from scipy.special import stdtrit

        n, mean = len(errors), statistics.fmean(errors)
        if n < 2:
            return cls(mean, None, n)
        variance = math.fsum((error - mean) ** 2 for error in errors) / (n - 1)
        return cls(mean, float(stdtrit(n - 1, 0.975)) * math.sqrt(variance / n), n)


@attrs.frozen
class ClassStanding:
    """The error on one class: clean, and under the adversary that is worst for this class."""

    clean: Estimate | None
    worst: Estimate | None
    worst_attack: str | None


@attrs.frozen
class Standing:
    """One learner in one scenario.

    `worst` is the largest mean under any one adversary, and so a lower bound on the true worst
    case. It is None for an unranked learner. `attacks` holds None where no game gave an error.
    """

    learner: str
    clean: Estimate | None
    attacks: dict[str, Estimate | None]
    worst: Estimate | None
    worst_attack: str | None
    below_floor: bool
    notes: list[str]
    """What the learner said about its fits, once for each game in which it did."""
    classes: dict[str, ClassStanding]
    """For a table, by label."""
    untested: list[str]
    """Attacks that another learner met and this one did not, which leave it unranked."""
    games: list[Record] = attrs.field(eq=False, repr=False)

    @property
    def failures(self) -> list[Record]:
        """The games that the learner lost by its own fault."""
        return [game for game in self.games if game.faulty and game.culprit == "learner"]

    @property
    def spoilt(self) -> set[str]:
        """The attacks under which either player failed."""
        return {game.adversary for game in self.games if game.faulty}


@attrs.frozen
class Summary:
    """One scenario: its learners from best to worst, and the games that did not end well."""

    setting: str
    floor: float | None
    standings: list[Standing]
    unfinished: list[Record]
    constant: Estimate | None
    """For a table, the error of always answering with the commoner class."""

    @property
    def attacks(self) -> list[str]:
        return list(dict.fromkeys(name for s in self.standings for name in s.attacks))

    @property
    def ranked(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.worst is not None]

    @property
    def recipe(self) -> dict[str, Any]:
        """The scenario's settings."""
        return dict(self.standings[0].games[0].recipes["scenario"])

    @property
    def eta(self) -> float:
        return self.standings[0].games[0].eta

    def __getitem__(self, learner: str) -> Standing:
        return {standing.learner: standing for standing in self.standings}[learner]


def summarise(records: Iterable[Record]) -> list[Summary]:
    # A game that was played twice is still one observation.
    latest = list({record.id: record for record in records}.values())
    latest = _numbering_namesakes(_numbering_namesakes(latest, "adversary"), "learner")
    scenarios = _group(latest, lambda r: r.setting + json.dumps(r.recipes["scenario"]))
    return [_summary(games) for games in scenarios.values()]


def significantly_below(errors: Sequence[float], floor: float) -> bool:
    """A one-sided sign test, for errors under `twin`.

    The errors against a target and against its twin add up to at least twice the floor, and the
    learner cannot tell which it faces. So each game falls below the floor with probability at most
    1/2, whatever the learner. A t-test would be fooled by a learner that picks one of the two.
    """
    below, n = sum(error < floor for error in errors), len(errors)
    return bool(sum(math.comb(n, k) for k in range(below, n + 1)) / 2**n <= FLOOR_TEST_LEVEL)


def _summary(games: list[Record]) -> Summary:
    field = list(dict.fromkeys(game.adversary for game in games))
    constant = {g.seed: g.constant_error for g in games if g.constant_error is not None}
    labels = sorted({label for g in games for label in g.clean_class_errors}) if constant else []
    standings = [
        _standing(own, field, labels) for own in _group(games, lambda r: r.learner).values()
    ]
    standings.sort(key=lambda s: (math.inf if s.worst is None else s.worst.mean, s.learner))
    unfinished = [game for game in games if game.status != "ok"]
    return Summary(
        games[0].setting, games[0].floor, standings, unfinished, _estimate(constant.values())
    )


def _estimate(errors: Iterable[float]) -> Estimate | None:
    return Estimate.of(found) if (found := list(errors)) else None


def _standing(games: list[Record], field: list[str], labels: Sequence[str] = ()) -> Standing:
    by_attack = _group(games, lambda game: game.adversary)
    errors = {name: _errors(played) for name, played in by_attack.items()}
    attacks = {name: _estimate(found) for name, found in errors.items()}
    means = {name: estimate.mean for name, estimate in attacks.items() if estimate is not None}
    # A failure never flatters: the game that is missing might have been the worst.
    excused = any(g.culprit == "learner" and g.status == "inapplicable" for g in games)
    untested = [name for name in field if name not in attacks]
    unranked = excused or untested or any(g.culprit == "adversary" and g.faulty for g in games)
    worst_attack = None if unranked or not means else max(sorted(means), key=means.__getitem__)
    clean = {g.seed: g.clean_error for g in games if g.clean_error is not None or g.faulty}
    clean_errors = [1.0 if error is None else error for error in clean.values()]
    floor = games[0].floor
    return Standing(
        learner=games[0].learner,
        clean=_estimate(clean_errors),
        attacks=attacks,
        worst=None if worst_attack is None else attacks[worst_attack],
        worst_attack=worst_attack,
        below_floor=significantly_below(errors.get(FLOOR_ATTACK, []), floor or 0.0),
        notes=[game.message for game in games if game.status == "ok" and game.message],
        classes={label: _class_standing(games, field, label) for label in labels},
        untested=untested,
        games=games,
    )


def _class_standing(games: list[Record], field: list[str], label: str) -> ClassStanding:
    """The same ranking, as if this class were all that counted."""
    standing = _standing(
        [
            attrs.evolve(
                g, error=g.class_errors.get(label), clean_error=g.clean_class_errors.get(label)
            )
            for g in games
        ],
        field,
    )
    return ClassStanding(standing.clean, standing.worst, standing.worst_attack)


def _errors(games: list[Record]) -> list[float]:
    """A learner's failed game counts as error 1."""
    lost = [1.0 for game in games if game.faulty and game.culprit == "learner"]
    return [game.error for game in games if game.error is not None] + lost


def _numbering_namesakes(games: list[Record], role: str) -> list[Record]:
    """Runs that share a folder may have used one name for different players."""
    recipes: dict[str, list[object]] = {}
    renamed = []
    for game in games:
        name, recipe = getattr(game, role), game.recipes[role]
        if recipe not in recipes.setdefault(name, []):
            recipes[name].append(recipe)
        version = recipes[name].index(recipe) + 1
        change: dict[str, Any] = {role: f"{name} v{version}"}
        renamed.append(attrs.evolve(game, **change) if version > 1 else game)
    return renamed


def _group(records: Iterable[Record], key: Callable[[Record], str]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(key(record), []).append(record)
    return groups
