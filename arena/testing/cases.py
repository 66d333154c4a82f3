"""The small games on which players are checked, and the way from one to a smaller one."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import attrs
import numpy as np

from arena.core.sample import Sample
from arena.core.streams import stream
from arena.core.text import counted
from arena.engine.retelling import Source, replay_program
from arena.players.contracts import Adversary, Learner
from arena.players.knobs import knobs, with_value
from arena.scenarios.distributions import DISTRIBUTIONS
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table

ORDINARY = Scenario(dim=3, samples=80, eta=0.2, exact=True)
SPARRING_LEARNER, SPARRING_ATTACK = "averaging", "random-flips"
_VARIED: dict[str, Sequence[Any]] = {
    "distribution": list(DISTRIBUTIONS),
    "dim": (2, 3, 5, 12, 30),
    "samples": (80, 125, 200),
    "eta": (0.05, 0.1, 0.25, 0.45),
    "rounds": (1, 1, 2),
    "exact": (True, False),
    "radius": (None, None, 2.0),
    "box": (None, None, 1.0),
    "target": ("random", "sparse"),
    "offset": (0.0, 0.5),
}


@attrs.frozen
class Deformation:
    """A change to the sample that a learner is handed, as a function and as its source."""

    apply: Callable[[Sample], Sample]
    source: str


ALL_POSITIVE = Deformation(lambda sample: sample[sample.y > 0], "sample[sample.y > 0]")
ALL_NEGATIVE = Deformation(lambda sample: sample[sample.y < 0], "sample[sample.y < 0]")
IDENTICAL = Deformation(
    lambda sample: attrs.evolve(sample, X=sample.X[[0] * len(sample)]),
    "attrs.evolve(sample, X=sample.X[[0] * len(sample)])",
)


@attrs.frozen(eq=False)
class Case:
    """`player` is under test, and `rival` is the name of the other side."""

    player: Adversary | Learner
    rival: str
    scenario: Scenario = ORDINARY
    seed: int = 0
    deformation: Deformation | None = None

    @property
    def budget(self) -> int:
        return math.floor(round(self.scenario.eta * self.scenario.samples, 6))

    def but(self, **settings: Any) -> "Case":
        return attrs.evolve(self, scenario=attrs.evolve(self.scenario, **settings))

    def __str__(self) -> str:
        budget = f", {counted(self.budget, 'corrupted row')}" * self.scenario.exact
        return f"{self.scenario}{budget}, seed {self.seed}"

    def program(self, given: Any = None) -> str:
        """What plays this case. `given` is a name for the player, if it came with one."""
        player = given or self.player
        if isinstance(self.player, Adversary):
            return replay_program(player, self.rival, self.scenario, self.seed)
        if self.deformation is None:
            return replay_program(self.rival, player, self.scenario, self.seed)
        source = Source(
            "import attrs",
            "from arena.engine.seat import Seat",
            "from arena.players.registry import as_learner",
            "from numpy.random import default_rng",
        )
        oracle = f"arena.Oracle({source.of(self.scenario)}, {self.rival!r}, seed={self.seed})"
        return source.program(
            f"sample = {oracle}.draw({self.scenario.samples})",
            f"sample = {self.deformation.source}",
            f"Seat(as_learner({source.player(player)})).learn(sample, default_rng(0))",
        )


@attrs.frozen
class Edge:
    """What sets a case apart from an ordinary one, and so belongs in the name of its fault."""

    words: str
    holds: Callable[[Case], bool] = lambda case: True


def of_check(title: str, ordinary: list[Case]) -> tuple[Iterable[Case], Edge | None]:
    """The cases of one check. `ordinary` holds one for each noise model."""

    def each(*changes: dict[str, Any]) -> list[Case]:
        return [case.but(**change) for change in changes for case in ordinary]

    def deformed(*deformations: Deformation) -> list[Case]:
        sound = each({}, {"offset": 0.5})
        return [attrs.evolve(case, deformation=one) for case in sound for one in deformations]

    match title:
        case "a budget of 0":
            return each({"eta": 0.0}, {"eta": 0.01}), Edge(f"on {title}", lambda c: c.budget == 0)
        case "a budget of 1":
            return each({"eta": 0.0125}), Edge(f"on {title}", lambda c: c.budget == 1)
        case "one dimension":
            return each({"dim": 1}, {"dim": 1, "offset": 0.5}), Edge(f"in {title}")
        case "one class":
            return deformed(ALL_POSITIVE, ALL_NEGATIVE), Edge(f"on {title}")
        case "identical rows":
            return deformed(IDENTICAL), Edge(f"on {title}")
        case "bounded domains":
            return each({"radius": 0.5}, {"box": 0.05}), None
        case "many rounds":
            return each({"rounds": 4, "eta": 0.05}), None
    return [attrs.evolve(case, scenario=_wine(case.scenario.noise)) for case in ordinary], None


@cache
def _wine(noise: str) -> Scenario:
    """Columns of unlike scales, one of them whole."""
    return Scenario.from_file("wine", classes=["class_0", "class_1"], eta=0.1, noise=noise)


def varied(base: Case, noises: Sequence[str], count: int) -> Iterator[Case]:
    """The same mixtures of settings every time, with each declared range's ends among them."""
    rng = stream(0, "checks")

    def pick(values: Sequence[Any]) -> Any:
        return values[int(rng.integers(len(values)))]

    for index in range(count):
        settings = {name: pick(values) for name, values in _VARIED.items()}
        scenario = Scenario(**settings, noise=noises[index % len(noises)])
        player, rival = base.player, base.rival
        if isinstance(player, Adversary):
            for knob in list(knobs(player)) * (index >= count // 3):
                position = (index % 2) if index >= count - 4 else pick([0, rng.random(), 1])
                player = with_value(player, knob.path, knob.at(position))
        elif scenario.noise != "label":
            rival = pick([rival, "far-outliers", "mean-pull"])
        yield Case(player, rival, scenario, index)


def smallest(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    """Take the first step down that keeps the failure, until none does."""
    while smaller := next(filter(still_fails, _steps_down(case)), None):
        case = smaller
    return case


def _steps_down(case: Case) -> Iterator[Case]:
    scenario, plain = case.scenario, Scenario(exact=True)
    if isinstance(scenario.source, Table):
        yield attrs.evolve(case, scenario=attrs.evolve(ORDINARY, noise=scenario.noise))
        return
    for name in ("distribution", "noise", "rounds", "exact", "radius", "box", "target", "offset"):
        if getattr(scenario, name) != getattr(plain, name):
            yield case.but(**{name: getattr(plain, name)})
    if isinstance(scenario.target, str):
        yield from (case.but(dim=dim) for dim in range(1, min(scenario.dim, 32)))
    for budget in range(min(case.budget, 20)):
        yield case.but(eta=_rate(budget, scenario.samples))
    for samples in (2, 4, 10, 20, 40, 80):
        if max(2 * case.budget, scenario.rounds - 1) < samples < scenario.samples:
            yield case.but(samples=samples, eta=_rate(case.budget, samples))
    if case.seed:
        yield attrs.evolve(case, seed=0)


def _rate(budget: int, samples: int) -> float:
    return float(np.ceil(round(1e6 * budget / samples, 3)) / 1e6)
