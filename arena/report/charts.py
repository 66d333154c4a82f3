"""What the charts show, apart from how the page or matplotlib draws them."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

import attrs
import numpy as np

from arena.records.summary import Estimate, Standing, Summary

INK, BLUE, ORANGE, GREY = "#1c2430", "#0072b2", "#d55e00", "#aab2bd"
"""The two hues are Okabe and Ito's, which every common kind of colour blindness tells apart."""
HEAT = np.array([(255, 251, 242), (253, 221, 168), (243, 146, 82), (181, 53, 74), (66, 16, 84)])
"""Ever darker, so that the order needs no sense of hue."""
MOST_ROUNDS = 40


@attrs.frozen
class Scale:
    """Errors run from under 1% to 100%. Square roots keep the small ones apart, and 0 in sight."""

    top: float

    @classmethod
    def fitting(cls, errors: Iterable[float]) -> "Scale":
        highest = max(errors, default=0)
        return cls(next((top for top in (0.01, 0.05, 0.1, 0.25, 0.5) if highest <= top), 1.0))

    def place(self, error: float) -> float:
        """From 0 to 1."""
        return math.sqrt(min(max(error / self.top, 0), 1))

    @property
    def ticks(self) -> list[float]:
        marks = {1.0: (0.02, 0.1, 0.25, 0.5), 0.5: (0.02, 0.1, 0.25), 0.25: (0.01, 0.05, 0.1)}
        return [0, *marks.get(self.top, (self.top / 10, self.top * 0.4)), self.top]


def scale_of(summary: Summary) -> Scale:
    estimates = [e for s in summary.standings for e in (s.clean, *s.attacks.values()) if e]
    return Scale.fitting([summary.floor or 0, *(e.mean + (e.margin or 0) for e in estimates)])


def heat(place: float) -> tuple[str, str]:
    """The colour of a cell at this place on a scale, and the colour of the text on it."""
    place *= len(HEAT) - 1
    step = min(int(place), len(HEAT) - 2)
    red, green, blue = (HEAT[step] + (place - step) * (HEAT[step + 1] - HEAT[step])).astype(int)
    return f"#{red:02x}{green:02x}{blue:02x}", "#000" if place < 2.76 else "#fff"


def attacks_by_harm(summary: Summary) -> list[str]:
    def harm(attack: str) -> float:
        return sum(e.mean for s in summary.standings if (e := s.attacks.get(attack)))

    return sorted(summary.attacks, key=harm, reverse=True)


@attrs.frozen
class Curve:
    learner: str
    remark: str
    points: list[tuple[float, Estimate]]


@attrs.frozen
class Curves:
    """One small panel a learner, since twenty lines in one cannot be told apart."""

    axis: str
    curves: list[Curve]
    floor: list[tuple[float, float]] = attrs.field(factory=list)

    @property
    def scale(self) -> Scale:
        means = [estimate.mean for curve in self.curves for _, estimate in curve.points]
        return Scale.fitting(means + [error for _, error in self.floor])

    @property
    def span(self) -> tuple[float, float]:
        xs = [x for curve in self.curves for x, _ in curve.points]
        return min(xs), max(xs)

    @property
    def ticks(self) -> list[float]:
        """Both ends, and those of the values between that leave room for their labels."""
        first, last = self.span
        ticks, room = [first], (last - first) / 4.5
        for x in sorted({x for curve in self.curves for x, _ in curve.points}):
            if ticks[-1] + room <= x <= last - room:
                ticks.append(x)
        return [*ticks, last]


def by_eta(family: Sequence[Summary]) -> Curves | None:
    """Each learner's worst case at each rate at which it is ranked."""
    points: dict[str, list[tuple[float, Estimate]]] = {s.learner: [] for s in family[-1].standings}
    failing = {s.learner for summary in family for s in summary.standings if s.failures}
    for summary in family:
        for s in summary.standings:
            if s.worst:
                points.setdefault(s.learner, []).append((summary.eta, s.worst))
    if len({eta for found in points.values() for eta, _ in found}) < 2:
        return None
    curves = [
        Curve(name, "includes failed games" * (name in failing), found)
        for name, found in points.items()
        if found
    ]
    return Curves("η", curves, [(s.eta, s.floor) for s in family if s.floor is not None])


def by_round(summary: Summary) -> Curves | None:
    """Each learner's error under its worst attack. A failed game counts as 1 throughout."""
    curves = []
    for s in summary.ranked if summary.recipe["rounds"] > 1 else ():
        games = s.games.by_kind(lambda kind: kind.adversary)[s.worst_attack or ""]
        played = [errors for errors in games.column("round_errors") if errors]
        if (rounds := min(map(len, played), default=0)) > 1:
            lost = [1.0] * len(games.where_kind(lambda kind: kind.faulty))
            chosen = np.unique(np.linspace(0, rounds - 1, MOST_ROUNDS).round().astype(int)).tolist()
            points = [(r + 1.0, Estimate.of([e[r] for e in played] + lost)) for r in chosen]
            curves.append(Curve(s.learner, f"under {s.worst_attack}", points))
    return Curves("round", curves) if curves else None


@attrs.frozen
class Removal:
    """Rows in the mean game of one attack, and how many of them the learner removed."""

    corrupted: float
    corrupted_removed: float
    clean: float
    clean_removed: float

    @property
    def shares(self) -> tuple[float, float]:
        """Of the corrupted rows, and of the clean ones."""
        return self.corrupted_removed / (self.corrupted or 1), self.clean_removed / (
            self.clean or 1
        )


def removals(standing: Standing) -> dict[str, Removal]:
    """By attack. It is empty for a learner that does not say which rows it distrusts."""
    found, counted = {}, standing.games.where_kind(lambda kind: kind.removed_clean is not None)
    for attack, games in counted.by_kind(lambda kind: kind.adversary).items():
        names = "corrupted", "removed_corrupted", "removed_clean"
        corrupted, corrupted_removed, clean_removed = (fmean(games.column(n)) for n in names)
        scenario = games[0].recipes["scenario"]
        clean = scenario["samples"] - corrupted * (scenario["noise"] != "append")
        found[attack] = Removal(corrupted, corrupted_removed, clean, clean_removed)
    return found


def filters(summary: Summary) -> list[tuple[str, str, dict[str, Removal]]]:
    """Each learner that filters, the attack that harmed it most, and its removals."""
    found = []
    for s in summary.standings:
        if removed := removals(s):
            means = {name: e.mean for name, e in sorted(s.attacks.items()) if e and name in removed}
            found.append((s.learner, max(means, key=means.__getitem__), removed))
    return found
