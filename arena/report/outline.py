"""A run as every form of the report sees it."""

import json
import re
from functools import cached_property
from typing import Any

import attrs

from arena.core.errors import BadInput
from arena.records.games import Games
from arena.records.results import Results
from arena.records.summary import Summary


@attrs.frozen
class Outline:
    results: Results

    @cached_property
    def summaries(self) -> list[Summary]:
        return self.results.summaries()

    @cached_property
    def leading(self) -> Summary:
        """The hardest scenario for its best learner, among those that rank the most learners."""
        if not self.summaries:
            raise BadInput("There are no games to show.")
        return max(self.summaries, key=lambda s: (len(s.ranked), least_worst(s), s.eta))

    @cached_property
    def families(self) -> list[list[Summary]]:
        """The scenarios that differ in η alone, by rising η."""
        found: dict[str, list[Summary]] = {}
        for summary in sorted(self.summaries, key=lambda summary: summary.eta):
            found.setdefault(without_eta(summary.recipe), []).append(summary)
        return list(found.values())

    @cached_property
    def partial(self) -> str | None:
        """What is missing, if anything."""
        if missing := self.results.unplayed:
            return (
                f"Partial run: {missing:,} of {missing + len(self.games):,} planned games have no "
                "record. They could change any figure here."
            )
        if any(len(s.attacks) < len(of.attacks) for of in self.summaries for s in of.standings):
            return "Partial run: not every learner met every attack."
        return None

    @cached_property
    def uneven(self) -> bool:
        """Whether two learners met one attack on different seeds."""
        return any(
            len(games) < len(games.latest("seed")) * len({kind.learner for kind in games.kinds})
            for summary in self.summaries
            for games in summary.games.by_kind(lambda kind: kind.adversary).values()
        )

    @cached_property
    def games(self) -> Games:
        return self.results.current.records

    def short_name(self, summary: Summary) -> str:
        return f"η = {summary.eta:g}" if len(self.families) == 1 else summary.setting


def least_worst(summary: Summary) -> float:
    return min((s.worst.mean for s in summary.standings if s.worst), default=0.0)


def without_eta(recipe: dict[str, Any]) -> str:
    return json.dumps(recipe | {"eta": None})


def family_name(family: list[Summary]) -> str:
    return re.sub(r"(.*), eta [^, ]+", r"\1", family[0].setting, flags=re.DOTALL)
