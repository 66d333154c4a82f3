"""Redraw docs/leaderboard.md and the README's picture. Name some learners to redo only those."""

import os
import sys
from pathlib import Path

import arena
from arena.players.registry import installed
from arena.report.figures import planes

DOCS = Path(__file__).parents[1] / "docs"
SCENARIO = arena.Scenario(dim=20, samples=4000, eta=0.05)
SEEDS = range(200, 204)
PICTURED = "logistic", "kls-uniform", "robust"


def cells(row):
    return row.strip("| ").split(" | ")


def play(learner):
    """The head of the table, and the learner's row."""
    results = arena.tournament("standard", learner, SCENARIO, SEEDS, jobs=os.cpu_count())
    assert not results.failures, results.table()
    *head, row = (line for line in results.to_markdown().splitlines() if line.startswith("|"))
    print(row, flush=True)
    return head, row


def redraw_row(learner):
    head, row = play(learner)
    lines = (DOCS / "leaderboard.md").read_text("utf-8").splitlines()
    table = [place for place, line in enumerate(lines) if line.startswith("|")]
    rows = {cells(lines[place])[0]: lines[place] for place in table[2:]} | {learner: row}
    ranked = sorted(rows.values(), key=lambda row: (float(cells(row)[1].split()[0]), row))
    lines[table[0] : table[-1] + 1] = head + ranked
    (DOCS / "leaderboard.md").write_text("\n".join(lines) + "\n", "utf-8")


def redraw_picture():
    """Each learner under its worst attack, all on the same sample."""
    lines = (DOCS / "leaderboard.md").read_text("utf-8").splitlines()
    attacks = {cells(line)[0]: cells(line)[2] for line in lines if line.startswith("|")}
    runs = [arena.tournament(attacks[name], name, SCENARIO, SEEDS[:1]) for name in PICTURED]
    games = [run.worst_game(run.summaries()[0].standings[0]) for run in runs]
    planes(games).savefig(DOCS / "figures/planes.png", dpi=130)


if __name__ == "__main__":
    learners = sys.argv[1:] or list(installed("learner"))
    for learner in learners:
        redraw_row(learner)
    if set(learners) & set(PICTURED):
        redraw_picture()
