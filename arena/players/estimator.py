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

        name = type(estimator).__name__
        try:
            classifies = is_classifier(estimator)
        except Exception as error:
            raise BadInput(f"{name} cannot be used with these arguments: {error}") from error
        if not classifies:
            raise BadInput(f"{name} is not a classifier.")

    def fit(self, sample: Sample, rng: np.random.Generator) -> "FittedEstimator":
        from sklearn.base import clone

        model = clone(self.estimator)
        _seed(model, rng)
        labels = np.array(sample.schema.classes)[(sample.y > 0).astype(int)]
        step = model.steps[-1][0] + "__" if hasattr(model, "steps") else ""
        weights = {} if sample.weights is None else {step + "sample_weight": sample.weights.copy()}
        try:
            model.fit(_as_given(sample.X, sample.schema), labels, **weights)
        except TypeError as error:
            if "sample_weight" in str(error):
                error.add_note("It takes no weights. To boost it, use sampling='reject'.")
            raise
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


def _seed(part: Any, rng: np.random.Generator) -> None:
    """Set each unset random_state: in steps, in splitters, and in the candidates of a search."""
    if isinstance(part, dict | list | tuple):
        for item in part.values() if isinstance(part, dict) else part:
            _seed(item, rng)
    elif not isinstance(part, type) and (hasattr(part, "get_params") or hasattr(part, "split")):
        if getattr(part, "random_state", 0) is None:
            part.random_state = int(rng.integers(2**31))
        if hasattr(part, "get_params"):
            _seed(part.get_params(deep=False), rng)


def _as_given(X: Matrix, schema: Schema) -> Any:
    """A copy that the estimator is free to overwrite."""
    if sparse.issparse(X):
        # This constructor narrows the indices to the 32 bits that liblinear and trees need.
        rows: Any = X
        return sparse.csr_matrix((rows.data, rows.indices, rows.indptr), X.shape, copy=True)
    if schema.columns is None:
        return np.array(X)
    import pandas as pd

    frame = pd.DataFrame(X, columns=list(schema.columns), copy=True)
    # A pipeline may pick columns by type. Poison that does not fit the type is never truncated.
    for position, dtype in enumerate(schema.dtypes):
        kind = pd.api.types.pandas_dtype(dtype)
        if kind.kind in "biu":
            with np.errstate(invalid="ignore"):
                narrow = X[:, position].astype(getattr(kind, "numpy_dtype", kind))
            if (narrow == X[:, position]).all():
                frame.isetitem(position, pd.array(narrow, dtype=kind))
    return frame
