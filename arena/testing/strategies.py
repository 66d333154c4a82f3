"""Strategies. They draw settings and a seed for numpy, since Hypothesis's arrays repeat values."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

import attrs
import numpy as np
from hypothesis import assume, reject
from hypothesis import strategies as st

from arena.core.checks import Number
from arena.core.errors import BadInput, Inapplicable, unknown
from arena.core.halfspace import Halfspace
from arena.core.matrices import unit
from arena.core.sample import Sample
from arena.engine.game import play
from arena.engine.oracle import Oracle
from arena.players.contracts import Adversary
from arena.players.knobs import knobs, with_value
from arena.players.registry import as_adversary, installed, installed_name
from arena.scenarios.distributions import DISTRIBUTIONS
from arena.scenarios.scenario import NOISE_MODELS, TARGETS, Scenario
from arena.tournaments.suites import members

PLAINEST = ("random-flips", "boundary-flips", "far-outliers", "mean-pull", "twin", "quiet-cluster")
OPTIMISERS = ("alfa", "kkt", "min-max", "gradient")
SEEDS = st.integers(0, 2**32 - 1)
POSITIONS = (0.5, *(step / 20 for step in range(21) if step != 10))
"""How far through its range a parameter may be set."""


def scenarios(
    *,
    min_dim: int = 1,
    max_dim: int | None = None,
    min_samples: int = 1,
    max_samples: int | None = None,
    min_eta: float = 0.0,
    max_eta: float = 0.49,
    **settings: Any,
) -> st.SearchStrategy[Scenario]:
    """Scenarios of every distribution, noise model and kind of domain, with up to three rounds.

    `max_dim` is 10 and `max_samples` 300, or twice the minimum if that is more. Any setting of
    `Scenario` may be given as a value or a strategy, as in `noise="label"`. They shrink toward one
    dimension, few examples, low η, and the defaults.
    """
    rate = Number(at_least=0, below=0.5)
    rate.check("min_eta", min_eta)
    attrs.evolve(rate, at_least=min_eta).check("max_eta", max_eta)
    limits = st.sampled_from([None, None, 3.0, 1.0, 0.2])
    drawn: dict[str, st.SearchStrategy[Any]] = {
        "dim": _sizes("dim", min_dim, max_dim, 10),
        "samples": _sizes("samples", min_samples, max_samples, 300),
        # Whole steps, since floats would shrink toward short fractions and not toward low ones.
        "eta": st.integers(0, 49).map(lambda step: _between(min_eta, max_eta, step / 49)),
        "distribution": st.sampled_from(list(DISTRIBUTIONS)),
        "noise": st.sampled_from(NOISE_MODELS),
        "rounds": st.sampled_from([1, 1, 2, 3]),
        "exact": st.booleans(),
        "radius": limits,
        "box": limits,
        "target": st.sampled_from(TARGETS),
        "offset": st.sampled_from([0.0, 0.0, 0.5, -1.0]),
        "stated_eta": st.none(),
    }
    if isinstance(settings.get("target"), Halfspace):
        drawn |= {"dim": st.just(len(settings["target"].weights)), "offset": st.just(0.0)}
    for name, value in settings.items():
        if name not in drawn:
            raise unknown("setting", name, drawn)
        drawn[name] = value if isinstance(value, st.SearchStrategy) else st.just(value)

    def make(**chosen: Any) -> Scenario:
        if "rounds" not in settings:
            chosen["rounds"] = min(chosen["rounds"], chosen["samples"])
        assume(chosen["rounds"] <= chosen["samples"])
        return Scenario(**chosen)

    return st.builds(make, **drawn)


def halfspaces(
    dim: int | None = None, *, min_dim: int = 1, max_dim: int | None = None, max_bias: float = 2.0
) -> st.SearchStrategy[Halfspace]:
    """Halfspaces with a unit normal, and a bias of at most `max_bias` in size.

    They shrink toward one dimension, the first axis and the origin.
    """
    Number(at_least=0).check("max_bias", max_bias)

    def make(dim: int, seed: int, step: int) -> Halfspace:
        normal = np.random.default_rng(seed).standard_normal(dim) if seed else np.eye(1, dim)[0]
        return Halfspace(unit(normal), max_bias * (step / 100))

    dims = _sizes("dim", *((min_dim, max_dim) if dim is None else (dim, dim)), 10)
    return st.builds(make, dims, SEEDS, st.just(0) | st.integers(-100, 100))


def samples(scenario: Scenario | None = None, **bounds: Any) -> st.SearchStrategy[Sample]:
    """What a learner is handed: a scenario's examples after an attack. `max_eta=0` is clean.

    The scenario is the one given, or is drawn from `scenarios(**bounds)`. Nothing is appended
    unless `noise` asks for it, so that the bounds hold for the rows too.
    """
    if scenario is not None and bounds:
        raise BadInput("samples takes a scenario or bounds, not both.")
    in_place = st.sampled_from([noise for noise in NOISE_MODELS if noise != "append"])
    bounds.setdefault("noise", in_place)
    settings = st.just(scenario) if scenario else scenarios(**bounds)
    # The built-in attacks alone, so that installing a plugin changes no test of a learner.
    fixed = [name for name in _plainest_first() if name in members("standard")]
    fixed = [name for name in fixed if name not in OPTIMISERS]

    @st.composite
    def poisoned(draw: st.DrawFn) -> Sample:
        chosen = draw(settings)
        oracle = Oracle(chosen, draw(adversaries(chosen, among=fixed)), draw(SEEDS))
        try:
            oracle.draw(chosen.samples)
        except Inapplicable:
            reject()
        return oracle.seen()

    return poisoned()


def adversaries(
    scenario: Scenario | None = None, *, among: Any = None
) -> st.SearchStrategy[Adversary]:
    """Attacks that have a move in the scenario, with parameters from their declared ranges.

    They are drawn from `among`, or else from all that are installed but the search `auto`. They
    shrink toward the first of `among`, or toward `random-flips`, and toward default parameters.
    """
    if scenario is not None and not isinstance(scenario, Scenario):
        raise BadInput(f"The scenario must be an arena.Scenario; got {scenario!r}.")
    families = _installed() if among is None else list(map(as_adversary, members(among)))
    families = [a for a in families if scenario is None or a.plays_under(scenario.noise)]
    if not families:
        raise BadInput(f"None of the adversaries has a move in this scenario: {scenario}.")

    @st.composite
    def attacks(draw: st.DrawFn) -> Adversary:
        attack = deepcopy(draw(st.sampled_from(families)))
        for knob in list(knobs(attack)):
            if (position := draw(st.none() | st.sampled_from(POSITIONS))) is not None:
                attack = with_value(attack, knob.path, knob.at(position))
        assume(scenario is None or _has_a_move(attack, scenario))
        return attack

    return attacks()


def _sizes(name: str, low: int, high: int | None, usual: int) -> st.SearchStrategy[int]:
    Number(at_least=1, whole=True).check(f"min_{name}", low)
    Number(at_least=low, whole=True, optional=True).check(f"max_{name}", high)
    return st.integers(low, high or max(usual, 2 * low))


def _between(low: float, high: float, share: float) -> float:
    return min(max(float(f"{low + (high - low) * share:.3g}"), low), high)


def _plainest_first() -> list[str]:
    rest = [name for name in members("standard") if name not in (*PLAINEST, *OPTIMISERS)]
    ordered = dict.fromkeys([*PLAINEST, *rest, *installed("adversary")])
    return [name for name in ordered if name not in ("auto", *OPTIMISERS)] + [*OPTIMISERS]


def _installed() -> list[Adversary]:
    found = []
    for name in _plainest_first():
        # A broken plugin disables only itself.
        with suppress(BadInput):
            found.append(as_adversary(name))
    return found


def _has_a_move(attack: Adversary, scenario: Scenario) -> bool:
    """Built-in attacks declare where they play. A plugin may say so only once it is asked."""
    if installed_name(attack) in members("standard"):
        return True
    try:
        play(deepcopy(attack), "averaging", scenario)
    except Exception as error:
        # Any other failure is for the test to find.
        return not isinstance(error, Inapplicable)
    return True
