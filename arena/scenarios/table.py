"""A user's labelled rows, checked once, and split and encoded afresh for each seed."""

import warnings
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from arena.core.checks import Number
from arena.core.encoding import CATEGORY, NUMBER, Encoding
from arena.core.errors import BadInput, TableWarning, listing
from arena.core.matrices import Array, Indices, Matrix, entries, sealed
from arena.core.sample import Sample
from arena.core.schema import Schema
from arena.scenarios.distributions import MOST_TYPICAL, Distribution
from arena.scenarios.domain import Domain
from arena.scenarios.files.sheet import Layout
from arena.scenarios.kinds import find_columns
from arena.scenarios.rows import Rows, two_classes
from arena.scenarios.spellings import respelled
from arena.scenarios.table_domain import table_domain

TEST_SHARE = 0.3


@attrs.frozen(eq=False)
class Resampling(Distribution):
    """A table's training rows, drawn with replacement: all that an adversary knows of D."""

    _rows: Sample = attrs.field(repr=False)

    def draw(self, m: int, dim: int, rng: np.random.Generator) -> Matrix:
        return self._rows.X[rng.integers(len(self._rows), size=m)]

    def typical(self, dim: int, rng: np.random.Generator) -> Matrix:
        # The rows were shuffled, so the first ones are a fair sample.
        return self._rows.X[:MOST_TYPICAL].copy()


