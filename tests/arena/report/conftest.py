import attrs
import numpy as np
import pytest

import arena

SMALL = arena.Scenario(dim=4, samples=300, eta=0.1)
HOSTILE = '=1+1 </svg></pre><img src=x onerror="alert(1)">$\\frac$ {{7*7}} |_%&#~^ \x1b\u202e'


def made_up(errors, eta=0.1, **fields):
    """Records from {(learner, attack): one error a seed}. Text stands for a culprit's failure."""
    [template] = arena.tournament("twin", "averaging", attrs.evolve(SMALL, eta=eta), seeds=1)
    return [
        attrs.evolve(
            template,
            id=f"{learner}/{attack}/{eta}/{seed}",
            learner=learner,
            adversary=attack,
            seed=seed,
            clean_error=0.01,
            **(
                {"status": "failed", "culprit": error, "error": None, "message": "Boom"}
                if isinstance(error, str)
                else {"error": error, "round_errors": [error]}
            )
            | fields,
        )
        for (learner, attack), found in errors.items()
        for seed, error in enumerate(found)
    ]


@pytest.fixture(name="made_up", scope="session")
def made_up_fixture():
    return made_up


@pytest.fixture(scope="session")
def hostile_text():
    return HOSTILE


@pytest.fixture(scope="session")
def hostile():
    """A run in which every name, label and message tries to be more than text."""

    def fit(self, sample, rng):
        if self.fragile and (sample.X > 9).any():
            raise ValueError(HOSTILE)
        return arena.Halfspace(sample.y @ sample.X, distrusted=[0], note=HOSTILE)

    def attack(self, view, rng):
        return view.inject(np.full((view.budget, 2), 10.0), np.ones(view.budget))

    learners = [
        type(HOSTILE + name, (arena.Learner,), {"fit": fit, "fragile": fragile})()
        for name, fragile in (("", False), ("W" * 150, True))
    ]
    attacks = [type(HOSTILE, (arena.Adversary,), {"attack": attack})(), "random-flips"]
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = np.where(X[:, 0] > 0, HOSTILE, "@other")
    base = arena.Scenario.from_data(X, y, domain=arena.Domain(), rounds=2)
    return arena.tournament(attacks, learners, [attrs.evolve(base, eta=e) for e in (0.1, 0.2)], 2)
