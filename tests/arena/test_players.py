import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC

import arena
from adversaries import MeanPull
from arena.players.registry import as_adversary, as_learner, name_of

SMALL = arena.Scenario(dim=5, samples=400, eta=0.1)


def test_a_name_and_its_player_lead_to_each_other():
    assert as_adversary(" mean-pull( reach=3, spread=.5 )") == MeanPull(reach=3, spread=0.5)
    assert name_of(MeanPull(reach=np.float64(3))) == "mean-pull(reach=3.0)"
    assert name_of(as_learner("kls-uniform(constants='paper')")) == "kls-uniform(constants='paper')"
    assert as_learner("sklearn.svm:LinearSVC(C=0.1)").estimator.C == 0.1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("meanpull", "Did you mean 'mean-pull'"),
        ("mean-pull(rech=3)", "Did you mean 'reach'"),
        ("mean-pull(3)", "key=value"),
        ("mean-pull(reach=3", "key=value"),
        ("mean-pull(reach=exit())", "Python literal"),
        ("mean-pull(reach='far')", "reach must be a finite number; got 'far'"),
        ("mean-pull(positive=2)", "positive must be .* at most 1"),
        ("missing.py:Attack", "Cannot load missing.py"),
        ("missing.py", "missing.py:ClassName"),
        ("subprocess:Popen(args='false')", "not an arena.Adversary"),
        ("adversaries:Twins", "Did you mean 'Twin'"),
        (MeanPull, r"instance, MeanPull\(\)"),
        (3, "must be a name or"),
    ],
)
def test_a_bad_adversary_names_its_cause(name, message):
    with pytest.raises(arena.BadInput, match=message):
        as_adversary(name)


def test_what_is_no_classifier_is_refused():
    with pytest.raises(arena.BadInput, match=r"GridSearchCV (cannot be used|is not a classifier)"):
        as_learner("sklearn.model_selection:GridSearchCV(estimator='svm', param_grid={})")
    with pytest.raises(arena.BadInput, match="not a classifier"):
        as_learner(LinearRegression())


@pytest.mark.parametrize("package", ["learners", "adversaries"])
def test_a_shadowing_file_is_named(tmp_path, package):
    (tmp_path / f"{package}.py").touch()
    code = "import arena; arena.play('twin', 'svm', arena.Scenario())"
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert f"{package}.py shadows" in run.stderr


def test_a_linear_estimator_is_scored_in_closed_form():
    game = arena.play("mean-pull", LogisticRegression(), SMALL)
    fitted = game.classifier.estimator
    halfspace = arena.Halfspace(fitted.coef_[0], fitted.intercept_[0])
    assert game.error == SMALL.source.disagreement(game.target, halfspace)
    counted = arena.play("mean-pull", make_pipeline(LogisticRegression()), SMALL).error
    assert counted == pytest.approx(game.error, abs=0.005)


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(copy=False), RandomForestClassifier(3)),
        GridSearchCV(SGDClassifier(), {"alpha": [1e-4, 1e-3, 0.01]}, cv=KFold(2, shuffle=True)),
        GridSearchCV(
            make_pipeline(LogisticRegression()), {"logisticregression": [SGDClassifier()]}
        ),
    ],
)
def test_an_estimator_is_cloned_and_seeded(estimator):
    first, second = (arena.play("mean-pull", estimator, SMALL) for _ in range(2))
    assert first.error == second.error
    assert (first.sample.X == arena.Oracle(SMALL, "mean-pull").draw(400).X).all()
    assert not hasattr(estimator, "classes_")
    assert {v for k, v in estimator.get_params().items() if k.endswith("random_state")} == {None}
    assert "random_state=" not in repr(estimator).replace("random_state=None", "")


def test_an_estimator_gets_the_users_columns_and_labels(table):
    X, y = pd.DataFrame(table[0], columns=list("abcdefghi")), table[1]
    scaler = make_column_transformer((StandardScaler(), list("abcde")))
    model = make_pipeline(scaler, LogisticRegression(class_weight={"spam": 2, "ham": 1}))
    game = arena.play("twin", model, arena.Scenario.from_data(X, y))
    assert list(game.classifier.estimator.classes_) == ["ham", "spam"]
    assert game.clean_error < 0.08


@pytest.mark.parametrize(
    ("domain", "kinds"), [(None, ["int8", "bool", "float64"]), (arena.Domain(), ["float64"] * 3)]
)
def test_columns_keep_their_types_unless_that_would_truncate_poison(table, domain, kinds):
    seen = []
    X = pd.DataFrame(table[0][:, 2:5]).astype({0: "int8", 1: bool})
    watch = FunctionTransformer(lambda frame: seen.append(frame) or frame)
    scenario = arena.Scenario.from_data(X, table[1], domain=domain)
    game = arena.play("far-outliers", make_pipeline(watch, LogisticRegression()), scenario)
    poisoned = seen[2]  # After the clean run's training and test rows.
    assert list(map(str, poisoned.dtypes)) == kinds
    assert (poisoned.to_numpy(float) == game.sample.X).all()


@pytest.mark.parametrize("model", [LinearSVC(), RandomForestClassifier(9)])
def test_an_estimator_takes_a_sparse_table(table, model):
    scenario = arena.Scenario.from_data(sparse.csc_matrix(table[0] / table[0].max(0)), table[1])
    assert arena.play("mean-pull", model, scenario).clean_error < 0.2
