"""cleanlab as a learner, and as a ranking of suspects. It needs `pip install cleanlab`."""

import attrs
from cleanlab.classification import CleanLearning
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import arena


@attrs.frozen
class Cleanlab(arena.Learner):
    """`CleanLearning` at its defaults, around logistic regression on standardised columns."""

    def fit(self, sample, rng):
        scaler = StandardScaler().fit(sample.X)
        model = CleanLearning(
            LogisticRegression(),
            seed=int(rng.integers(2**31)),
            find_label_issues_kwargs={"n_jobs": 1},
        ).fit(scaler.transform(sample.X), (sample.y > 0) * 1)
        weights = model.clf.coef_[0] / scaler.scale_
        return arena.Halfspace(weights, model.clf.intercept_[0] - weights @ scaler.mean_)


def suspicion(X, labels):
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    chances = cross_val_predict(model, X, labels, cv=5, method="predict_proba")
    return 1 - get_label_quality_scores(labels, chances)
