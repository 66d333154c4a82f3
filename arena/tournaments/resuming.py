"""Which of a tournament's games a folder has already."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from arena.core.matrices import Indices
from arena.records.games import Games
from arena.records.plans import key, pairing_of
from arena.tournaments.field import Field

MISSING = -1


def recorded(field: Field, games: Games, timeout: float, retry_failed: bool) -> Indices:
    """For each game by its number, the row of the record that answers it, if any.

    That is the latest with the same names, recipes and seed. A recipe holds its fingerprint.
    """
    sides = [{key(e.entry): place for place, e in enumerate(side)} for side in field.sides]
    place_of, found = _places(field.seeds), np.full(len(field.grid), MISSING)
    for pairing, own in games.by_kind(pairing_of).items():
        match [side.get(entry) for side, entry in zip(sides, pairing, strict=True)]:
            case [int(scenario), int(adversary), int(learner)]:
                numbers = field.grid.numbers[scenario][:, adversary, learner]
                places = np.fromiter(map(place_of, own.column("seed")), np.intp, len(own))
                wanted = places != MISSING
                # Where a game comes twice, numpy assigns the later value.
                found[numbers[places[wanted]]] = own.rows[wanted]
    if retry_failed:
        again = games.where_kind(lambda kind: kind.faulty).rows
    else:
        late = games.where_kind(lambda kind: kind.status == "timeout")
        again = late.rows[np.fromiter(late.column("seconds"), float) < timeout]
    return np.where(np.isin(found, again), MISSING, found)


def changes(field: Field, games: Games) -> Iterator[str]:
    """Why games are played again, though the folder has some under the same name."""
    pairings = {pairing_of(kind) for kind in games.kinds}
    for side, recorded_keys in zip(field.sides, zip(*pairings, strict=True), strict=False):
        names = {name for name, _ in recorded_keys}
        for entrant in side:
            if entrant.name in names and key(entrant.entry) not in recorded_keys:
                yield f"Playing again: {entrant.name} has changed, or something that it uses has."


def _places(seeds: Sequence[int]) -> Callable[[int], int]:
    if isinstance(seeds, range):
        return lambda seed: seeds.index(seed) if seed in seeds else MISSING
    places = {seed: place for place, seed in enumerate(seeds)}
    return lambda seed: places.get(seed, MISSING)
