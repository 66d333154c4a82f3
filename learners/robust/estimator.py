"""The learner `robust` as a scikit-learn estimator."""

from typing import Any, Self

import attrs
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from arena import BadInput, Halfspace
from arena.core.checks import boolean
from arena.core.errors import listing
from arena.core.matrices import Array
from learners.robust.method import fit_robustly


@attrs.define(slots=False, eq=False, repr=False)
class RobustLinearClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear classifier for two classes that withstands poisoned training rows.

    It needs no tuning and no prior scaling, and takes dense or sparse input. `random_state` seeds
    its subsamples. After `fit` it has `classes_`, `coef_`, `intercept_` and `suspicion_`, a score
    from 0 to 1 for each training row.
    """

    fit_intercept: bool = True
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        boolean(self, attrs.fields(RobustLinearClassifier).fit_intercept, self.fit_intercept)
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        classes, indices = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else f"{len(classes):,} classes"
            raise BadInput(
                "Only binary classification is supported. "
                f"y has {found}: {listing(classes.tolist())}."
            )
        rows = sparse.csr_array(X) if sparse.issparse(X) else X
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        halfspace = fit_robustly(
            rows, 2.0 * indices - 1, np.ones(len(y)), bool(self.fit_intercept), rng
        )
        self.classes_, self.suspicion_ = classes, halfspace.suspicion
        self.coef_, self.intercept_ = halfspace.weights[None].copy(), np.array([halfspace.bias])
        return self

    def decision_function(self, X: Any) -> Array:
        """X·coef + intercept, which is above 0 for `classes_[1]`. It is not a log-odds."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return Halfspace(self.coef_[0], self.intercept_[0]).margins(X)

    def predict(self, X: Any) -> Any:
        positive = self.decision_function(X) > 0
        return self.classes_[positive * 1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags
