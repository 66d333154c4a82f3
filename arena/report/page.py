"""The report as one page. It holds no script, and loads nothing."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from arena.core.errors import BadInput
from arena.core.saving import save
from arena.core.text import counted, printable
from arena.records.games import Games
from arena.records.planes import STEPS
from arena.records.record import Record
from arena.records.results import Results
from arena.records.summary import Summary
from arena.report import answer, charts, picture
from arena.report.outline import Outline, family_name
from arena.report.reproduce import commands

FILE_NAME = "report.html"
SIGNATURE = '<meta name="generator" content="halfspace-arena">'
MOST_PANELS = 200
"""Pairs of a scenario and a learner that are drawn, which bounds the page's size."""
MOST_LISTED = 40


def write_report(results: Results, folder: Path) -> Path:
    """From records alone: no table is read, no plugin loaded and no game played."""
    text = page(results)
    path = (folder.parent if folder.is_file() else folder) / FILE_NAME
    if path.is_file() and SIGNATURE.encode() not in path.read_bytes():
        raise BadInput(f"{path} is not a report of ours, and is never overwritten. Move it away.")
    save(path, text.encode())
    return path


def page(results: Results) -> str:
    outline = Outline(results)
    games = outline.games
    versions = dict.fromkeys(tuple(game.versions.items()) for game in games.kinds)
    return _render(
        "page.html",
        outline,
        detailed=_detailed(outline),
        failures=_by_cause(games.where_kind(lambda kind: kind.faulty)),
        remarks=_by_cause(games.where_kind(lambda kind: kind.message and not kind.faulty)),
        commands=commands(outline),
        versions=[", ".join(f"{name} {number}" for name, number in used) for used in versions],
    )


def notebook(results: Results) -> str:
    outline = Outline(results)
    return _render("notebook.html", outline, detailed=_detailed(outline))


def _render(template: str, outline: Outline, **more: Any) -> str:
    lead, cautions = answer.lead(outline), list(answer.cautions(outline))
    found = _environment().get_template(template)
    return found.render(outline=outline, lead=lead, cautions=cautions, **more)


def _detailed(outline: Outline) -> list[Summary]:
    """The leading scenario, and as many of the others as there is room for."""
    chosen: list[Summary] = []
    room = MOST_PANELS
    for summary in sorted(outline.summaries, key=lambda s: s is not outline.leading):
        room -= len(summary.standings)
        if room < 0 and chosen:
            break
        chosen.append(summary)
    return chosen


def _by_cause(games: Games) -> list[tuple[Record, int]]:
    """The first game of each cause, and how many it has."""
    causes: list[tuple[Record, int]] = []
    for own in games.by_kind(lambda kind: (kind.at_fault, kind.status)).values():
        firsts: dict[str, int] = {}
        counts = Counter(
            # Messages that differ only in their figures have one cause.
            firsts.setdefault(re.sub(r"\d", "", message or ""), place)
            for place, message in enumerate(own.column("message"))
        )
        causes += [(own[place], count) for place, count in counts.items()]
    return sorted(causes, key=lambda cause: -cause[1])


def _shown(value: Any) -> Any:
    """Control characters, and marks that turn text around, are spelled out."""
    plain = isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable()
    return printable(value) if plain else value


def _breakable(name: str) -> Markup:
    """A long name breaks after its punctuation, and only at need within a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[:(/_])", printable(name)))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.report"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=answer.percent,
        counted=counted,
        name=_breakable,
        figure=lambda share: f"{100 * share:.1f}",
        whole=lambda count: f"{count:,.0f}",
        short=lambda number: f"{round(number, 1):g}",
    )
    environment.globals.update(
        answer=answer,
        charts=charts,
        picture=picture,
        family_name=family_name,
        STEPS=STEPS,
        SIGNATURE=Markup(SIGNATURE),
        MOST_PANELS=MOST_PANELS,
        MOST_LISTED=MOST_LISTED,
    )
    return environment
