"""What another platform, or a plugin's environment, may do differently."""

import os
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import arena
from arena.core import loading
from arena.core.text import command_line
from arena.players.registry import as_learner
from arena.workers import worker

SMALL = arena.Scenario(dim=3, samples=90)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_every_command_writes_to_a_narrow_pipe(encoding):
    rows = [f"{k % 7},{k * k % 11},{'猫犬'[k % 2]}" for k in range(40)]
    Path("pets.csv").write_text("\n".join(["η,b,kind", *rows]), encoding="utf-8")
    # A file that is opened in the platform's encoding is an error too.
    python = sys.executable, "-X", "warn_default_encoding", "-W", "error::EncodingWarning:arena"
    for line in (
        "list",
        "new adversary nudge",
        "run -a twin -l kls-uniform --data pets.csv --label kind --seeds 2 --out run",
        "fit --data pets.csv --label kind",
    ):
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        subprocess.run([*python, "-m", "arena", *line.split()], check=True, env=environment)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        ("0.01,0.05", '"0.01,0.05"'),
        ("svm(loss='hinge')", "\"svm(loss='hinge')\""),
        ("R&D costs.csv", '"R&D costs.csv"'),
        ("$(it's)", "'$(it''s)'"),
        ("%PATH%", "'%PATH%'"),
    ],
)
def test_commands_are_quoted_for_windows_there(monkeypatch, word, quoted):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = command_line(["arena", word])
    assert line == f"arena {quoted}"


def test_a_worker_has_one_thread_under_apples_accelerate(learner):
    name = learner("assert os.environ['VECLIB_MAXIMUM_THREADS'] == '1'")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VECLIB_MAXIMUM_THREADS", "8")
        assert not arena.tournament("twin", name, SMALL, 1, timeout=60).failures


def scaled():
    return make_pipeline(StandardScaler(), LogisticRegression())


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        scaled(),
        Pipeline([("first", "passthrough"), ("inner", scaled())]),
        GridSearchCV(scaled(), {"logisticregression__C": [1.0]}, cv=2),
        make_pipeline(StandardScaler(), GridSearchCV(LogisticRegression(), {"C": [1.0]}, cv=2)),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_weights_reach_the_classifier_however_deep_it_lies(rng, model, routing):
    sample = attrs.evolve(arena.Oracle(SMALL, "random-flips").draw(90), weights=rng.random(90) ** 4)
    with sklearn.config_context(enable_metadata_routing=routing):
        fitted = as_learner(model).fit(sample, rng).estimator
    expected = scaled().fit(sample.X, sample.y, logisticregression__sample_weight=sample.weights)
    np.testing.assert_allclose(
        fitted.decision_function(sample.X), expected.decision_function(sample.X), atol=1e-6
    )


@pytest.mark.parametrize(
    ("top", "name", "cause"),
    [
        ("time.sleep(600)", "mine", r"still running after .*mine.py, line 2"),
        ("def make():\n    while True: pass", "make", "still running after"),
        ("if os.getpid() != PID: time.sleep(600)", "mine", "A worker was still loading"),
    ],
)
def test_a_plugin_that_hangs_as_it_loads_is_stopped(learner, monkeypatch, top, name, cause):
    for module in loading, worker:
        monkeypatch.setattr(module, "SECONDS_FOR_LIBRARIES", 0.0)
    learner(top=top.replace("PID", str(os.getpid())))
    with pytest.raises(arena.BadInput, match=cause):
        arena.tournament("twin", f"mine.py:{name}", SMALL, 1, timeout=1)
