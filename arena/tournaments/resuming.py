"""Which of a tournament's games a folder has already."""

from collections.abc import Callable, Sequence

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
    sides = [
        {key(e.entry): place for place, e in enumerate(side) if e.fingerprint.readable}
        for side in field.sides
    ]
    place_of, found = _places(field.seeds), np.full(len(field.grid), MISSING)
    for pairing, own in games.grouped(pairing_of).items():
        match [side.get(entry) for side, entry in zip(sides, pairing, strict=True)]:
            case [int(scenario), int(adversary), int(learner)]:
                numbers = field.grid.numbers[scenario][:, adversary, learner]
                places = np.fromiter(map(place_of, own.column("seed")), np.intp, len(own))
                wanted = places != MISSING
                # Where a game comes twice, numpy assigns the later value.
                found[numbers[places[wanted]]] = own.rows[wanted]
    late = games.where(lambda kind: kind.status == "timeout")
    again = late.rows[np.fromiter(late.column("seconds"), float) < timeout]
    if retry_failed:
        again = games.where(lambda kind: kind.faulty).rows
    return np.where(np.isin(found, again), MISSING, found)


def _places(seeds: Sequence[int]) -> Callable[[int], int]:
    if isinstance(seeds, range):
        return lambda seed: seeds.index(seed) if seed in seeds else MISSING
    places = {seed: place for place, seed in enumerate(seeds)}
    return lambda seed: places.get(seed, MISSING)
