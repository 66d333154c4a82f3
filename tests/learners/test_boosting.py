import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import arena
from arena import Scenario
from learners import Boosted, KLSLogConcave
from learners.parts.weak import WeakAveraging

LAPLACE = Scenario("laplace", 20, 20_000, 0.02, target="sparse")


@attrs.frozen
class Watched(arena.Learner):
    see: object

    def fit(self, sample, rng):
        self.see(sample)
        return WeakAveraging().fit(sample, rng)


@given(
    epsilon=st.floats(0.02, 0.9),
    eta=st.floats(0, 0.3),
    edge=st.none() | st.floats(0.05, 0.4),
    attack=st.sampled_from(["mean-pull", "far-outliers", "twin"]),
    seed=st.integers(0, 999),
)
def test_no_weight_exceeds_the_smoothness_bound(epsilon, eta, edge, attack, seed):
    shares = []
    weak = Watched(lambda sample: shares.append(sample.weights.max() / sample.weights.sum()))
    learner = Boosted(weak, edge, epsilon=epsilon, rounds=25)
    arena.play(attack, learner, Scenario(dim=4, samples=200, eta=eta), seed)
    assert shares[0] == pytest.approx(1 / 200)
    # The rows that are left out as negligible hold at most 0.01% of the weight.
    assert max(shares) <= 1.0002 / (epsilon * 200)


def test_a_given_edge_follows_smoothboosts_rule(rng):
    sample, seen, edge = arena.Oracle(Scenario(dim=3, samples=99), "twin").draw(99), [], 0.2
    Boosted(Watched(seen.append), edge, epsilon=0.01, rounds=6).fit(sample, rng)
    N = np.zeros(99)
    for offered in seen:
        M = np.where(N < 0, 1, (1 - edge) ** (N / 2))
        assert offered.weights / offered.weights.sum() == pytest.approx(M / M.sum())
        h = np.clip(sample.X @ WeakAveraging().fit(offered, rng).weights, -1, 1)
        N += sample.y * h - edge / (2 + edge)
    assert len(seen) == 6


def test_boosting_mends_the_bias_of_averaging():
    clean = attrs.evolve(LAPLACE, eta=0)
    assert arena.play("twin", "averaging", clean).error == pytest.approx(0.04, abs=0.01)
    for name in ("smooth-boost", "kls-label", "kls-logconcave"):
        assert arena.play("twin", name, clean).error < 0.01


def test_the_filter_inside_the_booster_halves_the_damage():
    attacks = [
        "mean-pull",
        "mean-pull(depth=0.15, reach=1.2, spread=1)",
        "far-outliers(distance=15, positive=1)",
    ]
    [summary] = arena.tournament(
        attacks, ["kls-logconcave", "smooth-boost"], LAPLACE, 1
    ).summaries()
    assert summary["kls-logconcave"].worst.mean <= min(0.03, summary["smooth-boost"].worst.mean / 2)


def test_rejection_sampling_offers_fresh_unweighted_rows_near_the_boundary(rng):
    game = arena.play("twin", "averaging", attrs.evolve(LAPLACE, eta=0))
    seen = []
    hypothesis = Boosted(Watched(seen.append), sampling="reject").fit(game.sample, rng)
    offered = np.concatenate([sample.X[:, 0] for sample in seen])
    assert len(np.unique(offered)) == len(offered)
    assert {sample.weights for sample in seen} == {None}
    first, last = (np.abs(game.target.margins(s.X)).mean() for s in (seen[0], seen[-1]))
    assert last < first / 2
    assert np.mean(hypothesis.predict(game.sample.X) != game.sample.y) < 0.03


@pytest.mark.parametrize("name", ["kls-logconcave", "kls-label"])
def test_the_papers_constants_report_their_cap(name):
    scenario = Scenario("laplace", 5, 500)
    results = arena.tournament("twin", f"{name}(constants='paper', rounds=7)", scenario, 2)
    assert "hit its cap of 7 rounds" in results[0].message
    assert "in 2 games: Boosting hit its cap" in " ".join(results.table().split())
    assert arena.play("twin", KLSLogConcave(), scenario).note is None


def test_stumps_are_boosted_into_a_good_vote():
    scenario, stump = Scenario(dim=3, samples=1500, eta=0), DecisionTreeClassifier(max_depth=1)
    alone, boosted = (
        arena.play("twin", model, scenario).error for model in (stump, Boosted(stump))
    )
    assert boosted < alone / 2


def test_a_pipeline_gets_the_weights():
    learner = Boosted(make_pipeline(LogisticRegression()), rounds=3)
    assert arena.play("twin", learner, Scenario(dim=3, samples=500, eta=0)).error < 0.03


def test_rejection_offers_both_classes():
    learner = Boosted(LogisticRegression(), sampling="reject")
    results = arena.tournament("twin", learner, Scenario(dim=5, samples=1000, eta=0, offset=1), 10)
    assert not results.failures


def test_one_far_row_does_not_stall_the_booster(rng):
    game = arena.play("twin", "averaging", attrs.evolve(LAPLACE, eta=0, samples=5000))
    X, y = np.vstack([game.sample.X, 1e6 * game.target.weights]), np.append(game.sample.y, 1)
    hypothesis = Boosted(WeakAveraging()).fit(arena.Sample(X, y, through_origin=True), rng)
    assert np.mean(hypothesis.predict(X) != y) < 0.01


def test_a_vote_that_was_clipped_is_not_passed_off_as_a_halfspace():
    class Loud(arena.Learner):
        def fit(self, sample, rng):
            return arena.Halfspace(sample.y * sample.weights @ sample.X)

    game = arena.play("twin", Boosted(Loud(), 0.1, rounds=5), Scenario(dim=3, samples=300))
    assert not isinstance(game.classifier, arena.Halfspace)
    assert game.error < 0.1
