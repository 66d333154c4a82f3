"""What every format's reader is asked, and what it answers."""

from typing import Any

import attrs

from arena.core.checks import OneOf


@attrs.frozen(kw_only=True)
class Hints:
    """What the user says about a file. Whatever is None is told from the file itself."""

    label: str | int | None = None
    format: str | None = None
    header: bool | None = None
    decimal: str | None = attrs.field(
        default=None, validator=attrs.validators.optional(OneOf(".", ","))
    )
    sheet: str | None = None


@attrs.frozen(eq=False)
class Sheet:
    """A file's cells, and the line on which each row stands.

    `cells` is a DataFrame that includes the label, or a matrix that comes with `labels`.
    `label` is the column that the format sets aside for them, and `decimal` the decimal mark.
    """

    cells: Any
    lines: Any
    labels: Any = None
    label: str | None = None
    named: bool = True
    decimal: str | None = None
    notes: tuple[str, ...] = ()
