"""The records of a tournament."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from arena.core.saving import save
from arena.tournaments.failures import account, first_of_each
from arena.tournaments.folder import GAMES, PLANES, PLANS, read_lines
from arena.tournaments.planes import Plane
from arena.tournaments.plans import Plan, unplayed
from arena.tournaments.records import Record, as_record
from arena.tournaments.summary import Standing, Summary, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(Sequence[Record]):
    """A sequence of records, one a game. Printing it gives the table of the damage."""

    def __init__(
        self, records: Iterable[Record], plans: Iterable[Plan] = (), planes: Iterable[Plane] = ()
    ) -> None:
        self.records, self.plans = tuple(records), tuple(plans)
        self._planes = {(plane.id, plane.error): plane for plane in planes}

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """The games that were recorded with `out=folder`, or those of one file of records."""
        games = Path(folder) if Path(folder).is_file() else Path(folder, GAMES)

        def beside(name: str, kind: type) -> list[Any]:
            path = games.with_name(name)
            belongs = games.name == GAMES and path.exists()
            return read_lines(path, lambda fields: kind(**fields)) if belongs else []

        return cls(read_lines(games, as_record), beside(PLANS, Plan), beside(PLANES, Plane))

    def __len__(self) -> int:
        return len(self.records)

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
        return [record for record in self.records if record.faulty]

    @property
    def unplayed(self) -> int:
        """How many games were planned and have no record, as after an interruption."""
        return unplayed(self.plans, self.records)

    def worst_game(self, standing: Standing) -> tuple[Record, Plane | None] | None:
        """A learner's finished game with the largest error, and its plane if that was kept."""
        games = [
            (game, self._planes.get((game.id, game.error)))
            for game in standing.games
            if game.error is not None
        ]
        return max(games, key=lambda pair: (pair[0].error, pair[1] is not None), default=None)

    def summaries(self) -> list[Summary]:
        """The standings in each scenario."""
        return summarise(self.records)

    def table(self, width: int = 80) -> str:
        from arena.tournaments.damage_table import render

        return render(self.summaries(), width)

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
        return "\n\n".join([self.table(), *map(account, first_of_each(self.records))])

    def __repr__(self) -> str:
        return f"<Results of {len(self):,} games, {len(self.failures):,} failed>"


def _saved(text: str, file: str | os.PathLike[str] | None) -> str:
    if file is not None:
        save(Path(file), text.encode())
    return text
