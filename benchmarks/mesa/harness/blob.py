"""Reads Mesa's cache serialisation: scalars are aligned to their size, raw bytes are not."""

import struct


class Blob:
    def __init__(self, data: bytes, position: int = 0) -> None:
        self._data = data
        self.position = position

    def align(self, size: int) -> None:
        self.position += -self.position % size

    def raw(self, size: int) -> bytes:
        if self.position + size > len(self._data):
            raise ValueError("the cache entry is shorter than expected")
        self.position += size
        return self._data[self.position - size:self.position]

    def integer(self, size: int = 4) -> int:
        self.align(size)
        return int.from_bytes(self.raw(size), "little")

    def records(self, layout: str, count: int) -> list[tuple[int, ...]]:
        return list(struct.iter_unpack(layout, self.raw(struct.calcsize(layout) * count)))
