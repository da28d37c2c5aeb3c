"""Holds items on disk, for formats that must know all their columns or sheets before they write the first."""

import pickle
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Generic, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 - it lives as long as the spool
        self._end = 0

    def add(self, item: T) -> int:
        """Returns the place from which `get` reads it."""
        self._file.seek(place := self._end)
        pickle.dump(item, self._file)
        self._end = self._file.tell()
        return place

    def get(self, place: int) -> T:
        self._file.seek(place)
        item: T = pickle.load(self._file)
        return item

    def __iter__(self) -> Iterator[T]:
        place = 0
        while place < self._end:
            item, place = self.get(place), self._file.tell()
            yield item

    def close(self) -> None:
        self._file.close()
