"""The records of a tournament."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from arena.core.saving import save
from arena.core.text import counted
from arena.records.failures import account, first_of_each
from arena.records.folder import Folder
from arena.records.games import Games
from arena.records.planes import Plane
from arena.records.plans import Plan, unplayed
from arena.records.record import Record
from arena.records.summary import Standing, Summary, summarise
from arena.records.versions import current

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(Sequence[Record]):
    """A sequence of records, one a game. Printing it gives the table of the damage."""

    def __init__(
        self, records: Iterable[Record], plans: Iterable[Plan] = (), planes: Iterable[Plane] = ()
    ) -> None:
        self.records, self.plans = Games.of(records), tuple(plans)
        self._planes: dict[tuple[str, float | None], Plane] = {
            (plane.id, plane.error): plane for plane in planes
        }

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """The games that were recorded with `out=folder`, or those of one file of records."""
        return cls(*Folder.read(folder).contents())

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> "Results": ...
    def __getitem__(self, index: Any) -> Any:
        chosen = self.records[index]
        return (
            Results(chosen, self.plans, self._planes.values()) if type(index) is slice else chosen
        )

    @property
    def failures(self) -> list[Record]:
        """The games in which a player failed or broke a rule."""
        return list(self.records.where_kind(lambda kind: kind.faulty))

    @property
    def unplayed(self) -> int:
        """How many games were planned and have no record, as after an interruption."""
        return unplayed(self.current.plans, self.current.records)

    @cached_property
    def current(self) -> "Results":
        """The games that count: each once, and none of an earlier version of a player or a file."""
        return Results(*current(self.records.latest("id"), self.plans), self._planes.values())

    @cached_property
    def outdated(self) -> str | None:
        """A sentence on the games of earlier versions, if there are any."""
        if not (count := len(self.records.latest("id")) - len(self.current)):
            return None
        return f"Left out: {counted(count, 'game')} of earlier versions of a player or of the data."

    def worst_game(self, standing: Standing) -> tuple[Record, Plane | None] | None:
        """A learner's finished game with the largest error, and its plane if that was kept."""
        errors = np.fromiter(standing.games.column("error"), float)
        if np.isnan(errors).all():
            return None
        worst = standing.games[errors == np.nanmax(errors)]
        game = next((g for g in worst if (g.id, g.error) in self._planes), worst[0])
        return game, self._planes.get((game.id, game.error))

    def summaries(self) -> list[Summary]:
        """The standings in each scenario."""
        return summarise(self.current.records)

    def table(self, width: int = 80) -> str:
        from arena.records.damage_table import render

        return "\n\n".join(filter(None, [render(self.summaries(), width), self.outdated]))

    def to_frame(self) -> Any:
        """A pandas DataFrame, with one row a game."""
        from arena.report.exports import frame

        return frame(self)

    def to_csv(self, file: str | os.PathLike[str] | None = None) -> str:
        """That frame as text which no spreadsheet runs. It also goes to `file`, if one is given."""
        from arena.report.exports import csv

        return _saved(csv(self), file)

    def to_markdown(self, file: str | os.PathLike[str] | None = None) -> str:
        """The standings, as one table for each scenario."""
        from arena.report.exports import markdown

        return _saved(markdown(self), file)

    def to_latex(self, file: str | os.PathLike[str] | None = None) -> str:
        """The same tables for a paper. They need the package booktabs."""
        from arena.report.exports import latex

        return _saved(latex(self), file)

    def to_html(self, file: str | os.PathLike[str] | None = None) -> str:
        """The report, as one page that needs no other file."""
        from arena.report.page import page

        return _saved(page(self), file)

    def figures(self, scenario: int | None = None) -> dict[str, "Figure"]:
        """The report's pictures in matplotlib, for its leading scenario or `summaries()[i]`."""
        from arena.report.figures import figures

        return figures(self, scenario)

    def _repr_html_(self) -> str:
        from arena.report.page import notebook

        return notebook(self)

    def __str__(self) -> str:
        return "\n\n".join([self.table(), *map(account, first_of_each(self.current.records))])

    def __repr__(self) -> str:
        failed = self.records.where_kind(lambda kind: kind.faulty)
        return f"<Results of {len(self):,} games, {len(failed):,} failed>"


def _saved(text: str, file: str | os.PathLike[str] | None) -> str:
    if file is not None:
        save(Path(file), text.encode())
    return text
