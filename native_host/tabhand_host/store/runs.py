"""Runs, and the messages that they accepted.

A session has at most one active run, by a unique index. Its host holds a file lock for as long as it lasts, so an
active run whose lock is free has lost its process.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from tabhand_core.failure import Failure
from tabhand_core.protocol.records import Record, RunInfo, UserRecord
from tabhand_core.sessions.closing import INTERRUPTED, missing_results
from tabhand_host.storage import Storage
from tabhand_host.store.sessions import SessionStore

if TYPE_CHECKING:
    from filelock import BaseFileLock


class RunStore:
    def __init__(self, storage: Storage) -> None:
        self._home, self._database, self._sessions = storage.home, storage.database, SessionStore(storage)
        self._held: dict[str, BaseFileLock] = {}
        self._unsaved: dict[str, RunInfo] = {}  # ends that met a full disk or a locked store

    def begin(self, info: RunInfo, title: str, message: UserRecord | None) -> None:
        """Stores the session under this title if it is new. Does all or nothing."""
        self._lock(info.id)
        try:
            with self._database.transaction("IMMEDIATE"):
                if (session := self._sessions.info(info.session)).active:
                    raise Failure("busy", "A run is going on in that chat. Wait for it, or stop it where it began.")
                self._sessions.change(info.session, title=None if session.title else title)
                insert = "INSERT INTO runs (id, session, active, info) VALUES (?, ?, 1, ?)"
                self._database.rows(insert, info.id, info.session, info.model_dump_json())
                if message:
                    self.accept(info.session, message)
        except BaseException:
            self._unlock(info.id)
            raise

    def accept(self, session: str, message: UserRecord) -> None:
        """From now on the message is not lost: if its run never reads it, the run's end records it as it is."""
        insert = "INSERT INTO sends (session, id, run, typed, unread) VALUES (?, ?, ?, ?, ?)"
        self._database.rows(insert, session, message.send, message.run, message.typed, message.model_dump_json())

    def accepted(self, session: str, send: str) -> str | None:
        """The run that took the message."""
        rows = self._database.rows("SELECT run FROM sends WHERE session = ? AND id = ?", session, send)
        return rows[0][0] if rows else None

    def typed(self, session: str) -> list[str]:
        """The user's own words: their messages, and the answers that they wrote to `ask_user`."""
        rows = self._database.rows("SELECT typed FROM sends WHERE session = ? AND typed != ''", session)
        return [text for (text,) in rows]

    def update(self, info: RunInfo) -> None:
        with self._database.transaction("IMMEDIATE"):
            update = "UPDATE runs SET info = ?, active = ? WHERE id = ?"
            self._database.rows(update, info.model_dump_json(), info.ended is None, info.id)
            self._sessions.touch(info.session)

    def end(self, info: RunInfo) -> list[Record]:
        """Gives the records that the run still owed. If the store refuses, `settle` tries again."""
        self._unsaved[info.id] = info
        with self._database.transaction("IMMEDIATE"):
            unread = "SELECT unread FROM sends WHERE session = ? AND unread IS NOT NULL ORDER BY number"
            owed: list[Record] = [
                *missing_results(self._sessions.last_turn(info.session)),
                *(UserRecord.model_validate_json(body) for (body,) in self._database.rows(unread, info.session)),
            ]
            saved = [self._sessions.append(info.session, record) for record in owed]
            self.update(info)
        del self._unsaved[info.id]
        self._unlock(info.id)
        return saved

    def settle(self) -> bool:
        """Ends the runs that nothing drives any more. Gives whether any run is left to keep an eye on."""
        for info in self._select("active"):
            if info.id not in self._held and self._lock(info.id):
                # Read again: its host may have ended it just before letting go of the lock.
                if still := self._select("active AND id = ?", info.id):
                    self._unsaved[info.id] = still[0].model_copy(update=INTERRUPTED | {"ended": time.time()})
                else:
                    self._unlock(info.id)
        with suppress(Failure):
            for info in list(self._unsaved.values()):
                self.end(info)
        return bool(self._unsaved) or any(info.id not in self._held for info in self._select("active"))

    def is_held(self, run: str) -> bool:
        return run in self._held

    def of_session(self, session: str) -> list[RunInfo]:
        return self._select("session = ? ORDER BY number", session)

    def of_records(self, records: Iterable[Record]) -> list[RunInfo]:
        return [info for run in dict.fromkeys(r.run for r in records) for info in self._select("id = ?", run)]

    def newest(self, session: str) -> RunInfo | None:
        return next(iter(self._select("session = ? ORDER BY number DESC LIMIT 1", session)), None)

    def _select(self, condition: str, *values: object) -> list[RunInfo]:
        rows = self._database.rows(f"SELECT id, info FROM runs WHERE {condition}", *values)
        return [self._unsaved.get(run) or RunInfo.model_validate_json(info) for run, info in rows]

    def _lock(self, run: str) -> bool:
        from filelock import FileLock, Timeout  # it brings asyncio, which would slow the host's start

        try:
            lock = FileLock(self._home.folder("runs") / f"{run}.lock", blocking=False, mode=0o600)
            lock.acquire()
        except Timeout:
            return False
        except OSError as error:
            raise Failure("cannot_write", f"{error.filename} could not be made: {error.strerror}.") from None
        self._held[run] = lock
        return True

    def _unlock(self, run: str) -> None:
        self._held.pop(run).release()
        with suppress(OSError):
            (self._home.folder("runs") / f"{run}.lock").unlink()
