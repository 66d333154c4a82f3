"""Every adversary against every learner, in every scenario, on every seed."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import attrs
import numpy as np

from arena.core import loading
from arena.core.checks import Number
from arena.core.matrices import Indices
from arena.records.folder import Folder
from arena.records.record import Record
from arena.records.results import Results
from arena.scenarios.scenario import Scenario
from arena.tournaments.field import Field
from arena.tournaments.outcomes import Outcome
from arena.tournaments.resuming import MISSING, changes, recorded
from arena.tournaments.revisions import Revisions
from arena.workers.crew import Crew, hire

OnGame = Callable[[Record, int], None]


def tournament(
    adversaries: Any,
    learners: Any,
    scenarios: Scenario | Iterable[Scenario],
    seeds: int | Iterable[int] = 10,
    jobs: int | None = 1,
    out: str | os.PathLike[str] | None = None,
    on_game: OnGame | None = None,
    *,
    timeout: float | None = None,
    scheduler: Any = None,
    retry_failed: bool = False,
) -> Results:
    """Play every combination. A player's failure is one recorded game, and the rest goes on.

    `seeds` is a count or the seeds themselves. `jobs` is the number of processes, or None for all
    the cores once the run proves long. `scheduler` is a Dask client or address, to play there.
    `timeout` is a hard limit on each game, in seconds. Records go to the folder `out` as they come,
    and games that it has already are not played again, failed ones only with `retry_failed`.
    `on_game` gets each record, old or new, and the number of games.
    """
    with venue(jobs, timeout, scheduler, out, retry_failed) as place:
        return place.play(Field.of(adversaries, learners, scenarios, seeds), on_game)


@contextmanager
def venue(
    jobs: int | None, timeout: float | None, scheduler: Any, out: Any, retry_failed: bool
) -> Iterator["Venue"]:
    Number(at_least=1, whole=True, optional=True).check("jobs", jobs)
    Number(above=0, optional=True).check("timeout", None if timeout == np.inf else timeout)
    with (
        hire(jobs, timeout, scheduler) as crew,
        loading.time_limit(crew.timeout),
        closing(Venue(crew, out, retry_failed)) as place,
    ):
        yield place


@attrs.define
class Venue:
    """The workers and the folder, which several tournaments in a row can share.

    The folder is opened by the first of them, so that bad input leaves none behind.
    """

    crew: Crew
    out: str | os.PathLike[str] | None
    retry_failed: bool
    remark: Callable[[str], None] = lambda text: None
    folder: Folder = attrs.field(init=False, factory=Folder)
    _revisions: Revisions = attrs.field(init=False, factory=Revisions)
    _held: ExitStack | None = attrs.field(init=False, default=None)

    def close(self) -> None:
        if self._held is not None:
            self._held.close()

    def play(
        self, field: Field, on_game: OnGame | None = None, retell: bool = True, resume: bool = True
    ) -> Results:
        """`on_game` hears of the old games too or, without `retell`, only of those that failed.

        Without `resume`, no old game is used.
        """
        if self.out is not None and self._held is None:
            self._held = ExitStack()
            self.folder = self._held.enter_context(Folder.open(self.out))
        folder, old = self.folder, self.folder.games
        field = self._revisions.checked(field, folder, self._play_one)
        total, plan = len(field.grid), field.plan(hash_files=self.out is not None)
        rows = recorded(field, old if resume else old[:0], self.crew.timeout, self.retry_failed)
        folder.add_plan(plan)
        for text in changes(field, old):
            self.remark(text)
        if found := old[rows[rows != MISSING]]:
            self.remark(f"The folder has {len(found):,} of the {total:,} games already.")
        told = found if retell else found.where_kind(lambda kind: kind.faulty)
        count = total - len(found) + len(told)
        if on_game is not None:
            for record in told:
                on_game(record, count)
        if len(found) < total:
            self._play_missing(field, rows, lambda record: on_game and on_game(record, count))
        # By scenario, seed, learner and adversary.
        order = np.concatenate([numbers.swapaxes(1, 2).ravel() for numbers in field.grid.numbers])
        return Results(folder.games[rows[order]], [plan], folder.planes)

    def _play_one(self, field: Field) -> Outcome:
        with self._outcomes(field, [0]) as outcomes:
            [(_, (outcome, _))] = outcomes
        return dict(outcome)

    def _play_missing(self, field: Field, rows: Indices, tell: Callable[[Record], object]) -> None:
        worst: dict[tuple[int, int], float] = {}
        with self._outcomes(field, np.flatnonzero(rows == MISSING).data) as outcomes:
            for number, (outcome, plane) in outcomes:
                cell = field.grid.cell(number)
                record = field.record(cell, outcome)
                if plane and plane.error > worst.get((cell.scenario, cell.learner), -1):
                    worst[cell.scenario, cell.learner] = plane.error
                    self.folder.add_plane(attrs.evolve(plane, id=record.id))
                rows[number] = self.folder.add_record(record)
                tell(record)

    @contextmanager
    def _outcomes(self, field: Field, games: Sequence[int]) -> Iterator[Iterator[tuple[int, Any]]]:
        with ExitStack() as stack:
            for fingerprint in field.fingerprints:
                stack.callback(fingerprint.overlook_play)
            yield stack.enter_context(closing(self.crew.do(field.work(games))))
