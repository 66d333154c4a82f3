"""The valid rows of a table, as far as its training rows tell."""

import attrs
import numpy as np

from arena.core.encoding import CATEGORY, Encoding
from arena.core.errors import BadInput
from arena.core.matrices import Indices, dense
from arena.core.sample import Sample
from arena.scenarios.domain import Domain


def table_domain(training: Sample, chosen: Domain | None, lock: tuple[int, ...]) -> Domain:
    """`chosen` and `lock` speak of the user's columns, and the result of the matrix's."""
    encoding = training.schema.encoding
    owners = np.arange(training.dim) if encoding is None else _owners(encoding)
    domain = chosen or Domain.observed(training.X)
    if encoding is not None:
        domain = _encoded(domain, encoding, owners) if chosen else domain
        domain = attrs.evolve(
            domain,
            groups=[*domain.groups, *_groups(encoding)],
            gaps=tuple((at.start, flag, c.fill) for c, at, flag in encoding.layout() if flag),
        )
    if not lock and not domain.locked.any():
        return domain
    if domain.locked.shape not in ((), owners.shape):
        raise BadInput(f"The domain has {len(domain.locked)} columns; the rows have {len(owners)}.")
    locked = domain.locked | np.isin(owners, lock)
    anchors = dense(training.X[:, np.flatnonzero(locked)])
    return attrs.evolve(domain, locked=locked, anchors=anchors)


def _groups(encoding: Encoding) -> list[Indices]:
    return [np.r_[places] for column, places, _ in encoding.layout() if column.kind == CATEGORY]


def _owners(encoding: Encoding) -> Indices:
    """For each column of the matrix, the position of the user's column that it comes from."""
    widths, flags = zip(*((c.width, c.flagged) for c in encoding.columns), strict=True)
    return np.append(np.repeat(np.arange(len(widths)), widths), np.flatnonzero(flags))


def _encoded(domain: Domain, encoding: Encoding, owners: Indices) -> Domain:
    """The user's bounds hold for numbers. One-hot columns and flags are always 0 or 1."""
    count = len(encoding.columns)
    width = np.broadcast(domain.low, domain.high, domain.whole, domain.locked).shape
    if width not in ((), (count,)):
        raise BadInput(f"The domain has {width[0]} columns, but the table has {count}.")
    binary = np.ones(len(owners), dtype=bool)
    binary[[at.start for column, at, _ in encoding.layout() if column.kind != CATEGORY]] = False
    low, high, whole, locked = (
        np.broadcast_to(part, count)[owners]
        for part in (domain.low, domain.high, domain.whole, domain.locked)
    )
    return Domain(
        radius=domain.radius,
        low=np.where(binary, 0, low),
        high=np.where(binary, 1, high),
        whole=whole | binary,
        groups=[np.flatnonzero(np.isin(owners, group) & ~binary) for group in domain.groups],
        locked=locked,
    )
