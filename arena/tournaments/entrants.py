"""The players and scenarios of a tournament, each with a name and a recipe."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Self, TypeVar

import attrs

from arena.core import names
from arena.core.checks import Number
from arena.core.errors import BadInput
from arena.core.loading import load_module
from arena.players.contracts import Adversary, Learner
from arena.players.estimator import Estimator
from arena.players.registry import name_of, names_a_model
from arena.records.plans import Entry
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table
from arena.sources.fingerprints import Fingerprint
from arena.tournaments.recipes import init_fields, named_recipe, recipe

T = TypeVar("T")
P = TypeVar("P", bound=Adversary | Learner)


@attrs.frozen
class Entrant(Generic[T]):
    name: str
    value: T
    recipe: Any
    fingerprint: Fingerprint

    @property
    def entry(self) -> Entry:
        return self.name, self.recipe

    def revised(self, revision: int) -> Self:
        """The same code under another hash, for when it no longer plays as it did."""
        code: dict[str, Any] = {"code": self.fingerprint.digest + f".{revision}" * (revision > 0)}
        if "code" not in self.recipe:
            code = {"distribution": self.recipe["distribution"] | code}
        return attrs.evolve(self, recipe=self.recipe | code)


def enter_players(given: Any, resolve: Callable[[Any], P]) -> list[Entrant[P]]:
    """A player that was given by name keeps that name, so that it can be pasted back."""
    entrants = []
    for item in _several(given, "adversary and one learner"):
        player = resolve(item)
        name = item.strip() if isinstance(item, str) else name_of(player)
        parts = player.blueprint() if isinstance(player, Estimator) else [player]
        if isinstance(item, str) and names_a_model(name):
            written = named_recipe(name)
            parts.append(load_module(names.place_of(name)))
        else:
            written = recipe(player)
        found = Fingerprint.of(*parts)
        entrants.append(Entrant(name, player, written | {"code": found.digest}, found))
    return _told_apart(entrants)


def enter_scenarios(given: Any) -> list[Entrant[Scenario]]:
    entrants = []
    for scenario in _several(given, "scenario"):
        if not isinstance(scenario, Scenario):
            raise BadInput(f"Each scenario must be an arena.Scenario; got {scenario!r}.")
        fields = {key: recipe(value) for key, value in init_fields(scenario).items()}
        # A table has a hash of its own, and the players' fingerprints cover our distributions.
        D = scenario.distribution
        ours = isinstance(D, Table) or (isinstance(D, str) and not names.place_of(D))
        found = Fingerprint.of(None if ours else scenario.source)
        if not ours:
            written = named_recipe(D.strip()) if isinstance(D, str) else recipe(D)
            fields["distribution"] = written | {"code": found.digest}
        entrants.append(Entrant(str(scenario), scenario, fields, found))
    return _told_apart(entrants)


def enter_seeds(given: int | Iterable[int]) -> Sequence[int]:
    if not isinstance(given, Iterable):
        Number(at_least=1, at_most=10**6, whole=True).check("seeds", given)
        return range(given)
    if isinstance(given, range) and given and min(given[0], given[-1]) >= 0:
        return given
    seeds = list(dict.fromkeys(given))
    for seed in seeds:
        Number(at_least=0, whole=True).check("seed", seed)
    if not seeds:
        raise BadInput("A tournament needs at least one seed.")
    return [int(seed) for seed in seeds]


def _several(given: Any, kind: str) -> list[Any]:
    # A pipeline or an ensemble can be iterated over, but is one learner.
    single = isinstance(given, str) or not isinstance(given, Iterable) or hasattr(given, "fit")
    items = [given] if single else list(given)
    if not items:
        raise BadInput(f"A tournament needs at least one {kind}.")
    return items


def _told_apart(entrants: list[Entrant[T]]) -> list[Entrant[T]]:
    """Drop repeats, which would narrow the intervals, and number namesakes, which would merge."""
    kept = []
    for index, entrant in enumerate(entrants):
        namesakes = [other for other in entrants[:index] if other.name == entrant.name]
        if not any(_same(entrant, other) for other in namesakes):
            suffix = f" #{len(namesakes) + 1}" if namesakes else ""
            kept.append(attrs.evolve(entrant, name=entrant.name + suffix))
    return kept


def _same(a: Entrant[T], b: Entrant[T]) -> bool:
    return a.value is b.value or a.recipe == b.recipe
