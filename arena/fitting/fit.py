"""The robust learner on every row of a table, and the rows that it doubts."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.encoding import CATEGORY, NUMBER
from arena.core.errors import BadInput, TableWarning
from arena.core.halfspace import Halfspace
from arena.core.sample import Sample
from arena.core.saving import save_together
from arena.core.streams import stream
from arena.engine.threads import one_thread
from arena.fitting.inputs import Inputs
from arena.fitting.model import FILE_NAME, Model
from arena.fitting.validation import Errors, bound
from arena.players.registry import as_learner
from arena.scenarios.files.sheet import Layout
from arena.scenarios.scenario import Scenario
from arena.scenarios.table import Table

LEARNER, BASELINE = "robust", "logistic"
ETA = 0.1
SUSPECTS = "suspects.csv"


@attrs.frozen(eq=False)
class Fit:
    """`suspects` is a DataFrame of every training row, the most suspicious first.

    `errors` and `logistic_errors` are out of fold, and each has `overall` and `by_class`. `bound`
    is the most error on good rows, if at most the share `eta` of the table is bad.
    """

    model: Model
    suspects: Any = attrs.field(repr=False)
    errors: Errors
    logistic_errors: Errors
    eta: float
    bound: float
    table: Table = attrs.field(repr=False)

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write model.json and suspects.csv, both or neither, no more readable than the table."""
        from arena.scenarios.files.writing import csv_text

        model, suspects = destinations(Path(folder), overwrite, self.table.given.file)
        try:
            model.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from error
        rows = csv_text(self.suspects).encode(errors="backslashreplace")
        contents = {model: self.model.to_json().encode(), suspects: rows}
        save_together(contents, overwrite, self.table.files)


def destinations(folder: Path, overwrite: bool, data: str | None) -> tuple[Path, Path]:
    paths = folder / FILE_NAME, folder / SUSPECTS
    for path in paths:
        if data is not None and path.resolve() == Path(data).resolve():
            raise BadInput(f"{path} is the table itself. Choose another folder.")
        if path.is_dir():
            raise BadInput(f"{path} is a folder. Move it, or write elsewhere.")
        if not overwrite and (path.exists() or path.is_symlink()):
            raise BadInput(f"{path} exists already. Choose another folder, or ask to overwrite it.")
    return paths


def fit(
    data: Any,
    label: Any = None,
    classes: Sequence[Any] | None = None,
    *,
    seed: int = 0,
    eta: float = ETA,
    **options: Any,
) -> Fit:
    """Train on every row of a file, as `fit(file, "column")`, or of a table, as `fit(X, y)`.

    `eta` is the largest share of bad rows that the bound allows for; the model does not use it.
    The options are `categorical` and `decimal`, and for a file `drop`, `format`, `header`, `sheet`.
    """
    Number(at_least=0, whole=True).check("seed", seed)
    Number(at_least=0, below=1).check("eta", eta)
    in_file = isinstance(data, str | os.PathLike)
    allowed = {"categorical", "decimal", *["drop", "format", "header", "sheet"] * in_file}
    for name in sorted(options.keys() - allowed) + ["classes"] * bool(classes and not in_file):
        raise BadInput(f"fit takes no {name} for {'a file' if in_file else 'a table in memory'}.")
    if in_file:
        table = Scenario.from_file(data, label, classes, **options).source
    else:
        table = Scenario.from_data(data, label, **options).source
    assert isinstance(table, Table)
    layout = table.layout or Layout(
        len(table.given.names), named=table.given.named, decimal=options.get("decimal")
    )
    table, layout = _without_mark(table, layout)
    sample = _in_text(table).rows
    with one_thread():
        found = as_learner(LEARNER).fit(sample, stream(seed, "learner"))
        errors, plain = (Errors.out_of_fold(name, sample, seed) for name in (LEARNER, BASELINE))
    assert isinstance(found, Halfspace)
    weights = found.weights
    if sample.schema.encoding is None and layout.dropped:
        weights = np.zeros(layout.width)
        weights[np.delete(np.arange(layout.width), layout.dropped)] = found.weights
    inputs = Inputs(sample.schema.encoding, layout, tuple(map(str, table.given.durations)))
    model = Model(Halfspace(weights, found.bias), table.classes, inputs, table.files)
    suspects = _suspects(table, sample, found)
    # Poison may tip the fit on all the rows, and not those on the folds.
    error = max(errors.overall, float((suspects.label != suspects.predicted).mean()))
    return Fit(model, suspects, errors, plain, eta, bound(error, len(sample), eta), table)


def _without_mark(table: Table, layout: Layout) -> tuple[Table, Layout]:
    """An export's last column, `poisoned`, holds the answer, and new rows will not have it."""
    from arena.scenarios.files.writing import MARK

    X = table.given.X
    mark = layout.spread(table.given.names)[-1] if table.kinds else None
    # If the table had a column of that name already, the mark's is longer.
    if not re.fullmatch(f"{MARK}_*", str(mark)) or table.kinds[mark] != NUMBER:
        return table, layout
    if X[mark].dtype.kind != "b" or X[mark].hasnans:
        return table, layout
    note = (
        f"Left out the column {mark}, in which an export marks its poison. If it is a feature, "
        "rename it or name it as categorical."
    )
    warnings.warn(note, TableWarning, stacklevel=3)
    table = attrs.evolve(
        table,
        given=attrs.evolve(table.given, X=X.drop(columns=mark)),
        kinds={name: kind for name, kind in table.kinds.items() if name != mark},
        notes=(*table.notes, note),
    )
    if table.dim == 0:
        raise BadInput(f"No column but {mark} holds numbers or categories.")
    return table, layout.without(list(X.columns).index(mark))


def _in_text(table: Table) -> Table:
    """Names and categories as text, which JSON keeps, and which is the same in every format."""
    from arena.scenarios.columns import replaced
    from arena.scenarios.files.cells import as_text

    if not table.given.is_frame:
        return table
    X = table.given.X
    X = replaced(X, {name: as_text(X[name]) for name in table.columns(CATEGORY)})
    kinds = {str(name): kind for name, kind in table.kinds.items()}
    if len(kinds) < len(table.kinds):
        raise BadInput("Two columns of the table have names that read alike as text.")
    given = attrs.evolve(table.given, X=X.set_axis(list(kinds), axis=1))
    return attrs.evolve(table, given=given, kinds=kinds)


def _suspects(table: Table, sample: Sample, found: Halfspace) -> Any:
    import pandas as pd

    from arena.scenarios.files.writing import unused

    rows = table.given
    assert found.suspicion is not None
    frame = pd.DataFrame(
        {
            "line" if rows.file else "row": rows.lines,
            "suspicion": found.suspicion,
            "distrusted": found.distrusted,
            "label": sample.schema.labels(sample.y),
            "predicted": sample.schema.labels(found.predict(sample.X)),
            "reason": found.reasons,
        }
    )
    if rows.is_frame:
        theirs, ours = [str(name) for name in rows.names], {"rank", *frame.columns}
        names = [unused(name, {*ours, *theirs}) if name in ours else name for name in theirs]
        frame = frame.join(rows.X.set_axis(names, axis=1).reset_index(drop=True))
    frame = frame.sort_values("suspicion", ascending=False, kind="stable", ignore_index=True)
    return pd.concat([pd.Series(frame.index + 1, name="rank"), frame], axis=1)
