"""From records to standings: means over seeds, worst cases and the test against the floor."""

import json
import math
import statistics
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import attrs

from arena.core.errors import listing
from arena.records.games import Games

FLOOR_ATTACK = "twin"
FLOOR_TEST_LEVEL = 0.01
LABELS_ONLY = "poison can change no column that it reads; to test labels alone, use label noise"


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
        margin = float(stdtrit(n - 1, 0.975)) * math.sqrt(variance / n)
        # This much already reaches every error that there can be.
        return cls(mean, min(margin, max(mean, 1 - mean)), n)

    def may_exceed(self, bound: float) -> bool:
        return self.mean + (self.margin or 0) > bound

    def clipped_ends(self, decimals: int = 1) -> tuple[float, float] | None:
        """The interval's ends in percent, if the margin would take one past 0 or 100."""
        low, high = (round(100 * (self.mean + s * (self.margin or 0)), decimals) for s in (-1, 1))
        return None if low >= 0 and high <= 100 else (max(0, low), min(high, 100))

    def interval(self, decimals: int = 1, unit: str = "") -> str:
        """In percent, as "± 0.4" or "(0 to 23.7)". One seed gives none."""
        if ends := self.clipped_ends(decimals):
            return f"({ends[0]:g} to {ends[1]:g}{unit})"
        return "" if self.margin is None else f"± {100 * self.margin:.{decimals}f}{unit}"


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
    case. It is None for a learner that is `unranked`, which then holds the reason. `attacks` holds
    None where no game gave an error.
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
    unranked: str | None
    games: Games = attrs.field(eq=False, repr=False)

    @property
    def failures(self) -> Games:
        """The games that the learner lost by its own fault."""
        return self.games.where_kind(lambda kind: kind.lost)

    @property
    def weakly_attacked(self) -> bool:
        """Whether its worst case is below the floor, for want of the attack that proves it."""
        floor = self.games.kinds[0].floor or 0
        return bool(self.worst and self.worst.mean < floor and FLOOR_ATTACK not in self.attacks)

    @cached_property
    def spoilt(self) -> set[str]:
        """The attacks under which either player failed."""
        return {game.adversary for game in self.games.kinds if game.faulty}


@attrs.frozen
class Summary:
    """One scenario: its learners from best to worst."""

    setting: str
    floor: float | None
    standings: list[Standing]
    constant: Estimate | None
    """For a table, the error of always answering with the commoner class."""
    games: Games = attrs.field(eq=False, repr=False)

    @property
    def unfinished(self) -> Games:
        return self.games.where_kind(lambda kind: kind.status != "ok")

    @property
    def attacks(self) -> list[str]:
        return list(dict.fromkeys(name for s in self.standings for name in s.attacks))

    @property
    def ranked(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.worst is not None]

    @property
    def weak_attacks(self) -> str | None:
        """A sentence on the learners whose worst case here is known to be too low, if any."""
        if not (names := [s.learner for s in self.standings if s.weakly_attacked]):
            return None
        return (
            f"These attacks are too weak for {listing(names, 3)}: the true worst case is at least "
            f"the floor, {self.floor:.1%}. Add {FLOOR_ATTACK} and auto."
        )

    @property
    def recipe(self) -> dict[str, Any]:
        """The scenario's settings."""
        return dict(self.games[0].recipes["scenario"])

    @property
    def eta(self) -> float:
        return self.games[0].eta

    def __getitem__(self, learner: str) -> Standing:
        return {standing.learner: standing for standing in self.standings}[learner]


def summarise(games: Games) -> list[Summary]:
    """One summary a scenario. Each game must come once, and each name must mean one player."""
    scenarios = games.by_kind(lambda kind: kind.setting + json.dumps(kind.recipes["scenario"]))
    return [_summary(own) for own in scenarios.values()]


def significantly_below(errors: Sequence[float], floor: float) -> bool:
    """A one-sided sign test, for errors under `twin`.

    The errors against a target and against its twin add up to at least twice the floor, and the
    learner cannot tell which it faces. So each game falls below the floor with probability at most
    1/2, whatever the learner. A t-test would be fooled by a learner that picks one of the two.
    """
    from scipy.special import bdtr

    others = sum(error >= floor for error in errors)
    return bool(bdtr(others, len(errors), 0.5) <= FLOOR_TEST_LEVEL)


