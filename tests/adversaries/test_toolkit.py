import numpy as np
import pytest

import arena
from adversaries.parts import across, draw_clean, normal, project, unwhiten, whiten


def seen(scenario):
    views = []
    spy = arena.adversary(lambda view, rng: views.append(view) or view.flip([]))
    arena.play(spy, "averaging", scenario)
    return views[0]


@pytest.mark.parametrize("distribution", ["sphere", "ill-conditioned"])
def test_whitened_coordinates_make_every_scenario_alike(distribution, rng):
    view = seen(arena.Scenario(distribution, dim=4, samples=50, offset=0.5))
    clean = draw_clean(view, rng, 20_000)
    T, frame = whiten(view, rng, clean.X), np.vstack([normal(view, rng), across(view, rng, 3)])
    assert np.cov(T.T) == pytest.approx(np.eye(4), abs=0.06)
    assert frame @ frame.T == pytest.approx(np.eye(4))
    assert across(view, rng) == pytest.approx(frame[1])
    assert (np.sign(T @ frame[0]) == clean.y).all()
    assert np.allclose(unwhiten(view, rng, T), clean.X)


def test_points_land_in_a_tables_domain_and_none_are_none(table, rng):
    view = seen(arena.Scenario.from_data(*table))
    far = unwhiten(view, rng, 1e3 * across(view, rng, 5))
    assert view.domain.contains(np.vstack([far, project(view, rng, 1.5 * far)])).all()
    assert unwhiten(view, rng, across(view, rng, 0)).shape == draw_clean(view, rng, 0).X.shape
