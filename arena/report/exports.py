"""Results as a DataFrame, and as text for a spreadsheet, for Markdown and for LaTeX."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import attrs
import pandas as pd

from arena.core.text import printable
from arena.records.record import Record
from arena.records.results import Results
from arena.records.summary import Estimate, Summary
from arena.report.answer import intervals, percent
from arena.report.outline import Outline
from arena.scenarios.files.writing import csv_text

COLUMNS = {
    "str": ("id", "setting", "adversary", "learner", "status", "culprit", "message"),
    "float64": ("eta", "error", "clean_error", "degradation", "constant_error", "floor", "seconds"),
    "Int64": ("corrupted", "removed_clean", "removed_corrupted"),
}
FIRST = "id", "adversary", "learner", "eta", "seed", "status", "error", "clean_error", "degradation"
MOST_IN_PRINT = 6
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    **{char: "\\" + char for char in "&%$#_{}"},
    # At the start of a row, these would be read as options of the line break before it.
    **{char: "{" + char + "}" for char in "[]*"},
}


def frame(results: Results) -> Any:
    """The games as the standings count them, so that a mean over rows gives the same figures."""
    standings = [(s, of.standings[0].classes) for of in results.summaries() for s in of.standings]
    games = [_as_counted(game, labels) for s, labels in standings for game in s.games]
    columns = {"seed": pd.Series([game.seed for game in games])}
    for dtype, names in COLUMNS.items():
        for name in names:
            columns[name] = pd.Series([getattr(game, name) for game in games], dtype=dtype)
    for label in dict.fromkeys(label for game in games for label in game.clean_class_errors):
        columns[f"error[{label}]"] = [game.class_errors.get(label) for game in games]
        columns[f"clean_error[{label}]"] = [game.clean_class_errors.get(label) for game in games]
    return pd.DataFrame({name: columns[name] for name in FIRST} | columns)


def _as_counted(game: Record, labels: Iterable[str]) -> Record:
    """Count the learner's failure as error 1, and a failed clean run too."""
    if not game.lost:
        return game
    ones = dict.fromkeys(labels, 1.0)
    if game.clean_error is None:
        game = attrs.evolve(game, clean_error=1.0, clean_class_errors=ones)
    return attrs.evolve(game, error=1.0, class_errors=ones, degradation=1 - (game.clean_error or 0))


def csv(results: Results) -> str:
    return csv_text(frame(results))


def markdown(results: Results) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))

    def table(caption: str, head: list[str], *body: list[str]) -> Iterator[str]:
        rule = ["---", "--:", "---"] + ["--:"] * (len(head) - 3)
        yield from (caption, "")
        yield from (f"| {' | '.join(row)} |" for row in (head, rule, *body))

    return _tables(results, escaped, table)


def latex(results: Results) -> str:
    def escaped(text: str) -> str:
        return re.sub("-(?=-)", "-{}", printable(text).translate(str.maketrans(_LATEX)))

    def table(caption: str, *rows: list[str]) -> Iterator[str]:
        # The page is only so wide, so further attacks go on in further tables.
        width = len(rows[0])
        sides = "lrl".ljust(width, "r")
        cuts = (
            [1, width]
            if width <= MOST_IN_PRINT
            else [1, *range(4, width, MOST_IN_PRINT - 2), width]
        )
        for start, end in pairwise(cuts):
            first, *rest = (" & ".join([row[0], *row[start:end]]) + r" \\" for row in rows)
            yield from (r"\begin{table}", r"\centering\small", rf"\caption{{{caption}}}")
            yield rf"\begin{{tabular}}{{l{sides[start:end]}}}"
            yield from (r"\toprule", first, r"\midrule", *rest, r"\bottomrule")
            yield from (r"\end{tabular}", r"\end{table}")
            caption = "The same, under each attack."

    return _tables(results, escaped, table)


def _tables(
    results: Results,
    escaped: Callable[[str], str],
    table: Callable[..., Iterator[str]],
) -> str:
    outline, tables = Outline(results), []
    for summary in outline.summaries:
        caption = " ".join(filter(None, [*_caption(summary), outline.partial, results.outdated]))
        rows = ([escaped(cell) for cell in row] for row in _rows(summary))
        tables.append("\n".join(table(escaped(caption), *rows)) + "\n")
    return "\n".join(tables)


def _caption(summary: Summary) -> Iterator[str]:
    yield f"Error in percent on {summary.setting}."
    yield "The worst case is the largest mean under one attack, a lower bound on the true one."
    yield intervals(summary) if summary.ranked else ""
    if summary.floor is not None:
        yield summary.weak_attacks or f"The floor is {percent(summary.floor)}."
    if any(game.faulty for game in summary.games.kinds):
        yield "A ! marks failed games. A learner's failure counts as error 100."


def _rows(summary: Summary) -> Iterator[list[str]]:
    def mean(estimate: Estimate | None) -> str:
        return "n/a" if estimate is None else f"{100 * estimate.mean:.1f}"

    yield ["Learner", "Worst case", "Worst attack", "Clean", *summary.attacks]
    for s in summary.standings:
        worst = mean(s.worst) + "!" * bool(s.failures) if s.worst else "unranked"
        if s.worst and s.worst.margin is not None:
            worst += f" {s.worst.interval()}"
        cells = [
            mean(s.attacks.get(attack)) + "!" * (attack in s.spoilt) for attack in summary.attacks
        ]
        yield [s.learner, worst, s.worst_attack or str(s.unranked), mean(s.clean), *cells]
