import csv
import io
import re
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import arena
from arena.core.text import printable
from arena.report import charts


def test_the_frame_and_the_csv_have_one_row_a_game(tmp_path):
    scenario = arena.Scenario.from_file("breast-cancer")
    for _ in range(2):
        played = arena.tournament("twin", ["svm", "trimmed"], scenario, 2, out=tmp_path)
    results = arena.Results.load(tmp_path)
    results.to_csv(tmp_path / "games.csv")
    for frame in results.to_frame(), pd.read_csv(tmp_path / "games.csv"):
        rows = frame.set_index(["learner", "seed"])
        assert len(rows) == 4
        for game in played:
            row = rows.loc[game.learner, game.seed]
            expected = game.error, game.class_errors["benign"]
            assert (row.error, row["error[benign]"]) == pytest.approx(expected)


def test_no_cell_of_the_csv_is_a_formula(hostile, hostile_text):
    cells = [cell for row in csv.reader(io.StringIO(hostile.to_csv())) for cell in row]
    assert "'" + hostile_text in cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]


def test_markdown_renders_names_as_they_are(hostile, hostile_text):
    tokens = MarkdownIt("commonmark").enable("table").parse(hostile.to_markdown())
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert printable(hostile_text) in [child.content for child in inline]
    assert sum(token.type == "th_open" for token in tokens) == 2 * (4 + 2)


def test_latex_holds_only_our_own_commands(hostile):
    text = hostile.to_latex()
    ours = {
        "begin",
        "end",
        "centering",
        "small",
        "caption",
        "toprule",
        "midrule",
        "bottomrule",
        "pm",
        "char",
    }
    assert {name for name in re.findall(r"\\([a-z]+)", text) if name[:4] != "text"} == ours
    bare = re.sub(r"\\[&%$#_{}]|\$\\pm\$", "", text)
    assert not set(bare) & set("%$#_^~<>|\x1b")
    assert {line.count("&") for line in bare.splitlines() if line.endswith(r"\\")} == {5}


def test_the_tables_give_the_worst_case_and_flag_failures(made_up):
    results = arena.Results(made_up({("a", "x"): [0.1, 0.12], ("b", "x"): ["learner"] * 2}))
    assert "| a | 11.0 (0 to 23.7) | x | 1.0 | 11.0 |" in results.to_markdown()
    assert r"b & 100.0! $\pm$ 0.0 & x & 1.0 & 100.0! \\" in results.to_latex()


def test_a_wide_table_is_cut_to_fit_a_page_and_loses_no_cell(made_up):
    text = arena.Results(made_up({("a", f"x{k}"): [k / 100] for k in range(20)})).to_latex()
    rows = [
        line.removesuffix(r" \\").split(" & ") for line in text.splitlines() if line[:2] == "a "
    ]
    assert max(map(len, rows)) <= 6
    assert [cell for row in rows[1:] for cell in row[1:]] == [f"{k}.0" for k in range(20)]


def test_every_figure_draws_users_text_as_text(hostile):
    figures = hostile.figures()
    assert list(figures) == ["ranking", "heat-map", "eta", "rounds", "filters", "planes"]
    for figure in figures.values():
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            figure.savefig(svg := io.StringIO(), format="svg")
        assert "=1+1 </svg>" in "".join(ElementTree.fromstring(svg.getvalue()).itertext())


def test_dollars_start_no_formula(made_up):
    figures = arena.Results(made_up({(r"$\oops$", r"$\no$"): [0.1]})).figures()
    for figure in figures.values():
        figure.draw_without_rendering()
    assert figures["ranking"].axes[0].get_yticklabels()[0].get_text() == r"$\oops$"


def test_no_title_is_cut_off():
    scenario = arena.Scenario(dim=3, samples=300, eta=0.1)
    results = arena.tournament("twin", ["sever", "svm", "trimmed"], scenario, seeds=2)
    for figure in results.figures().values():
        figure.draw_without_rendering()
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) >= 0


def test_the_heat_darkens_steadily_and_its_text_stays_legible():
    def luminance(colour):
        channels = matplotlib.colors.to_rgb(colour)
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    cells = [[luminance(colour) for colour in charts.heat(k / 200)] for k in range(201)]
    fills = [fill for fill, _ in cells]
    assert fills == sorted(fills, reverse=True)
    assert min(max(cell) / min(cell) for cell in cells) >= 4.5
