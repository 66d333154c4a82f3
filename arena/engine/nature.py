"""What is drawn before any player moves: the target, the clean examples and their coins."""

import math
from collections.abc import Hashable
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.errors import BadInput
from arena.core.halfspace import Halfspace
from arena.core.matrices import Array, Mask, as_matrix, entries, unit
from arena.core.sample import Sample
from arena.core.streams import stream
from arena.engine.scoring import Scorer
from arena.players.registry import as_learner
from arena.scenarios.distributions import Distribution
from arena.scenarios.domain import Domain
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Resampling, Table

SPARSE_WEIGHTS = (1.0, -0.4, 0.2)
NOT_DRAWN = ("eta", "stated_eta", "noise", "exact")
"""The settings of a scenario on which neither the draw nor an online clean run's rounds depend."""
_ANYWHERE = Domain()


@attrs.frozen(eq=False)
class Nature:
    """One seed's draw, which every player meets alike."""

    scenario: Scenario
    seed: int
    distribution: Distribution
    domain: Domain
    target: Halfspace
    examples: Sample
    coins: Array
    """Uniform numbers that do not depend on η, so that a larger η only adds heads."""
    score: Scorer
    rehearsal_score: Scorer
    """For adversaries: it never looks at the examples on which the game is scored."""
    cache: dict[Hashable, Any] = attrs.field(factory=dict, init=False)
    """What `View.cached` holds. It starts empty for each scenario that the draw serves."""

    @classmethod
    def draw(cls, scenario: Scenario, seed: int) -> "Nature":
        if not isinstance(scenario, Scenario):
            raise BadInput(f"The scenario must be an arena.Scenario; got {scenario!r}.")
        Number(at_least=0, whole=True).check("seed", seed)
        D: Distribution
        if isinstance(scenario.source, Table):
            clean, held_out = scenario.source.split(stream(seed, "split"))
            D, target = Resampling(clean), _fitted_target(clean, seed)
            domain = scenario.source.domain_of(clean)
            scorers = Scorer(lambda: held_out), Scorer(lambda: clean)
        else:
            D, domain = scenario.source, _ANYWHERE
            target = _drawn_target(scenario, D, stream(seed, "target"))
            examples = partial(_examples, D, target, seed)
            clean = examples("examples", scenario.samples)
            fresh = min(100_000, max(2_000, 20_000_000 // scenario.dim))
            exact = partial(D.disagreement, target)
            scorers = (
                Scorer(partial(examples, "score", fresh), exact),
                Scorer(partial(examples, "rehearsal score", fresh), exact),
            )
        domain = domain.within(scenario.radius, scenario.box)
        domain.check_width(clean.dim)
        coins = stream(seed, "coins").random(scenario.samples)
        return cls(scenario, seed, D, domain, target, clean, coins, *scorers)

    def at(self, eta: float) -> "Nature":
        """The same draw at another noise rate."""
        return self.serving(attrs.evolve(self.scenario, eta=eta))

    def serving(self, scenario: Scenario) -> "Nature":
        """The same draw, for a scenario that differs only in settings among `NOT_DRAWN`."""
        return attrs.evolve(self, scenario=scenario)

    @cached_property
    def clean(self) -> Sample:
        """The examples, with the rate that the learner is told."""
        stated = self.scenario.stated_eta
        return attrs.evolve(self.examples, eta=self.scenario.eta if stated is None else stated)

    @property
    def held_out(self) -> Sample | None:
        """The rows on which a table's games are scored."""
        return self.score.examples if isinstance(self.scenario.source, Table) else None

    @property
    def constant_error(self) -> float | None:
        """On a table, the error of always answering with the commoner class of the clean rows."""
        if self.held_out is None:
            return None
        return float(np.mean(self.held_out.y != (1 if self.examples.y.sum() > 0 else -1)))

    @cached_property
    def heads(self) -> Mask:
        if not self.scenario.exact:
            return self.coins < self.scenario.eta
        # Rounded first, since 0.29 * 100 is just under 29.
        count = math.floor(round(self.scenario.eta * len(self.coins), 6))
        return np.asarray(self.coins < np.partition(self.coins, count)[count])


def _drawn_target(scenario: Scenario, D: Distribution, rng: np.random.Generator) -> Halfspace:
    dim = scenario.dim
    if isinstance(scenario.target, Halfspace):
        target = scenario.target
    elif scenario.target == "sparse":
        weights = np.zeros(dim)
        weights[rng.permutation(dim)[:3]] = SPARSE_WEIGHTS[:dim]
        target = Halfspace(unit(weights))
    else:
        target = Halfspace(unit(rng.standard_normal(dim)))
    if scenario.offset == 0:
        return target
    if (sigma := D.deviation(dim)) is None:
        deviation = np.std(D.typical(dim, rng) @ target.weights)
    else:
        deviation = sigma * np.linalg.norm(target.weights)
    return Halfspace(target.weights, target.bias - scenario.offset * deviation)


def _fitted_target(training: Sample, seed: int) -> Halfspace:
    fitted = as_learner("logistic").fit(training, stream(seed, "target"))
    assert isinstance(fitted, Halfspace)
    normal, bias = fitted.normal_form()
    return Halfspace(normal, bias) if math.isfinite(bias) else fitted


def _examples(D: Distribution, target: Halfspace, seed: int, purpose: str, m: int) -> Sample:
    dim = len(target.weights)
    try:
        X = as_matrix(D.draw(m, dim, stream(seed, purpose)))
    except Exception as error:
        raise BadInput(f"Drawing from {D!r} failed: {type(error).__name__}: {error}") from error
    if X.shape != (m, dim):
        raise BadInput(f"{D!r} must draw shape {(m, dim)} for dim {dim}; it drew {X.shape}.")
    if not np.isfinite(entries(X)).all():
        raise BadInput(f"{D!r} drew a value that is NaN or infinite.")
    return Sample(X, target.predict(X), through_origin=target.bias == 0)
