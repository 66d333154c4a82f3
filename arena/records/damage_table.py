"""The table of the damage, as plain text."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import count

import attrs
from rich.cells import cell_len

from arena.core.text import counted, printable
from arena.records.summary import FLOOR_TEST_LEVEL, Estimate, Standing, Summary


@attrs.frozen
class Column:
    head: list[str]
    cells: list[str]

    @property
    def width(self) -> int:
        return max(map(cell_len, self.head + self.cells))

    def lines(self, head_height: int, left: bool) -> list[str]:
        width = self.width
        texts = [""] * (head_height - len(self.head)) + self.head + ["-" * width] + self.cells
        pads = [" " * (width - cell_len(text)) for text in texts]
        return [text + pad if left else pad + text for text, pad in zip(texts, pads, strict=True)]


class Footnotes:
    """Shortens a long name to a stem and a number, and keeps the whole name for the legend."""

    def __init__(self) -> None:
        self.legend: list[str] = []
        self._numbers = count(1)

    def shorten(self, name: str, limit: int) -> str:
        name = printable(name)
        if len(name) <= limit:
            return name
        mark = f"[{next(self._numbers)}]"
        self.legend.append(f"{mark} {name}")
        stem = name.rpartition(" > ")[2].partition("(")[0].rpartition(":")[2]
        return stem[:limit] + mark


def render(summaries: Sequence[Summary], width: int) -> str:
    return "\n\n".join("\n".join(_section(summary, width)) for summary in summaries)


def _section(summary: Summary, width: int) -> Iterator[str]:
    standings, notes = summary.standings, Footnotes()
    seeds = [e.seeds for s in standings for e in (s.clean, *s.attacks.values()) if e is not None]
    intervals = max(seeds, default=0) > 1

    def column(head: list[str], pairs: list[tuple[str, str]]) -> Column:
        return Column(head, [text for pair in pairs for text in pair[: 1 + intervals]])

    figures = [column(["clean"], [_cell(s.clean) for s in standings])]
    for attack in summary.attacks:
        head = re.findall(r"\(?[^-(]*-|\(?[^-(]+", notes.shorten(attack, 20))
        figures.append(column(head, [_attack_cell(s, attack) for s in standings]))
    verdict = [column(["worst"], [_cell(s.worst, "none") for s in standings])]
    if summary.floor is not None:
        verdict.append(column(["floor"], [(_percent(summary.floor), "")] * len(standings)))
    if summary.constant is not None:
        verdict.append(column(["constant"], [_cell(summary.constant)] * len(standings)))
    learners = column(["learner"], [(notes.shorten(s.learner, 24), "") for s in standings])

    spread = f"mean of {max(seeds)} seeds, with ± its 95% interval" if intervals else "one seed"
    yield from textwrap.wrap(printable(summary.setting), width)
    yield from textwrap.wrap(f"Error in percent: {spread}.", width)
    yield from _grid(learners, [[figure] for figure in figures] + [verdict], width)
    classes = []
    for label in standings[0].classes:
        name = "class " * (len(label) < 3) + notes.shorten(label, 16)
        errors = [standing.classes[label] for standing in standings]
        clean = column([name, "clean"], [_cell(e.clean) for e in errors])
        classes.append([clean, column([name, "worst"], [_cell(e.worst, "none") for e in errors])])
    if classes:
        yield ""
        yield from textwrap.wrap("Error on each class, whose worst attack may be another.", width)
        yield from _grid(learners, classes, width)
    yield ""
    for note in [*notes.legend, *_remarks(summary)]:
        yield from textwrap.wrap(
            printable(note), width, subsequent_indent="  ", break_on_hyphens=False
        )


def _grid(learners: Column, groups: list[list[Column]], width: int) -> Iterator[str]:
    room = width - learners.width
    # Columns move closer together if that saves a block.
    gap = min((2, 1), key=lambda gap: len(_blocks(groups, room, gap)))
    for block in _blocks(groups, room, gap):
        height = max(len(part.head) for part in block)
        stacks = [learners.lines(height, left=True), *(c.lines(height, left=False) for c in block)]
        yield ""
        yield from ((" " * gap).join(row).rstrip() for row in zip(*stacks, strict=True))


def _blocks(groups: list[list[Column]], room: int, gap: int) -> list[list[Column]]:
    """Columns that do not fit go on in another block below. A group stays together."""
    blocks: list[list[Column]] = [[]]
    for group in groups:
        if blocks[-1] and sum(gap + column.width for column in blocks[-1] + group) > room:
            blocks.append([])
        blocks[-1] += group
    return blocks


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def _cell(estimate: Estimate | None, absent: str = "n/a") -> tuple[str, str]:
    if estimate is None:
        return absent, ""
    # A column has room for one end of an interval.
    match estimate.clipped_ends():
        case None:
            interval = estimate.interval().replace(" ", "")
        case 0, 100:
            interval = "0-100"
        case low, high:
            interval = f">{low:g}" if high == 100 else f"<{high:g}"
    return _percent(estimate.mean), interval


def _attack_cell(standing: Standing, attack: str) -> tuple[str, str]:
    if attack not in standing.attacks:
        return "", ""
    faulty = attack in standing.spoilt
    mean, margin = _cell(standing.attacks[attack], "" if faulty else "n/a")
    return mean + "!" * faulty, margin


def _games(games: Sequence[object]) -> str:
    return counted(len(games), "game")


def _remarks(summary: Summary) -> Iterator[str]:
    yield "worst: the largest mean here, a lower bound on the true worst case."
    estimates = (e for s in summary.standings for e in (s.clean, *s.attacks.values()) if e)
    if any(estimate.clipped_ends() for estimate in estimates):
        yield "< and >: an interval from 0 up to that error, or from it up to 100."
    if summary.floor is not None:
        yield "floor: no learner's expected worst case can be lower."
    if summary.constant is not None:
        yield "constant: the error of always answering with the commoner class."
    if summary.weak_attacks:
        yield summary.weak_attacks
    for standing in summary.standings:
        if standing.notes:
            yield f"{standing.learner}, in {_games(standing.notes)}: {standing.notes[0]}"
        if standing.unranked:
            yield f"{standing.learner} is unranked: {standing.unranked}."
        if standing.below_floor:
            yield (
                f"{standing.learner} is significantly below the floor under twin (one-sided sign "
                f"test, p <= {FLOOR_TEST_LEVEL}). Has it been told the target?"
            )
    causes = summary.unfinished.by_kind(lambda kind: (kind.at_fault, kind.culprit, kind.faulty))
    for (player, role, faulty), games in causes.items():
        message = textwrap.shorten(games[0].message or "", 400, placeholder=" ...")
        tally = _games(games)
        if not faulty:
            yield f"n/a: {player} is inapplicable in {tally}. {message}"
        elif role == "learner":
            yield f"!: {player} failed in {tally}, counted as error 100. {message}"
        else:
            yield f"!: {player} failed in {tally}, which leaves the learner unranked. {message}"
