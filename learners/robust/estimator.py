"""The learner `robust` as a scikit-learn estimator."""

from typing import Any, Self

import attrs
import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from arena import BadInput
from arena.core.checks import boolean
from arena.core.matrices import Array, as_matrix
from learners.robust.features import scores
from learners.robust.method import fit_robustly


@attrs.define(slots=False, eq=False, repr=False)
class RobustLinearClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A replacement for `LogisticRegression` that withstands poisoned training rows.

    It needs no tuning and no prior scaling, and takes dense or sparse input with any number of
    classes. After `fit` it has `classes_`, `coef_` and `intercept_`, and for each training row a
    `suspicion_` from 0 to 1 and whether it is `distrusted_`.
    """

    fit_intercept: bool = True
    random_state: Any = 0
    class_weight: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row of weight k counts as k copies of it."""
        boolean(self, attrs.fields(RobustLinearClassifier).fit_intercept, self.fit_intercept)
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        masses = self._masses(y, sample_weight, classes, labels)
        rows = as_matrix(X) if sparse.issparse(X) else X
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        weights, found = fit_robustly(
            rows, labels, len(classes), masses, bool(self.fit_intercept), rng
        )
        self.classes_, self.coef_, self.intercept_ = classes, weights[:, :-1], weights[:, -1]
        self.suspicion_, self.distrusted_ = found.scores, found.distrusted
        return self

    def _masses(self, y: Any, sample_weight: Any, classes: Any, labels: Any) -> Array:
        masses = np.ones(len(y))
        if sample_weight is not None:
            given = np.full(len(y), sample_weight) if np.isscalar(sample_weight) else sample_weight
            masses = check_array(given, ensure_2d=False, dtype=float, input_name="sample_weight")
            if masses.shape != y.shape or masses.min() < 0:
                raise BadInput(f"sample_weight must be {len(y):,} numbers, none below 0.")
        totals = np.bincount(labels, masses)
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            by_class = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
        else:
            by_class = compute_class_weight(self.class_weight, classes=classes, y=y)
        if not ((by_class >= 0) & np.isfinite(by_class)).all():
            raise BadInput(f"class_weight must be finite and at least 0; got {self.class_weight}.")
        if np.count_nonzero(totals * by_class) < 2:
            raise BadInput(
                "y must have at least two classes with weight above zero; got one class or none."
            )
        return np.asarray(masses * by_class[labels])

    def decision_function(self, X: Any) -> Array:
        """The log-odds of `classes_[1]` or, with more than two classes, a score for each."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        found = np.nan_to_num(scores(X, np.column_stack([self.coef_, self.intercept_])))
        return np.asarray(found[0] if len(found) == 1 else found.T)

    def predict_log_proba(self, X: Any) -> Array:
        return np.asarray(special.log_softmax(self._class_scores(X), axis=1))

    def predict_proba(self, X: Any) -> Array:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Any:
        best = self._class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def _class_scores(self, X: Any) -> Array:
        # Clipped, so that the difference of two is finite.
        found = np.clip(self.decision_function(X), -8e307, 8e307)
        return np.column_stack([np.zeros_like(found), found]) if found.ndim == 1 else found

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
