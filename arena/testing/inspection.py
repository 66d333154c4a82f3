"""One player, taken through the checks."""

import pickle
import statistics
import textwrap
from collections.abc import Iterable
from copy import deepcopy
from functools import cached_property
from typing import Any, NoReturn

import attrs
import cloudpickle

from arena.core.checks import Number
from arena.core.errors import BadInput
from arena.core.frames import own_traceback
from arena.players.contracts import Adversary, Learner
from arena.players.registry import Role, as_adversary, as_learner, name_of
from arena.scenarios.scenario import NOISE_MODELS, Scenario
from arena.testing import cases, faults
from arena.testing.cases import Case
from arena.testing.examiner import Examiner
from arena.testing.faults import Fault

VARIED_GAMES = 16
MANY_FITS = 10
"""An attack that trains the learner this often is a search, and slow, so it gets fewer cases."""
MOST_CLEAN_ERROR = 0.2
_SHARED = ("pickling", "ordinary games", "a budget of 0", "a budget of 1", "one dimension")
_LAST = ("bounded domains", "many rounds", "varied games", "a table")
CHECKS: dict[Role, tuple[str, ...]] = {
    "adversary": (*_SHARED, *_LAST),
    "learner": (*_SHARED, "one class", "identical rows", "clean data", *_LAST[1:]),
}


