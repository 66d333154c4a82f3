"""Any scikit-learn classifier as a learner."""

from contextlib import suppress
from numbers import Real
from typing import Any

import attrs
import numpy as np

from arena.core.encoding import NUMBER
from arena.core.errors import BadInput, listing
from arena.core.halfspace import Halfspace
from arena.core.matrices import Array, Matrix, dense
from arena.core.sample import Sample
from arena.core.schema import Schema
from arena.players.contracts import Learner

_ENCODED = "It refused the table as it is, and got the matrix that built-in learners get."
_WITHHELD = "It was fitted without the columns that count or date the rows: {}."
_ONE_CLASS = "It refused a sample of one class, so the answer is that class."


def _current_config() -> dict[str, Any]:
    from sklearn import get_config

    return dict(get_config())


@attrs.frozen
class Estimator(Learner):
    """Fits a seeded clone, on the user's own columns, categories, missing values and labels."""

    ignores_eta = True

    estimator: Any = attrs.field()
    config: dict[str, Any] = attrs.field(factory=_current_config, repr=False, eq=False)
    """What `sklearn.set_config` had chosen, which a worker process would not know."""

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

    def blueprint(self) -> list[Any]:
        """All that decides its fits, which leaves out whatever the user's copy has learned."""
        from sklearn.base import clone

        try:
            return [clone(self.estimator), self.config]
        except Exception:
            # Each of its games will say why.
            return [self]

    def fit(self, sample: Sample, rng: np.random.Generator) -> "FittedEstimator | Halfspace":
        from sklearn import config_context

        # Under routing, every step that could take weights would have to say if it wants them.
        unrouted = {} if sample.weights is None else {"enable_metadata_routing": False}
        with config_context(**self.config | unrouted):
            return self._fit(sample, rng)

    def _fit(self, sample: Sample, rng: np.random.Generator) -> "FittedEstimator | Halfspace":
        from sklearn.base import clone

        model, schema = clone(self.estimator), _with_usable_labels(sample.schema)
        _seed(model, rng)
        labels = schema.labels(sample.y)
        weights = {} if sample.weights is None else {_weights_keyword(model): sample.weights.copy()}
        stand_in = None if sample.given is None else sample.given[:1]
        if (ids := schema.identifiers) and not _picks_columns(model):
            # In a sorted table they give the label away, and no poison could then do harm.
            with suppress(LookupError, TypeError, ValueError):
                blind = schema.without(ids)
                fitted = clone(model).fit(blind.rows(sample.X, sample.given), labels, **weights)
                return FittedEstimator(fitted, blind, stand_in, _WITHHELD.format(listing(ids)))
        try:
            model.fit(schema.rows(sample.X, sample.given), labels, **weights)
        except (TypeError, ValueError) as error:
            if weights and "sample_weight" in str(error):
                advice = "It takes no weights. To boost it, use sampling='reject'."
                raise BadInput(f"{type(model).__name__}: {advice}") from error
            if isinstance(error, ValueError) and np.unique(sample.y).size == 1:
                # Most of scikit-learn refuses one class, which a filter or a small round can leave.
                return Halfspace(np.zeros(sample.dim), sample.y[0], note=_ONE_CLASS)
            if schema.needs_encoding and not _picks_columns(model):
                with suppress(TypeError, ValueError):
                    model = clone(model).fit(np.array(sample.X), labels, **weights)
                    return FittedEstimator(model, Schema(schema.classes), note=_ENCODED)
            raise
        return FittedEstimator(model, schema, stand_in)


@attrs.frozen(eq=False)
class FittedEstimator:
    estimator: Any
    schema: Schema = attrs.field(repr=False)
    stand_in: Any = attrs.field(default=None, repr=False)
    """One row of the columns that a matrix leaves out, for when there is only a matrix."""
    note: str | None = None
    config: dict[str, Any] = attrs.field(factory=_current_config, repr=False)

    def predict(self, X: Matrix) -> Array:
        given = None if self.stand_in is None else self.stand_in.iloc[np.zeros(X.shape[0], int)]
        return self._predict(X, given)

    def predict_given(self, sample: Sample) -> Array:
        """Predict on the rows as the user gave them."""
        if sample.given is None or self.schema.encoding is None:
            return self.predict(sample.X)
        try:
            return self._predict(sample.X, sample.given)
        except ValueError:
            # A model that met no gap in a column cannot be blamed for one in a held-out row.
            numbers = [c.name for c in self.schema.encoding.columns if c.kind == NUMBER]
            return self._predict(sample.X, sample.given.drop(columns=numbers, errors="ignore"))

    def _predict(self, X: Matrix, given: Any) -> Array:
        from sklearn import config_context

        with config_context(**self.config):
            return self.schema.signs(np.asarray(self.estimator.predict(self.schema.rows(X, given))))

    def as_halfspace(self) -> Halfspace | None:
        """The same classifier as a halfspace, if it predicts as scikit-learn's linear ones do."""
        from sklearn.linear_model import LogisticRegression

        model = self.estimator
        for method in ("predict", "decision_function"):
            if getattr(type(model), method, None) is not getattr(LogisticRegression, method):
                return None
        if len(model.classes_) != 2 or self.schema.needs_encoding or not dense(model.coef_).any():
            return None
        sign = self.schema.signs(model.classes_)[1]
        return Halfspace(sign * dense(model.coef_).ravel(), sign * np.ravel(model.intercept_)[0])


def _with_usable_labels(schema: Schema) -> Schema:
    """scikit-learn takes text or whole numbers for classes, so any others are spelled out."""
    text = all(isinstance(label, str) for label in schema.classes)
    whole = all(isinstance(label, Real) and label % 1 == 0 for label in schema.classes)
    negative, positive = map(repr, schema.classes)
    return schema if text or whole else attrs.evolve(schema, classes=(negative, positive))


def _weights_keyword(model: Any) -> str:
    """The argument by which weights reach the classifier, through pipelines and searches."""
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(model, "steps"):
        name, last = model.steps[-1]
        return f"{name}__{_weights_keyword(last)}"
    passes_on = hasattr(model, "estimator") and not has_fit_parameter(model, "sample_weight")
    return _weights_keyword(model.estimator) if passes_on else "sample_weight"


def _picks_columns(model: Any) -> bool:
    """Such a model was written for the user's columns, so that its failure on them is its own."""
    from sklearn.compose import ColumnTransformer

    return any(isinstance(part, ColumnTransformer) for part in model.get_params().values())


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
