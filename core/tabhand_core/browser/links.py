"""The URLs that a job has found on its pages or visited. Going to one carries no data of the model's."""

import struct
from collections.abc import Iterable

KEPT_LINKS = 200_000
_MARK = struct.Struct("q")


class Links:
    """Keeps only the newest, as hashes, since a job may last for days. An older one only costs a question.

    Python's hash of a string is keyed anew in each process, so no page can make a URL pass for another.
    """

    def __init__(self) -> None:
        self._marks = bytearray()

    def __contains__(self, url: str) -> bool:
        return _MARK.pack(hash(url)) in self._marks

    def add(self, url: str) -> None:
        self.update([url])

    def update(self, urls: Iterable[str]) -> None:
        self._marks += b"".join(map(_MARK.pack, map(hash, urls)))
        del self._marks[: -KEPT_LINKS * _MARK.size]
