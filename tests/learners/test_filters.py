import tracemalloc

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.neighbors import KNeighborsClassifier

import arena
from adversaries import VarianceInflation
from arena import Sample, Scenario
from learners import Filtered, filters
from learners.filters import Sieve, sifted
from learners.parts.spectrum import clean_edge

ALL = [
    filters.NormFilter(),
    filters.RadiusFilter(0.1),
    filters.SpectralFilter(),
    filters.ThresholdFilter(1e-3),
    filters.PairFilter(),
    filters.WhiteningFilter(),
    filters.RandomRemovalFilter(),
    filters.GradientFilter(),
]


@st.composite
def poisoned(draw, offsets=(0,)):
    scenario = Scenario(
        draw(st.sampled_from(["sphere", "laplace", "student-t", "ill-conditioned"])),
        dim=draw(st.integers(1, 12)),
        samples=draw(st.sampled_from([3, 40, 400])),
        eta=draw(st.floats(0, 0.45)),
        offset=draw(st.sampled_from(offsets)),
    )
    attack = VarianceInflation(
        draw(st.integers(1, 5)), draw(st.floats(0, 30)), draw(st.floats(0, 5))
    )
    sample = arena.Oracle(scenario, attack, draw(st.integers(0, 999))).draw(scenario.samples)
    weights = np.random.default_rng(0).random(len(sample))
    return attrs.evolve(sample, weights=draw(st.sampled_from([None, weights])))


@pytest.mark.parametrize("step", ALL, ids=lambda step: type(step).__name__)
@given(sample=poisoned(offsets=(0, 1.5)))
def test_no_filter_passes_its_cap_or_empties_a_class(step, sample):
    sieve = sifted(sample, (step,), np.random.default_rng(0))
    assert sample.masses @ ~sieve.kept <= (0.05 + 3 * sample.eta) * sample.masses.sum() + 1e-9
    for label in np.unique(sample.y):
        members = sample.masses * (sample.y == label)
        assert members @ sieve.kept >= 0.25 * members.sum()
    assert sorted(np.concatenate([[], *sieve.rounds])) == list(np.flatnonzero(~sieve.kept))


def top_eigenvalue(X, weights):
    return np.linalg.eigvalsh(X.T * weights @ X)[-1]


@given(sample=poisoned())
def test_the_spectral_filter_ends_at_its_bound_or_its_cap(sample):
    sieve = sifted(sample, (filters.SpectralFilter(),), np.random.default_rng(0))
    lengths, shares = np.linalg.norm(sample.X, axis=1, keepdims=True), sieve.shares
    directions = sample.X / np.maximum(lengths, 1e-100)
    bound = clean_edge(sample.dim, 1 / (shares @ shares)) / sample.dim
    assert (
        sieve.capped or sieve.allowance == 0 or top_eigenvalue(directions, shares) <= bound + 1e-9
    )


@given(sample=poisoned(), limit=st.floats(0.01, 20))
def test_the_papers_filter_ends_at_its_bound_or_its_cap(sample, limit):
    sieve = Sieve(sample, share=1, reserve=0)
    filters.ThresholdFilter(limit).sift(sieve, None)
    assert sieve.capped or top_eigenvalue(sample.X, sieve.masses) < limit * sample.masses.sum()


def test_the_whitening_filter_leaves_no_row_of_high_leverage(rng):
    X = rng.standard_t(4, (2000, 6)) * np.geomspace(1, 1e3, 6)
    sample = Sample(X, np.sign(X[:, 0]), eta=0.2, through_origin=True)
    kept = X[sifted(sample, (filters.WhiteningFilter(),), rng).kept]
    leverage = np.einsum("ij,ji->i", kept, np.linalg.solve(kept.T @ kept / len(kept), kept.T))
    assert 0.9 < leverage.max() / stats.chi2.isf(0.01, 6) < 1
    assert len(kept) > 1500


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("offset", [0, 0.5])
def test_the_pair_filter_matches_the_whole_matrix_of_cosines(form, offset, rng):
    scenario = Scenario(dim=15, samples=2500, eta=0.05, offset=offset)
    sample = arena.Oracle(scenario, "mean-pull(reach=4, spread=0.5)").draw(2500)
    Z = sample.y[:, None] * (stats.zscore(sample.X) if offset else sample.X)
    Z /= np.linalg.norm(Z, axis=1, keepdims=True)
    limit = np.sqrt(stats.beta.isf(2 * 0.05 / 2500, 0.5, 7))
    close = (Z @ Z.T - np.eye(2500) >= limit).any(axis=1)
    sieve = sifted(attrs.evolve(sample, X=form(sample.X)), (filters.PairFilter(),), rng)
    assert (sieve.kept != close).all()
    assert 125 < close.sum() < 500


def test_the_pair_filter_holds_no_square_matrix(rng):
    sample = arena.Oracle(Scenario(dim=10, samples=12_000), "mean-pull").draw(12_000)
    tracemalloc.start()
    sifted(sample, (filters.PairFilter(),), rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 / 3


def test_the_gradient_filter_follows_severs_rule(rng):
    sample = arena.Oracle(Scenario(dim=6, samples=1000, eta=0.1), "variance-inflation").draw(1000)
    step = filters.GradientFilter(rounds=1, rate=0.3)
    margins = sample.y * step.model.fit(sample, rng).margins(sample.X)
    gradients, expected = sample.X / (1 + np.exp(margins))[:, None], np.zeros(1000)
    for label in (-1, 1):
        centred = gradients[sample.y == label] - gradients[sample.y == label].mean(axis=0)
        expected[sample.y == label] = np.abs(centred @ np.linalg.svd(centred)[2][0])
    kept = sifted(sample, (step,), rng).kept
    for label in (-1, 1):
        members = sample.y == label
        assert (members & ~kept).sum() == 30
        assert expected[members & ~kept].min() >= expected[members & kept].max() - 1e-9


@pytest.mark.parametrize(
    "learner", ["logistic", "kls-uniform", "smooth-boost", KNeighborsClassifier()]
)
def test_a_filter_goes_in_front_of_any_learner(learner):
    scenario = Scenario(dim=3, samples=1500, eta=0.1)
    game = arena.play("far-outliers", Filtered(filters.NormFilter(), learner), scenario)
    assert game.removed_corrupted == game.corrupted.sum()
    assert game.error < 0.04


def test_a_filtered_learner_replays():
    learner = Filtered([filters.NormFilter(), filters.GradientFilter(rounds=2)], "svm(C=2)")
    [record] = arena.tournament("mean-pull", learner, Scenario(dim=5, samples=300), seeds=1)
    assert arena.replay(record).error == record.error


@pytest.mark.parametrize("rows", [[1, 3], np.isin(np.arange(100), [1, 3])])
def test_a_filter_may_name_rows_by_list_or_by_mask(rows):
    sieve = Sieve(arena.Oracle(Scenario(dim=2, samples=100), "twin").draw(100))
    assert list(sieve.remove(rows)) == list(np.flatnonzero(~sieve.kept)) == [1, 3]


def test_the_gradient_filter_needs_gradients():
    assert filters.GradientFilter("svm(C=2)").model.C == 2
    with pytest.raises(arena.BadInput, match="'logistic' or 'svm'"):
        filters.GradientFilter("averaging")