@attrs.frozen(eq=False, repr=False)
class Table:
    """Rows to train on, and either rows to test on or the share of each class to hold out.

    `kinds` says what each column of a DataFrame is, and `lock` holds positions. `source` holds the
    arguments of `Scenario.from_file`, if the rows came from there, and `notes` what it skipped.
    `files` are those that were read.
    """

    given: Rows
    classes: tuple[Any, Any]
    kinds: dict[Any, str]
    test: Rows | float
    domain: Domain | None
    lock: tuple[int, ...]
    source: dict[str, Any] | None = None
    label: tuple[int, str] | None = None
    """The position and the name of the file's label column."""
    notes: tuple[str, ...] = ()
    layout: Layout | None = None
    files: tuple[Path, ...] = ()
    skipped: tuple[str, ...] = ()
    """Those of the notes that tell what the reader left out unasked."""

    @classmethod
    def of(
        cls,
        rows: Rows,
        test: Any = None,
        domain: Domain | None = None,
        lock: Any = (),
        kinds: dict[Any, str] | None = None,
        categorical: Any = (),
        decimal: str | None = None,
        **origin: Any,
    ) -> "Table":
        rows = _labelled(rows)
        classes, test = two_classes(rows), _test(test)
        names = rows.names
        lock = [names[j] for j in find_columns(lock, names, "column to lock")]
        if kinds is None:
            codes = [names[j] for j in find_columns(categorical, names, "categorical column")]
            rows, kinds = rows.with_kinds(codes, decimal)
        if isinstance(test, Rows):
            if test.is_frame and isinstance(rows.X, np.ndarray):
                rows, kinds = rows.as_frame(), dict.fromkeys(rows.names, NUMBER)
            test = _of_classes(test.read_like(rows, kinds, decimal), classes)
        if domain is not None and not isinstance(domain, Domain):
            raise BadInput(f"domain must be an arena.Domain; got {domain!r}.")
        parts = {conversion.name: conversion.parts for conversion in rows.conversions}
        lock = [part for name in lock for part in parts.get(name, [name])]
        locked = sorted(set(find_columns(lock, rows.names, "column to lock")))
        return cls(rows, classes, kinds, test, domain, tuple(locked), **origin)._checked()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Table of {len(self.given):,} rows and {self.given.X.shape[1]:,} columns>"

    @cached_property
    def digest(self) -> str:
        """It changes with anything that can change a game, and so guards a tournament's records."""
        from arena.scenarios.digest import digest_of

        test: Any = self.test
        if isinstance(test, Rows):
            test = test.X, Schema(self.classes).signs(test.labels)
        domain = self.domain and attrs.astuple(self.domain, recurse=False)
        given = self.given.X, self.given.named, self.y, self.classes, self.kinds
        conversions = [attrs.astuple(c, recurse=False) for c in self.given.conversions]
        return digest_of((given, test, domain, self.lock, *conversions))[:16]

    @cached_property
    def hashes(self) -> list[tuple[str, str]]:
        """Of its files, which tell a file that was replaced from one that is read another way."""
        from arena.scenarios.digest import digest_of_file

        return [(str(path), digest_of_file(path)) for path in self.files if path.exists()]

    @cached_property
    def y(self) -> Array:
        return Schema(self.classes).signs(self.given.labels)

    @cached_property
    def dim(self) -> int:
        """The matrix's width at most: a seed's training rows may lack a category or a gap."""
        X = self.given.X
        if not self.given.is_frame:
            return int(X.shape[1])
        numbers = X[self.columns(NUMBER)]
        one_hot = sum(X[name].nunique(dropna=False) for name in self.columns(CATEGORY))
        return int(numbers.shape[1] + numbers.isna().any().sum() + one_hot)

    @property
    def size(self) -> int:
        """How many values the matrix stores."""
        return len(self.given) * self.dim if self.given.is_frame else entries(self.given.X).size

    @property
    def training_size(self) -> int:
        return len(self.given) - sum(self._held_out(len(members)) for members in self._classes())

    @property
    def rows(self) -> Sample:
        """All of the given rows in their order, encoded."""
        return self._encode(self.given, self._schema(self.given))

    def columns(self, *kinds: str) -> list[Any]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def split(self, rng: np.random.Generator) -> tuple[Sample, Sample]:
        """Training rows, shuffled since tables often come sorted by class, and held-out rows."""
        classes = [rng.permutation(members) for members in self._classes()]
        cuts = [np.split(members, [self._held_out(len(members))]) for members in classes]
        held_out, kept = (np.concatenate(side) for side in zip(*cuts, strict=True))
        training = self.given[rng.permutation(kept)]
        test = self.test if isinstance(self.test, Rows) else self.given[held_out]
        schema = self._schema(training)
        # The encoding loses a test row's new categories and gaps, which a user's model must meet.
        whole = test.X.reset_index(drop=True) if test.is_frame else None
        return self._encode(training, schema), attrs.evolve(self._encode(test, schema), given=whole)

    def domain_of(self, training: Sample) -> Domain:
        return table_domain(training, self.domain, self.lock)

    def _schema(self, training: Rows) -> Schema:
        if not training.is_frame:
            return Schema(self.classes)
        encoding = Encoding.fit(training.X, self.kinds)
        dtypes = tuple(training.X.dtypes)
        return Schema(self.classes, encoding, dtypes, training.named, training.conversions)

    def _encode(self, rows: Rows, schema: Schema) -> Sample:
        y = sealed(schema.signs(rows.labels))
        if schema.encoding is None:
            return Sample(
                sealed(rows.X) if isinstance(rows.X, np.ndarray) else rows.X, y, schema=schema
            )
        left_out = [column.name for column in schema.encoding.columns if not column.width]
        given = rows.X[left_out].reset_index(drop=True) if left_out else None
        return Sample(sealed(schema.encoding.apply(rows.X)), y, schema=schema, given=given)

    def _classes(self) -> list[Indices]:
        # In order of appearance, so that renaming the classes does not change the split.
        return [np.flatnonzero(self.y == sign * self.y[0]) for sign in (1, -1)]

    def _held_out(self, class_size: int) -> int:
        if isinstance(self.test, Rows):
            return 0
        return min(max(round(self.test * class_size), 1), class_size - 1)

    def _checked(self) -> "Table":
        self.given.check_numbers(self.kinds)
        if self.dim == 0:
            kinds = listing(f"{name} ({kind})" for name, kind in self.kinds.items())
            raise BadInput(f"No column holds numbers or categories: {kinds}.")
        if isinstance(self.test, Rows):
            self.test.check_numbers(self.kinds)
        else:
            for sign, name in zip((-1, 1), self.classes, strict=True):
                if (self.y == sign).sum() < 2:
                    raise BadInput(f"Class {name!r} has one row; a split needs two of each class.")
        return self


def _labelled(rows: Rows) -> Rows:
    kept = rows.labelled()
    if missing := len(rows) - len(kept):
        message = f"The label is missing in {missing:,} rows, which are left out."
        warnings.warn(message, TableWarning, stacklevel=4)
    return kept


def _of_classes(test: Rows, classes: tuple[Any, Any]) -> Rows:
    """The test rows, with their labels spelled as the classes are."""
    import pandas as pd

    schema = Schema(classes)
    if schema.signs(test.labels).all():
        return test
    labels = respelled(
        pd.Series(test.labels, name="y"), classes, "the test set", stop="."
    ).to_numpy()
    if strangers := labels[schema.signs(labels) == 0].tolist():
        raise BadInput(f"The test set has the label {strangers[0]!r}, which no training row has.")
    return attrs.evolve(test, labels=labels)


def _test(test: Any) -> Rows | float:
    if test is None or isinstance(test, Real):
        share = TEST_SHARE if test is None else test
        Number(above=0, below=1).check("test", share)
        return float(share)
    if isinstance(test, Rows):
        return test
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise BadInput("test must be a pair (X_test, y_test), or the share of rows to hold out.")
    return _labelled(Rows.of(*test))
