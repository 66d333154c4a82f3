"""Who does what: each worker has a stretch of items, and an idle one takes half of another's."""

import math
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Sequence

import attrs


@attrs.define
class Hand:
    """A worker's positions to come, and the size and the start of the piece that it is on."""

    left: range
    size: int = 0
    dealt: float = -math.inf
    pace: float = 0.0
    """Seconds an item, in the piece before."""

    def seconds_left(self) -> float:
        so_far = (time.monotonic() - self.dealt) / max(self.size, 1)
        return len(self.left) * max(self.pace, so_far)


class Dealer:
    """Deals pieces of about `seconds` each.

    Neighbours of one `group` share work, so a group is split only if others would be idle for more
    than `wait` seconds. Groups must rise along the items.
    """

    def __init__(
        self, items: Sequence[int], group: Callable[[int], int], seconds: float, wait: float = 0.2
    ) -> None:
        self._items, self._group, self._seconds = items, group, seconds
        self._wait = wait
        self._hands: dict[Hashable, Hand] = {}
        self._stock = range(len(items))

    @property
    def empty(self) -> bool:
        return not self._stock and not any(hand.left for hand in self._hands.values())

    def deal(self, worker: Hashable) -> list[int]:
        """The next piece for a worker that has finished its last. It may be empty for now."""
        hand, now = self._hands.setdefault(worker, Hand(range(0))), time.monotonic()
        if hand.size:
            hand.pace = (now - hand.dealt) / hand.size
        hand.left = hand.left or self._take()
        # Later items may be far slower, and a piece that has been dealt cannot be shared.
        fitting = round(self._seconds / hand.pace) if hand.pace else 1
        size = max(1, min(fitting, 4 * hand.size, len(hand.left) // 2))
        piece, hand.left = hand.left[:size], hand.left[size:]
        hand.size, hand.dealt = len(piece), now
        return [self._items[position] for position in piece]

    def _take(self) -> range:
        if self._stock:
            taken, self._stock = self._stock, range(0)
            return taken
        for hand in sorted(self._hands.values(), key=lambda hand: -len(hand.left)):
            if hand.left and (cut := self._cut(hand)) is not None:
                hand.left, taken = hand.left[:cut], hand.left[cut:]
                return taken
        return range(0)

    def _cut(self, hand: Hand) -> int | None:
        def group(position: int) -> int:
            return self._group(self._items[position])

        left, middle = hand.left, len(hand.left) // 2
        edges = (find(left, group(left[middle]), key=group) for find in (bisect_left, bisect_right))
        for edge in edges:
            if edge < len(left) and group(left[edge]) != group(left[edge] - 1):
                return edge
        return middle if hand.seconds_left() > self._wait else None
