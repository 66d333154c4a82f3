"""The records of a tournament."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Self, overload

from arena.tournaments.records import Record, read_records
from arena.tournaments.summary import Summary, summarise


class Results(Sequence[Record]):
    """A sequence of records, one a game. Printing it gives the table of the damage."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = tuple(records)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """The games that were recorded with `out=folder`."""
        return cls(read_records(folder))

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> "Results": ...
    def __getitem__(self, index: Any) -> Any:
        chosen = self.records[index]
        return Results(chosen) if isinstance(index, slice) else chosen

    @property
    def failures(self) -> list[Record]:
        """The games in which a player failed or broke a rule."""
        return [record for record in self.records if record.faulty]

    def summaries(self) -> list[Summary]:
        """The standings in each scenario."""
        return summarise(self.records)

    def table(self, width: int = 80) -> str:
        from arena.tournaments.damage_table import render

        return render(self.summaries(), width)

    def __str__(self) -> str:
        return self.table()

    def __repr__(self) -> str:
        return f"<Results of {len(self):,} games, {len(self.failures):,} failed>"
