"""Any scikit-learn classifier as a learner."""

from typing import Any

import attrs
import numpy as np
from scipy import sparse

from arena.core.errors import BadInput
from arena.core.halfspace import Halfspace
from arena.core.matrices import Array, Matrix, dense
from arena.core.sample import Sample, Schema
from arena.players.contracts import Learner


@attrs.frozen
class Estimator(Learner):
    """Fits a seeded clone, on the user's own column names and labels."""

    estimator: Any = attrs.field()

    @estimator.validator
    def _is_classifier(self, attribute: object, estimator: Any) -> None:
        from sklearn.base import is_classifier

        if not is_classifier(estimator):
            raise BadInput(f"{type(estimator).__name__} is not a classifier.")

    def fit(self, sample: Sample, rng: np.random.Generator) -> "FittedEstimator":
        from sklearn.base import clone

        model = clone(self.estimator)
        for key, value in sorted(model.get_params().items()):
            if key.rpartition("__")[2] == "random_state" and value is None:
                model.set_params(**{key: int(rng.integers(2**31))})
            elif hasattr(value, "get_n_splits") and getattr(value, "random_state", 0) is None:
                # A splitter is no estimator, so its seed is not among the parameters.
                value.random_state = int(rng.integers(2**31))
        labels = np.array(sample.schema.classes)[(sample.y > 0).astype(int)]
        step = model.steps[-1][0] + "__" if hasattr(model, "steps") else ""
        weights = {} if sample.weights is None else {step + "sample_weight": sample.weights.copy()}
        model.fit(_as_given(sample.X, sample.schema), labels, **weights)
        return FittedEstimator(model, sample.schema)


@attrs.frozen
class FittedEstimator:
    estimator: Any
    schema: Schema = attrs.field(repr=False)

    def predict(self, X: Matrix) -> Array:
        labels = np.asarray(self.estimator.predict(_as_given(X, self.schema)))
        negative, positive = np.array(self.schema.classes)
        return np.asarray((labels == positive) * 1.0 - (labels == negative))

    def as_halfspace(self) -> Halfspace | None:
        """The same classifier as a halfspace, if it predicts as scikit-learn's linear ones do."""
        from sklearn.linear_model import LogisticRegression

        model = self.estimator
        for method in ("predict", "decision_function"):
            if getattr(type(model), method, None) is not getattr(LogisticRegression, method):
                return None
        if tuple(model.classes_) != self.schema.classes or not dense(model.coef_).any():
            return None
        return Halfspace(dense(model.coef_).ravel(), np.ravel(model.intercept_)[0])


def _as_given(X: Matrix, schema: Schema) -> Any:
    """A copy that the estimator is free to overwrite."""
    if sparse.issparse(X):
        # This constructor narrows the indices to the 32 bits that liblinear and trees need.
        rows: Any = X
        return sparse.csr_matrix((rows.data, rows.indices, rows.indptr), X.shape, copy=True)
    if schema.columns is None:
        return np.array(X)
    import pandas as pd

    return pd.DataFrame(X, columns=list(schema.columns), copy=True)