def _summary(games: Games) -> Summary:
    first, field = games[0], list(dict.fromkeys(kind.adversary for kind in games.kinds))
    constant, labels = None, []
    if first.constant_error is not None:
        constant = _estimate(games.latest("seed").column("constant_error"))
        labels = sorted({label for found in games.column("clean_class_errors") for label in found})
    learners = games.by_kind(lambda kind: kind.learner)
    standings = [_standing(own, field, labels) for own in learners.values()]
    standings.sort(key=lambda s: (math.inf if s.worst is None else s.worst.mean, s.learner))
    return Summary(first.setting, first.floor, standings, constant, games)


def _standing(games: Games, field: list[str], labels: Sequence[str]) -> Standing:
    kinds, by_attack = games.kinds, games.by_kind(lambda kind: kind.adversary)
    unranked = _why_unranked(games, [name for name in field if name not in by_attack])
    # The games of one seed share their clean run.
    seeds = games.latest("seed")

    def figures(label: str | None) -> tuple[dict[str, Estimate | None], ClassStanding]:
        """With a label, the same ranking as if that class were all that counted."""
        attacks = {name: _estimate(_errors(own, label)) for name, own in by_attack.items()}
        means = {name: estimate.mean for name, estimate in attacks.items() if estimate is not None}
        name = None if unranked or not means else max(sorted(means), key=means.__getitem__)
        clean = _estimate(_clean_errors(seeds, label))
        return attacks, ClassStanding(clean, None if name is None else attacks[name], name)

    attacks, overall = figures(None)
    twins = _errors(by_attack.get(FLOOR_ATTACK, games[:0]), None)
    return Standing(
        learner=kinds[0].learner,
        clean=overall.clean,
        attacks=attacks,
        worst=overall.worst,
        worst_attack=overall.worst_attack,
        below_floor=significantly_below(twins, kinds[0].floor or 0.0),
        notes=list(
            games.where_kind(lambda kind: kind.status == "ok" and kind.message).column("message")
        ),
        classes={label: figures(label)[1] for label in labels},
        unranked=unranked,
        games=games,
    )


def _why_unranked(games: Games, unmet: list[str]) -> str | None:
    """A gap never flatters: the game that is missing might have been the worst."""
    kinds = games.kinds
    if unmet:
        return f"has not met {listing(unmet, 4)}"
    if broken := [kind.adversary for kind in kinds if kind.faulty and kind.culprit == "adversary"]:
        return f"{broken[0]} failed"
    if any(kind.culprit == "learner" and kind.status == "inapplicable" for kind in kinds):
        return "declared itself inapplicable"
    if any(kind.lost for kind in kinds):
        return None
    if not any(kind.status == "ok" for kind in kinds):
        return "no attack applied"
    # A rate of 0 is a baseline, at which nothing is meant to be corrupted.
    return why_untested(games, rows_expected=kinds[0].eta > 0)


def why_untested(games: Games, rows_expected: bool = True) -> str | None:
    """Why poison never reached the learner in these games, or None if it did."""
    if rows_expected and not any(games.column("corrupted")):
        return "no row was corrupted; raise eta or the number of rows"
    return LABELS_ONLY if all(kind.labels_only for kind in games.kinds) else None


def _estimate(errors: Iterable[float]) -> Estimate | None:
    return Estimate.of(found) if (found := array("d", errors)) else None


def _column(games: Games, prefix: str, label: str | None) -> Iterator[float | None]:
    if label is None:
        return games.column(prefix + "error")
    return (errors.get(label) for errors in games.column(prefix + "class_errors"))


def _errors(games: Games, label: str | None) -> Sequence[float]:
    """A learner's failed game counts as error 1."""
    found = array("d", (error for error in _column(games, "", label) if error is not None))
    return found + array("d", [1.0]) * len(games.where_kind(lambda kind: kind.lost))


def _clean_errors(seeds: Games, label: str | None) -> Iterator[float]:
    """Count a failed clean run as error 1."""
    for faulty, games in seeds.by_kind(lambda kind: kind.faulty).items():
        for error in _column(games, "clean_", label):
            if error is not None or faulty:
                yield 1.0 if error is None else error
