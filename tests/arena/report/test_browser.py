"""Pages in a real Chromium, each in a frame as wide as a phone or as a laptop."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

import arena
from arena.core.text import printable

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
VIEWS = [(name, width) for name in ("one", "twenty", "hostile") for width in (340, 1280)]
MEASURE = """
onload = () => document.body.textContent = JSON.stringify(Array.from(frames, frame => {
  const page = frame.document, all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(part => part.open = true);
  const box = element => element.getBoundingClientRect();
  const spills = element => element.scrollWidth > element.clientWidth + 1;
  const size = element => parseFloat(frame.getComputedStyle(element).fontSize);
  return {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    spilling: all("th, td:not(.plot), figcaption").filter(spills).length,
    smallest: Math.min(...all("p, li, td, th, span").map(size)),
    answer: box(page.getElementById("answer")).top,
    pictures: all(".planes figure svg").map(picture => box(picture).width),
    ranked: all(".standings").map(table => table.querySelectorAll("td.worst").length),
    active: all("script, img, iframe, link, object, a, [src], [onerror]").length,
    loaded: frame.performance.getEntriesByType("resource").length,
    text: page.body.innerText,
  };
}));
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory, hostile, made_up):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("browser")
    pairs = [(f"learner-{i}", f"some-attack-{j}") for i in range(20) for j in range(20)]
    crowd = [made_up({pair: rng.random(2) for pair in pairs}, eta) for eta in (0.05, 0.1)]
    pages = {
        "one": arena.tournament("twin", "sever", arena.Scenario(dim=3, samples=300), seeds=2),
        "twenty": arena.Results(crowd[0] + crowd[1]),
        "hostile": hostile,
    }
    sources = {name: html.escape(results.to_html()) for name, results in pages.items()}
    frames = [f'<iframe width={w} height=700 srcdoc="{sources[n]}"></iframe>' for n, w in VIEWS]
    file = folder / "frames.html"
    file.write_text(f"<meta charset=utf-8><script>{MEASURE}</script>{''.join(frames)}", "utf-8")
    # As root, Chromium refuses to start with its sandbox.
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *FLAGS, *as_root, f"--user-data-dir={folder}", "--dump-dom", file.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    measures = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    return dict(zip(VIEWS, measures, strict=True))


@pytest.mark.parametrize("view", VIEWS, ids=str)
def test_the_page_fits_and_is_legible(seen, view):
    page = seen[view]
    assert (page["overflow"], page["spilling"]) == (0, 0)
    assert page["smallest"] >= 12
    assert page["answer"] < 150
    assert page["ranked"] == {"one": [1], "twenty": [20, 20], "hostile": [2, 2]}[view[0]]


@pytest.mark.parametrize("view", VIEWS, ids=str)
def test_the_page_loads_and_runs_nothing(seen, view):
    assert (seen[view]["active"], seen[view]["loaded"]) == (0, 0)


def test_each_worst_game_has_a_picture_of_a_useful_size(seen):
    for name, count in ("one", 1), ("hostile", 4):
        widths = seen[name, 340]["pictures"]
        assert len(widths) == count
        assert min(widths) > 130


def test_users_text_is_shown_as_it_was_written(seen, hostile_text):
    text = seen["hostile", 1280]["text"]
    for lead_in in "Class ", "ValueError: ", "the worst attack found, ":
        assert lead_in + printable(hostile_text) in text
