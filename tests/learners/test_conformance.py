import pytest

from arena.players.registry import installed
from arena.testing import check_learner

BUILT_IN = [name for name, [where] in installed("learner").items() if where.startswith("learners.")]


@pytest.mark.parametrize("name", BUILT_IN)
def test_it_passes_the_checks(name):
    # A hundred linear programs a fit check no more than a few do.
    check_learner(name.replace("kearns-li", "kearns-li(trials=6)"), games=2)
