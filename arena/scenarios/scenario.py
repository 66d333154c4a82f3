"""One setting of the game."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import attrs

from arena.core.checks import Number, OneOf, boolean
from arena.core.errors import BadInput, listing, unknown
from arena.core.halfspace import Halfspace
from arena.core.memory import total_memory
from arena.scenarios.description import warn_about
from arena.scenarios.distributions import Distribution, as_distribution
from arena.scenarios.domain import Domain
from arena.scenarios.files.sheet import Hints
from arena.scenarios.kinds import as_columns
from arena.scenarios.rows import Rows
from arena.scenarios.table import Table

NOISE_MODELS = ("malicious", "nasty", "label", "append")
TARGETS = ("random", "sparse")


@attrs.frozen
class Scenario:
    """The distribution, the target, and what the adversary may do to `samples` examples.

    `radius` bounds the norm of poison and `box` each coordinate. `offset` moves the target's
    boundary toward its positive side, in standard deviations of D. `stated_eta` tells the learner
    a rate other than `eta`.
    """

    distribution: Any = "gaussian"
    dim: int = attrs.field(default=50, validator=Number(at_least=1, whole=True))
    samples: int = attrs.field(default=10_000, validator=Number(at_least=1, whole=True))
    eta: float = attrs.field(default=0.05, validator=Number(at_least=0, below=0.5))
    noise: str = attrs.field(default="malicious", validator=OneOf(*NOISE_MODELS))
    rounds: int = attrs.field(default=1, validator=Number(at_least=1, whole=True))
    exact: bool = attrs.field(default=False, validator=boolean)
    radius: float | None = attrs.field(default=None, validator=Number(above=0, optional=True))
    box: float | None = attrs.field(default=None, validator=Number(above=0, optional=True))
    target: str | Halfspace = "random"
    offset: float = attrs.field(default=0.0, validator=Number())
    stated_eta: float | None = attrs.field(
        default=None, validator=Number(at_least=0, below=0.5, optional=True)
    )
    source: Distribution | Table = attrs.field(init=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        given = self.distribution
        source = given if isinstance(given, Table) else as_distribution(given)
        object.__setattr__(self, "source", source)
        if self.rounds > self.samples:
            raise BadInput(f"rounds must be at most samples, {self.samples}; got {self.rounds}.")
        self._check_target()
        self._check_memory()
        if isinstance(source, Table):
            self._check_table(source)

    @classmethod
    def from_data(
        cls,
        X: Any,
        y: Any,
        eta: float = 0.05,
        test: Any = None,
        domain: Domain | None = None,
        lock: Sequence[Any] = (),
        *,
        categorical: Sequence[Any] = (),
        decimal: str | None = None,
        **settings: Any,
    ) -> Self:
        """The game on a table: an array, a DataFrame or a sparse matrix, with two labels.

        `test` is a pair (X_test, y_test), or the share of each class that every seed holds out.
        `domain` replaces the default, which is each column's range in the training rows.
        `lock` names columns in which poison keeps a real row's values, and `categorical` those
        that hold codes. `decimal` is the decimal mark of numbers that are held as text.
        """
        told: dict[str, Any] = {
            "categorical": as_columns(categorical),
            "decimal": Hints(decimal=decimal).decimal,
        }
        table = Table.of(Rows.of(X, y), test, domain, as_columns(lock), **told)
        return cls._on(table, eta=eta, **settings)

    @classmethod
    def from_file(
        cls,
        data: str | os.PathLike[str],
        label: str | int | None = None,
        classes: Sequence[Any] | None = None,
        *,
        test_data: str | os.PathLike[str] | None = None,
        drop: Sequence[Any] = (),
        lock: Sequence[Any] = (),
        categorical: Sequence[Any] = (),
        domain: Domain | None = None,
        **settings: Any,
    ) -> Self:
        """The game on a file, or on a set of scikit-learn's such as "breast-cancer".

        Columns go by name or by position; `categorical` names those that hold codes. The settings
        `format`, `header`, `decimal` and `sheet` settle what cannot be told from the file.
        """
        from arena.scenarios.reading import read_table

        told = {name: settings.pop(name, None) for name in ("format", "header", "decimal", "sheet")}
        files = os.fspath(data), None if test_data is None else os.fspath(test_data)
        drop, lock = as_columns(drop), as_columns(lock)
        hints = Hints(label=label, categorical=list(map(str, as_columns(categorical))), **told)
        table = read_table(*files, hints, classes, drop, lock, domain)
        return cls._on(table, **settings)

    @classmethod
    def _on(cls, table: Table, **settings: Any) -> Self:
        allowed = ("eta", "noise", "rounds", "exact", "radius", "box", "stated_eta")
        for name in settings:
            if name not in allowed:
                raise unknown("setting for a table named", name, allowed)
        scenario = cls(table, table.dim, table.training_size, **settings)
        warn_about(table, stacklevel=3)
        return scenario

    @property
    def floor(self) -> float | None:
        """The least mean error that any learner can have under `twin`, where that is proven.

        The proof needs the target and its twin to be equally likely given all that the learner
        sees. docs/game.md says how each of these conditions serves that.
        """
        D = self.source
        if isinstance(D, Table) or not D.rotation_invariant or self.dim < 2:
            return None
        if self.target != "random" or self.offset != 0 or self.exact:
            return None
        cramped = any(limit is not None and limit < D.bound for limit in (self.radius, self.box))
        if self.noise == "malicious" and not cramped:
            return self.eta / (2 * (1 - self.eta))
        if self.noise in ("nasty", "label") and self.rounds == 1:
            return self.eta
        return None

    @property
    def memory(self) -> int:
        """About how many bytes a game takes at its peak, with the built-in players."""
        m, n = int(self.samples), int(self.dim)
        table = self.source if isinstance(self.source, Table) else None
        values = (m + 2_000) * n if table is None else table.size
        # The clean and the poisoned rows, and learners' copies: more where they standardise.
        biased = table or self.offset or getattr(self.target, "bias", 0)
        copies = (7 if biased else 4) + (self.rounds > 1)
        # Then labels, coins and scores, and each round's hypothesis.
        return 8 * (copies * values + 12 * m + 6 * n * int(self.rounds))

    def __str__(self) -> str:
        if isinstance(self.source, Table):
            name = Path(self.source.source["data"]).name if self.source.source else "table"
            names = self.source.given.names
            parts = [name, f"{len(names):,} columns", f"{self.samples:,} training rows"]
            if self.source.lock:
                parts.append(f"locked {listing((names[i] for i in self.source.lock), 4)}")
        else:
            given = self.distribution
            name = given if isinstance(given, str) else type(given).__name__
            parts = [name, f"dim {self.dim:,}", f"{self.samples:,} examples"]
        parts += [f"{self.noise} noise", f"eta {self.eta:g}"]
        if self.target != "random":
            parts.append(f"{'given' if isinstance(self.target, Halfspace) else self.target} target")
        for name in ("offset", "radius", "box", "rounds", "stated_eta"):
            if getattr(self, name) != attrs.fields_dict(Scenario)[name].default:
                parts.append(f"{name.replace('_', ' ')} {getattr(self, name):g}")
        return ", ".join(parts + ["exact"] * bool(self.exact))

    def _check_target(self) -> None:
        if not isinstance(self.target, Halfspace):
            if not isinstance(self.target, str):
                kind = type(self.target).__name__
                raise BadInput(f"target must be 'random', 'sparse' or a Halfspace; got a {kind}.")
            if self.target not in TARGETS:
                raise unknown("target", self.target, TARGETS)
        elif len(self.target.weights) != self.dim:
            raise BadInput(f"The target has {len(self.target.weights)} weights; dim is {self.dim}.")
        elif not self.target.weights.any():
            raise BadInput("The target's weights must not all be 0.")

    def _check_memory(self) -> None:
        needed = self.memory
        available = total_memory()
        if needed > available:
            raise BadInput(
                f"A game with {self.samples:,} samples of dim {self.dim:,} does not fit in memory: "
                f"it needs about {needed // 2**30 + 1:,} GiB, and this machine has "
                f"{available / 2**30:.0f} GiB."
            )

    def _check_table(self, table: Table) -> None:
        fixed = table.dim, table.training_size, "random", 0
        if (self.dim, self.samples, self.target, self.offset) != fixed:
            raise BadInput("A table decides dim, samples, target and offset; they cannot be set.")
        if table.domain is not None:
            table.domain_of(table.rows).within(self.radius, self.box).check_width(self.dim)