class Inspection:
    """One player's checks. The cases are the same every time, and so is the verdict."""

    def __init__(self, role: Role, given: Any, scenario: Scenario | None, games: int) -> None:
        Number(at_least=0, whole=True).check("games", games)
        if scenario is not None and not isinstance(scenario, Scenario):
            raise BadInput(f"The scenario must be an arena.Scenario; got {scenario!r}.")
        self.role, self._given, self._scenario, self._games = role, given, scenario, games
        self.player = _player(role, given)
        rival = cases.SPARRING_LEARNER if role == "adversary" else cases.SPARRING_ATTACK
        self._base = Case(self.player, rival)
        self.remarks: list[str] = []

    def run_all(self) -> None:
        __tracebackhide__ = True
        for title in CHECKS[self.role]:
            self.run(title)

    def run(self, title: str) -> None:
        __tracebackhide__ = True
        match title:
            case "pickling":
                self._check_pickling()
            case "ordinary games":
                self._check_ordinary()
            case "clean data":
                self._check_learning()
            case "varied games":
                games = self._games // 4 if self._searches else self._games
                self._check(cases.varied(self._base, self._noises, games), twice=True)
            case _:
                ordinary = self._ordinary[:1] if self._searches else self._ordinary
                self._check(*cases.of_check(title, ordinary))

    def _check_pickling(self) -> None:
        __tracebackhide__ = True
        try:
            pickle.loads(cloudpickle.dumps(deepcopy(self.player)))
        except Exception as error:
            said = f"{own_traceback(error)}\nTournaments copy players, and send them to workers."
            self._fail(Fault(faults.PICKLING, said), None)

    def _check_ordinary(self) -> None:
        __tracebackhide__ = True
        own = [] if self._scenario is None else [attrs.evolve(self._base, scenario=self._scenario)]
        again = [attrs.evolve(self._ordinary[0], seed=seed) for seed in (1, 2)]
        self._check([*self._ordinary, *again, *own], twice=True)
        if not self._examiner.played:
            self._check(cases.varied(self._base, self._noises, 2 * VARIED_GAMES), twice=True)
        if not self._examiner.played:
            said = "So nothing was checked. Give the checks a scenario in which it plays."
            self._fail(Fault(faults.NO_MOVE, said), None)
        for case in [*self._ordinary[:1], *own]:
            tiny = self._base.but(dim=2, samples=4, eta=0.25, noise=case.scenario.noise)
            if found := self._examiner.clock_fault([tiny, case]):
                self._fail(found[1], found[0])

    def _check_learning(self) -> None:
        __tracebackhide__ = True
        for dim in (1, 2, 5):
            case = self._base.but(dim=dim, samples=1000, eta=0.0)
            games = [attrs.evolve(case, seed=seed) for seed in range(4)]
            outcomes = [self._examiner.fresh(game) for game in games]
            self._check(g for g, o in zip(games, outcomes, strict=True) if type(o.result) is Fault)
            errors = [outcome.error for outcome in outcomes]
            if (error := statistics.fmean(errors)) > MOST_CLEAN_ERROR:
                said = f"With no poison its mean error is {error:.0%}, over {MOST_CLEAN_ERROR:.0%}."
                self._fail(Fault(faults.NOT_LEARNING, said), games[errors.index(max(errors))])

    def _check(
        self, games: Iterable[Case], edge: cases.Edge | None = None, twice: bool = False
    ) -> None:
        __tracebackhide__ = True
        for case in games:
            if (fault := self._examiner.fault(case, twice)) is not None:
                if edge is not None:
                    # The edge is not to blame for what fails anywhere.
                    self._check(self._ordinary)
                self._fail(*self._shrunk(fault, case, edge), edge)

    def _shrunk(self, fault: Fault, case: Case, edge: cases.Edge | None) -> tuple[Fault, Case]:
        found = [fault]

        def still_fails(smaller: Case) -> bool:
            if smaller.scenario.noise not in self._noises or (edge and not edge.holds(smaller)):
                return False
            if (again := self._examiner.fault(smaller)) == fault:
                found.append(again)
            return again == fault

        case = cases.smallest(case, still_fails)
        return found[-1], case

    def _fail(self, fault: Fault, case: Case | None, edge: cases.Edge | None = None) -> NoReturn:
        __tracebackhide__ = True
        rule = f"{fault.rule} {edge.words}" if edge else fault.rule
        lines = [f"{shown_name(self.role, self._given)} broke a rule: {rule}.", fault.detail]
        if case is not None:
            named = isinstance(self._given, str) and case.player is self.player
            program = textwrap.indent(case.program(self._given if named else None), "    ")
            lines += [f"Smallest failing case: {case}", "", program]
        raise AssertionError("\n".join(lines)) from None

    @cached_property
    def _examiner(self) -> Examiner:
        __tracebackhide__ = True
        self._check_pickling()
        return Examiner(self.player)

    @cached_property
    def _ordinary(self) -> list[Case]:
        noises = self._noises if self.role == "adversary" else self._noises[:1]
        return [self._base.but(noise=noise) for noise in noises]

    @cached_property
    def _searches(self) -> bool:
        return self._examiner.fresh(self._ordinary[0]).fits >= MANY_FITS

    @cached_property
    def _noises(self) -> list[str]:
        if not isinstance(self.player, Adversary):
            return list(NOISE_MODELS)
        declared = [noise for noise in NOISE_MODELS if self.player.plays_under(noise)]
        if not declared:
            said = f"noise_models must hold some of {NOISE_MODELS}."
            self._fail(Fault(faults.NO_MOVE, said), None)
        return declared if self.player.noise_models else list(filter(self._has_its_move, declared))

    def _has_its_move(self, noise: str) -> bool:
        """No point can be chosen under label noise, and no row under append. That is no fault."""
        if noise not in ("label", "append"):
            return True
        fault = self._examiner.fresh(self._base.but(noise=noise)).result
        if not isinstance(fault, Fault):
            return True
        if noise == "label":
            lacking = "only labels may change" in fault.detail
        else:
            lacking = fault.rule in (faults.ILLEGAL, faults.FAILING)
        if lacking:
            self.remarks.append(f"It cannot play under {noise} noise. Say so in noise_models.")
        return not lacking


def _player(role: Role, given: Any) -> Adversary | Learner:
    return as_adversary(given) if role == "adversary" else as_learner(given)


def shown_name(role: Role, given: Any) -> str:
    return given if isinstance(given, str) else name_of(_player(role, given))
