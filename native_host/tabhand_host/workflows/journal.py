"""Which rows a workflow has sent. It holds their digests, and none of their text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock, Timeout

from tabhand_core.failure import Failure
from tabhand_core.workflows.rows import Mark, digest
from tabhand_host.storage import Storage


class StoredJournal:
    def __init__(self, storage: Storage, workflow: str) -> None:
        self._storage, self._workflow = storage, workflow
        self._shelf = storage.shelf(f"rows of {workflow}", Mark)

    def read(self) -> dict[str, Mark]:
        return self._shelf.items()

    def write(self, keys: Sequence[str], mark: Mark | None) -> None:
        database = self._storage.database
        usual = database.pragma("synchronous")
        database.pragma("synchronous", "full")  # a mark must outlast a power cut, since the row does
        try:
            with database.transaction("IMMEDIATE"):
                for key in keys:
                    if mark:
                        self._shelf.put(key, mark)
                    else:
                        self._shelf.remove(key)
        finally:
            database.pragma("synchronous", usual)

    def clear(self) -> None:
        self.write(list(self.read()), None)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Against another run, here or in another browser. The lock ends with its process."""
        file = self._storage.home.folder("runs") / f"rows-{digest(self._workflow)}"
        try:
            lock = FileLock(file, blocking=False, mode=0o600).acquire()
        except Timeout:
            raise Failure("busy", f"{self._workflow} is entering rows in another chat. Wait for it.") from None
        with lock:
            yield
