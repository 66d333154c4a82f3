"""A halfspace with all that it needs to predict a user's labels from a user's columns."""

import json
import os
from pathlib import Path
from typing import Any, Self

import attrs

from arena.core.encoding import Encoding
from arena.core.errors import BadInput
from arena.core.halfspace import Halfspace
from arena.core.matrices import Array
from arena.core.saving import save
from arena.core.schema import Schema
from arena.fitting.inputs import Inputs
from arena.scenarios.files.sheet import Hints, Layout

KIND, FORMAT = "halfspace-arena model", 2
FILE_NAME = "model.json"


@attrs.frozen
class Model:
    """`classes` holds the labels of the negative and the positive side.

    `sources` are the files that it was made from. A saved model is no more readable than they are.
    """

    halfspace: Halfspace = attrs.field(repr=False)
    classes: tuple[Any, Any]
    inputs: Inputs = attrs.field(repr=False)
    sources: tuple[Path, ...] = attrs.field(default=(), repr=False, eq=False)

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Self:
        """A model.json, or the folder that holds one. It is plain data, and runs no code."""
        path = Path(file, FILE_NAME) if Path(file).is_dir() else Path(file)
        try:
            fields = json.loads(path.read_bytes())
            if fields["kind"] != KIND:
                raise ValueError(f"its kind is {fields['kind']!r}")
            if fields["format"] == 1:
                fields |= {"format": 2, "durations": []}
            if fields["format"] == FORMAT:
                return cls._from(fields, path)
        except OSError as error:
            raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise BadInput(f"{path} is not a whole model from arena fit: {cause}") from error
        raise BadInput(f"{path} has format {fields['format']}; upgrade halfspace-arena to read it.")

    @classmethod
    def _from(cls, fields: dict[str, Any], path: Path) -> Self:
        negative, positive = fields["classes"]
        encoding = fields["encoding"] and Encoding.from_dict(fields["encoding"])
        inputs = Inputs(encoding, Layout(**fields["layout"]), tuple(fields["durations"]))
        halfspace = Halfspace(fields["weights"], fields["bias"])
        if len(halfspace.weights) != (encoding.dim if encoding else inputs.layout.width):
            raise ValueError("its weights do not match its columns")
        return cls(halfspace, (negative, positive), inputs, (path.resolve(),))

    def save(self, file: str | os.PathLike[str], overwrite: bool = False) -> None:
        save(Path(file), self.to_json().encode(), overwrite, self.sources)

    def to_json(self) -> str:
        """What `save` writes."""
        fields = {
            "kind": KIND,
            "format": FORMAT,
            "classes": self.classes,
            **attrs.asdict(self.inputs),
            "bias": self.halfspace.bias,
            "weights": self.halfspace.weights.tolist(),
        }
        try:
            return json.dumps(fields, indent=1, allow_nan=False) + "\n"
        except (TypeError, ValueError) as error:
            raise BadInput(f"Only text and numbers can be saved as labels: {error}.") from error

    def decision_function(self, rows: Any, **options: Any) -> Array:
        """A score for each row, which is at least 0 for `classes[1]`."""
        return self.halfspace.margins(self.inputs.matrix(rows, Hints(**options)))

    def predict(self, rows: Any, **options: Any) -> Any:
        """A label for each row of a DataFrame, a dict, an array, a sparse matrix or a file.

        The options are a file's `format`, `header`, `decimal` and `sheet`.
        """
        signs = self.halfspace.predict(self.inputs.matrix(rows, Hints(**options)))
        return Schema(self.classes).labels(signs)
