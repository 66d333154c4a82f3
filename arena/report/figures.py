"""The report's charts in matplotlib, for papers and slides. No window opens."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import PercentFormatter

from arena.core.text import printable
from arena.records.planes import STEPS, Plane
from arena.records.record import Record
from arena.records.results import Results
from arena.records.summary import Summary
from arena.report import charts, picture
from arena.report.answer import intervals, percent
from arena.report.charts import BLUE, GREY, INK, ORANGE, Curves, Scale
from arena.report.outline import Outline

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": 9}
"""Or a name with two dollar signs would be set as a formula."""
DASHED: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1}


def figures(results: Results, scenario: int | None) -> dict[str, Figure]:
    outline = Outline(results)
    summary = outline.leading if scenario is None else outline.summaries[scenario]
    [family] = (f for f in outline.families if any(member is summary for member in f))
    found = {
        "ranking": ranking(summary),
        "heat-map": heat_map(summary),
        "eta": curves(charts.by_eta(family)),
        "rounds": curves(charts.by_round(summary)),
        "filters": filters(summary),
        "planes": planes(filter(None, map(results.worst_game, summary.standings))),
    }
    drawn = {name: figure for name, figure in found.items() if figure is not None}
    for figure in drawn.values() if outline.partial else ():
        figure.suptitle("Partial run", color=ORANGE, fontweight="bold")
    return drawn


def ranking(summary: Summary) -> Figure:
    scale = charts.scale_of(summary)
    figure = Figure(
        (
            5 + _room(s.learner for s in summary.standings) + _room(summary.attacks),
            1.3 + 0.3 * len(summary.standings),
        ),
        layout="constrained",
    )
    axes = figure.subplots()
    for row, s in enumerate(summary.standings):
        if s.worst and s.clean:
            clean, worst, margin = s.clean.mean, s.worst.mean, s.worst.margin or 0
            ends = [scale.place(error) for error in (clean, worst, worst - margin, worst + margin)]
            axes.plot(ends[:2], [row, row], color=GREY)
            axes.plot(ends[2:], [row, row], color=BLUE, alpha=0.4, lw=6, solid_capstyle="butt")
            axes.plot(ends[0], row, "o", color="white", mec=INK, ms=5, label="clean")
            axes.plot(ends[1], row, "o", color=BLUE, label="worst case")
        verdict = f"{percent(s.worst.mean)}, {s.worst_attack}" if s.worst else "unranked"
        text = _fitted(verdict + " (failed)" * bool(s.failures))
        axes.text(1.02, row, text, va="center", transform=axes.get_yaxis_transform(), **AS_TEXT)
    if summary.floor is not None:
        axes.axvline(scale.place(summary.floor), label="floor", **DASHED)
    _name_rows(axes, [s.learner for s in summary.standings])
    axes.set_xticks(*_ticks(scale), fontsize=9)
    axes.set_xlim(-0.02, 1.02)
    axes.grid(axis="x", color="#e1e5ea")
    note = intervals(summary) if summary.ranked else ""
    axes.set_xlabel(f"Error, on a square-root scale\n{textwrap.fill(note, 70)}", fontsize=8)
    _legend(figure, 3)
    return figure


def heat_map(summary: Summary) -> Figure:
    attacks, scale = charts.attacks_by_harm(summary), charts.scale_of(summary)
    width = 3.1 + _room(s.learner for s in summary.standings) + 0.48 * len(attacks)
    size = width, 0.8 + 0.7 * _room(attacks) + 0.3 * len(summary.standings)
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    colours = np.full((len(summary.standings), len(attacks) + 1, 3), 0.95)
    for row, s in enumerate(summary.standings):
        for column, attack in enumerate([None, *attacks]):
            estimate = s.clean if attack is None else s.attacks.get(attack)
            text, ink = "n/a", INK
            if estimate:
                fill, ink = charts.heat(scale.place(estimate.mean))
                colours[row, column], text = to_rgb(fill), f"{100 * estimate.mean:.1f}"
            text += "!" * (attack in s.spoilt)
            axes.text(column, row, text, color=ink, ha="center", va="center", fontsize=8)
            if attack and attack == s.worst_attack:
                corner = column - 0.45, row - 0.42
                axes.add_patch(Rectangle(corner, 0.9, 0.84, fill=False, edgecolor=ink))
    axes.imshow(colours, aspect="auto", interpolation="none")
    _name_rows(axes, [s.learner + " (unranked)" * (not s.worst) for s in summary.standings])
    names = ["clean", *map(_fitted, attacks)]
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", **AS_TEXT)
    axes.set_title("Mean error in percent; the worst case is framed", loc="left", fontsize=9)
    return figure


def curves(chart: Curves | None) -> Figure | None:
    if chart is None:
        return None
    figure, scale = _figure(len(chart.curves), 2.0), chart.scale

    def trace(curve: charts.Curve, side: int = 0) -> tuple[list[float], list[float]]:
        errors = [e.mean + side * (e.margin or 0) for _, e in curve.points]
        return [x for x, _ in curve.points], [scale.place(error) for error in errors]

    for axes, curve in zip(_panels(figure, len(chart.curves)), chart.curves, strict=True):
        for other in chart.curves:
            axes.plot(*trace(other), color="#cfd5dc", linewidth=0.7)
        if chart.floor:
            etas, floors = zip(*chart.floor, strict=True)
            axes.plot(etas, [scale.place(floor) for floor in floors], label="floor", **DASHED)
        axes.fill_between(*trace(curve, -1), trace(curve, 1)[1], color=BLUE, alpha=0.2, lw=0)
        axes.plot(*trace(curve), ".-", color=BLUE, label="error, with its 95% interval")
        axes.set_title(f"{_fitted(curve.learner)}\n{_fitted(curve.remark)}".strip(), **AS_TEXT)
        axes.set_yticks(*_ticks(scale))
        axes.set(ylim=(0, 1.03), xlabel=chart.axis)
        axes.set_xticks(chart.ticks, [f"{x:g}" for x in chart.ticks])
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    _legend(figure, 2)
    return figure


def filters(summary: Summary) -> Figure | None:
    if not (found := charts.filters(summary)):
        return None
    names = [f"{learner}, under {attack}" for learner, attack, _ in found]
    figure = Figure((4.5 + _room(names), 0.9 + 0.4 * len(found)), layout="constrained")
    sides = figure.subplots(1, 2, sharey=True)
    shares = zip(*(removed[attack].shares for _, attack, removed in found), strict=True)
    kinds = ("Corrupted", ORANGE), ("Clean", BLUE)
    for axes, removed, (kind, colour) in zip(sides, shares, kinds, strict=True):
        bars = axes.barh(range(len(found)), removed, 0.6, color=colour)
        axes.bar_label(bars, [percent(share) for share in removed], padding=3, fontsize=8)
        axes.set_title(f"{kind} rows removed", loc="left", fontsize=9)
        axes.set(xlim=(0, 1.25), xticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        _name_rows(axes, names)
    return figure


def planes(worst: Iterable[tuple[Record, Plane | None]]) -> Figure | None:
    if not (games := [(game, plane) for game, plane in worst if plane]):
        return None
    figure = _figure(len(games), 2.8)
    for axes, (game, plane) in zip(_panels(figure, len(games)), games, strict=True):
        _draw(plane, axes)
        harm = _fitted(f"{percent(plane.error)} under {game.adversary}")
        name = _fitted(game.learner + " (nearest halfspace)" * (not plane.exact))
        axes.set_title(f"{name}\n{harm}", **AS_TEXT)
    _legend(figure, 2 if len(games) < 3 else 4)
    return figure


def _draw(plane: Plane, axes: Axes) -> None:
    for polygon in picture.disagreement(plane):
        axes.add_patch(Polygon(polygon, color=picture.DISPUTED, lw=0, label="they disagree"))
    for line, name, style in (plane.target, "target", "--"), (plane.learned, "learned", "-"):
        ends = np.reshape(picture.boundary(line), (-1, 2))
        axes.plot(*ends.T, style, color=INK, linewidth=1.2, label=name)
    for mark, spots in picture.marks(plane):
        x, y, size = np.transpose(spots)
        area = {".": 14, "x": 9}.get(mark.shape) or 20 * size**2
        paint: dict[str, Any] = {"marker": mark.shape, "label": mark.name, "clip_on": False}
        paint |= {"c": mark.edge} if mark.shape == "x" else {"c": mark.fill, "ec": mark.edge}
        axes.scatter(x, y, area, linewidths=0.6, **paint)
    axes.set(xlim=(-STEPS, STEPS), ylim=(-STEPS, STEPS), xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set_color(GREY)


def _grid(count: int) -> tuple[int, int]:
    rows = math.ceil(count / 5)
    return rows, math.ceil(count / rows)


def _figure(count: int, height: float) -> Figure:
    rows, columns = _grid(count)
    return Figure((max(2.4 * columns, 4.6), height * rows + 0.8), layout="compressed")


def _panels(figure: Figure, count: int) -> Iterator[Axes]:
    return (figure.add_subplot(*_grid(count), place + 1) for place in range(count))


def _legend(figure: Figure, columns: int) -> None:
    pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    if keys := {name: handle for found in pairs for handle, name in found}:
        style: dict[str, Any] = {"frameon": False, "fontsize": 8, "ncols": columns}
        figure.legend(keys.values(), keys, loc="outside lower center", **style)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), [_fitted(name, 44) for name in names], **AS_TEXT)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _ticks(scale: Scale) -> tuple[list[float], list[str]]:
    return [scale.place(tick) for tick in scale.ticks], [f"{100 * t:g}%" for t in scale.ticks]


def _room(names: Iterable[str]) -> float:
    """About the inches that the longest takes."""
    return 0.08 * max(len(_fitted(name, 44)) for name in names)


def _fitted(name: str, room: int = 32) -> str:
    """The middle gives way, since long names tend to differ at their ends."""
    name = printable(name)
    return name if len(name) <= room else f"{name[: room // 2 - 1]}…{name[-room // 2 :]}"
