"""The checks that every player should pass."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from arena.players.registry import Role, roles_of
from arena.scenarios.scenario import Scenario
from arena.testing.inspection import CHECKS, VARIED_GAMES, Inspection, shown_name


def check_adversary(
    adversary: Any, *, scenario: Scenario | None = None, games: int = VARIED_GAMES
) -> None:
    """Raise `AssertionError`, with the rule and the smallest failing case, if it breaks a rule.

    It plays edge cases, `games` varied ones over its declared ranges, and `scenario` if given.
    """
    __tracebackhide__ = True
    Inspection("adversary", adversary, scenario, games).run_all()


def check_learner(
    learner: Any, *, scenario: Scenario | None = None, games: int = VARIED_GAMES
) -> None:
    """The same as `check_adversary`, for a learner or a scikit-learn classifier."""
    __tracebackhide__ = True
    Inspection("learner", learner, scenario, games).run_all()


def parametrize_with_checks(
    players: Iterable[Any], *, scenario: Scenario | None = None, games: int = VARIED_GAMES
) -> Any:
    """A pytest decorator for `def test(player, check): check(player)`, with a case for each check.

    The players may be adversaries and learners, as instances or by name.
    """
    import pytest

    def check(role: Role, title: str, player: Any) -> None:
        __tracebackhide__ = True
        Inspection(role, player, scenario, games).run(title)

    parameters = [
        pytest.param(player, partial(check, role, title), id=f"{shown_name(role, player)}-{title}")
        for player in ([players] if isinstance(players, str) else players)
        for role in roles_of(player)
        for title in CHECKS[role]
    ]
    return pytest.mark.parametrize(("player", "check"), parameters)
