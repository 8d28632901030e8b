"""An even sample, of bounded size, from a stream of any length."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Thinned(Generic[Item]):
    """Keeps every `stride`th item of each kind, and at most `most` in all.

    When it is full, the kind with the most items loses every second one, so rare kinds keep theirs.
    """

    def __init__(self, most: int, stride: int = 1) -> None:
        self._most = most
        self._strides: dict[Hashable, int] = defaultdict(lambda: stride)
        self._offered: Counter[Hashable] = Counter()
        self._kept: dict[Hashable, list[Item]] = defaultdict(list)
        self._size = 0

    def offer(self, kind: Hashable, item: Item) -> None:
        """Take the next item of a kind, if it is its turn."""
        if self._offered[kind] % self._strides[kind] == 0 and self._has_room_for(kind):
            self._kept[kind].append(item)
            self._size += 1
        self._offered[kind] += 1
        if self._size > self._most:
            largest = max(self._kept, key=lambda own: len(self._kept[own]))
            self._size -= len(self._kept[largest]) // 2
            del self._kept[largest][1::2]
            self._strides[largest] *= 2

    def __iter__(self) -> Iterator[tuple[Item, float]]:
        """Each item that was kept, and the number of items that it stands for."""
        for kind, items in self._kept.items():
            yield from ((item, self._offered[kind] / len(items)) for item in items)

    def _has_room_for(self, kind: Hashable) -> bool:
        return kind in self._kept or len(self._kept) < self._most
