"""Labels and categories that mean the same, and are spelled in several ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any
from unicodedata import normalize

from arena.core.errors import BadInput, listing


def plain(value: Any, marks: Container[str]) -> str | None:
    """A cell's text without outer spaces and in one Unicode form, or None if it is missing."""
    import pandas as pd

    if not isinstance(value, str) and pd.isna(value) is True:
        return None
    text = normalize("NFC", str(value)).replace("\u00a0", " ").strip()
    return None if text in marks else text


def missing_marks(values: Any) -> Container[str]:
    """Among categories that are declared, `NA` is one."""
    from arena.scenarios.files.numbers import MISSING

    return ("", "?") if values.dtype.name == "category" else MISSING


def one_spelling(values: Any, marks: Container[str] = ()) -> Any:
    """Values with the same `plain` text take the first of their spellings. The type is kept."""
    import pandas as pd

    codes, distinct = values.factorize(use_na_sentinel=False)
    first: dict[str | None, int] = {}
    chosen = [first.setdefault(plain(value, marks), code) for code, value in enumerate(distinct)]
    if len(first) == len(distinct):
        return values
    return pd.Series(distinct.take(chosen).take(codes), values.index, values.dtype, values.name)


def gaps_like(values: Any, training: Any) -> Any:
    """Missing values, marked as the training rows mark theirs."""
    marks = missing_marks(training)
    known, found = ([x for x in v.unique() if plain(x, marks) is None] for v in (training, values))
    if not known or not found or len({plain(x, ()) for x in known + found}) == 1:
        return values
    return values.astype(object).mask(values.isin(found), known[0])


def respelled(values: Any, known: Iterable[Any], place: object, stop: str = "") -> Any:
    """`Red` becomes `red` and `2` becomes `2.0`, unless it is known as it stands.

    Failing that, a value may have or lack the `stop`, as the labels of UCI's test files do.
    """
    spellings, alike = {value: value for value in known}, defaultdict(list)
    for value in spellings:
        alike[_gist(value)].append(value)
    found = values.dropna().unique().tolist()
    doubles, changes = fractions_spelled_twice(found), {}
    for value in found:
        text = str(value)
        other = text.removesuffix(stop) if text.endswith(stop) else text + stop
        if value in spellings or not (matches := alike[_gist(value)] or alike[_gist(other)]):
            continue
        if len(matches) > 1 or _gist(value) in doubles:
            raise BadInput(
                f"Column {values.name!r} of {place} has {value!r}, which may or may not mean "
                f"{listing(map(repr, matches))} of the training rows. Spell it as they do, or "
                "give it another name."
            )
        changes[value] = matches[0]
    return values.map({value: value for value in found} | changes) if changes else values


def fractions_spelled_twice(values: Iterable[Any]) -> set[Decimal]:
    """1 and 1.0 are one number, but 1.1 and 1.10 may be two versions, sections or diagnoses."""
    counts = Counter(map(_gist, set(map(str, values))))
    numbers = (x for x, count in counts.items() if count > 1 and isinstance(x, Decimal))
    return {x for x in numbers if x != x.to_integral_value()}


def _gist(value: Any) -> Decimal | str:
    text = re.sub(r"^'(.*)'$", r"\1", str(value))
    with suppress(InvalidOperation):
        if (number := Decimal(text)).is_finite():
            return number
    return " ".join(normalize("NFC", text).casefold().split())
