import math

import attrs
import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

import arena
from arena.records.planes import MOST_POINTS, STEPS, Plane
from arena.report import picture

GAUSSIAN = arena.Scenario(dim=6, samples=5000, eta=0.1)


def area(polygon):
    x, y = np.transpose(polygon)
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_on_gaussian_data_the_angle_between_the_lines_is_the_error():
    game = arena.play("mean-pull(reach=3)", "averaging", GAUSSIAN)
    plane = Plane.of(game, "id")
    angle = math.atan2(plane.learned[1], plane.learned[0])
    assert angle / math.pi == pytest.approx(game.error, abs=0.01)
    wedges = sum(map(area, picture.disagreement(plane)))
    assert wedges == pytest.approx(STEPS**2 * math.tan(angle), rel=0.02)


def test_points_lie_on_their_own_side_and_keep_their_kind():
    game = arena.play("far-outliers", "kls-uniform", attrs.evolve(GAUSSIAN, offset=0.5))
    plane = Plane.of(game, "id")
    kind, label, x, _ = plane.points.T
    side = x + plane.target[2] / plane.target[0]
    assert (label * side > -0.51)[kind < 2].all()
    assert (label * side < 0)[kind > 1].all()
    assert (kind == 3).sum() == min(game.removed_corrupted, MOST_POINTS[3]) > 0
    assert (kind == 2).sum() == min(game.corrupted.sum() - game.removed_corrupted, MOST_POINTS[2])
    assert len(plane.to_json()) < 8000


def test_a_tables_units_and_storage_leave_no_trace(table):
    X, y = table
    planes = [
        Plane.of(arena.play("random-flips", "logistic", arena.Scenario.from_data(rows, y)), "id")
        for rows in (X, X * 1024, sparse.csr_array(X))
    ]
    for plane in planes[1:]:
        assert np.mean(plane.points.std(axis=0) - planes[0].points.std(axis=0)) < 0.01
        assert plane.learned == pytest.approx(planes[0].learned, abs=0.01)


@pytest.mark.parametrize("weights", [[0.0], [1.0], [-1e300]])
def test_parallel_and_constant_halfspaces_have_a_picture(weights):
    class Fixed(arena.Learner):
        def fit(self, sample, rng):
            return arena.Halfspace(weights)

    scenario = arena.Scenario(dim=1, samples=2000, target=arena.Halfspace([1]))
    game = arena.play("random-flips", Fixed(), scenario)
    plane = Plane.of(game, "id")
    assert not plane.points[:, 3].any()
    shaded = sum(map(area, picture.disagreement(plane))) / (2 * STEPS) ** 2
    assert shaded == pytest.approx(game.error, abs=0.02)


def test_any_classifier_is_drawn_by_its_nearest_halfspace():
    forest = RandomForestClassifier(5, max_depth=6)
    game = arena.play("random-flips", forest, arena.Scenario(dim=2, samples=1000, eta=0.01))
    plane = Plane.of(game, "id")
    assert not plane.exact
    assert abs(plane.learned[1]) < 0.2 * plane.learned[0]


@pytest.mark.parametrize("jobs", [1, 2])
def test_few_planes_are_kept_and_the_worst_games_is_among_them(tmp_path, jobs):
    scenario = arena.Scenario(dim=3, samples=40, eta=0.1)
    for seeds, workers in (range(60), jobs), (range(60, 70), 1):
        arena.tournament(["random-flips", "twin"], "averaging", scenario, seeds, workers, tmp_path)
    results = arena.Results.load(tmp_path)
    game, plane = results.worst_game(results.summaries()[0]["averaging"])
    assert game.error == max(record.error for record in results)
    assert plane.to_json() == Plane.of(arena.replay(game), game.id).to_json()
    assert len((tmp_path / "planes.jsonl").read_text().splitlines()) < 20
