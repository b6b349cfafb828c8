"""Sessions and their records."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from tabhand_core.failure import Failure
from tabhand_core.protocol.chat import ListedSession, SessionList, SessionQuery
from tabhand_core.protocol.records import CompactionRecord, Record, ResultRecord, SessionInfo, TurnRecord, UserRecord
from tabhand_core.runs.ask_user import typed_answer
from tabhand_core.sessions.naming import MOST_TITLE_CHARS, shorten
from tabhand_host.storage import Storage
from tabhand_host.store.database import damaged
from tabhand_host.store.search import TITLE_SEQ, SearchIndex, excerpt, searched_text

R = TypeVar("R", bound=Record)
_INFO = """SELECT id, title, created, updated, last_seq, read_only,
    EXISTS (SELECT 1 FROM runs WHERE session = sessions.id AND active), number FROM sessions"""


@cache
def _records() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


class SessionStore:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._database, self._index = storage, storage.database, SearchIndex(storage.database)

    def info(self, session: str) -> SessionInfo:
        """One that is not stored is a new chat."""
        rows = self._rows(f"{_INFO} WHERE id = ?", session)
        return _info_of(rows[0]) if rows else SessionInfo(id=session)

    def existing(self, session: str) -> SessionInfo:
        if not (info := self.info(session)).title:
            raise Failure("no_session", f"There is no chat {session[:60]!r}. `tabhand session list` shows them.")
        return info

    def listing(self, query: SessionQuery) -> SessionList:
        if query.search.strip():
            found = self._index.find(query.search)
            among = f"{_INFO} WHERE number IN (SELECT value FROM json_each(?)) ORDER BY updated DESC LIMIT ? OFFSET ?"
            rows = self._rows(among, str(list(found)), query.limit + 1, query.offset)
            listed = [self._match(_info_of(row), found[row[-1]], query.search) for row in rows[: query.limit]]
        else:
            newest = f"{_INFO} WHERE title != '' ORDER BY updated DESC LIMIT ? OFFSET ?"
            rows = self._rows(newest, query.limit + 1, query.offset)
            listed = [ListedSession(session=_info_of(row)) for row in rows[: query.limit]]
        return SessionList(sessions=listed, more=len(rows) > query.limit)

    def revisions(self) -> dict[str, int]:
        return dict(self._rows("SELECT id, revision FROM sessions WHERE title != ''"))

    def revision(self, session: str) -> int:
        """Zero for one that another process has just deleted."""
        return int(self._rows("SELECT total(revision) FROM sessions WHERE id = ?", session)[0][0])

    def touch(self, session: str) -> None:
        self._rows("UPDATE sessions SET revision = revision + 1 WHERE id = ?", session)

    def change(self, session: str, *, title: str | None = None, read_only: bool | None = None) -> None:
        """Stores the session if it is new."""
        if title is not None and not (title := shorten(title, MOST_TITLE_CHARS)):
            raise Failure("bad_params", "A chat's title cannot be empty.")
        with self._database.transaction("IMMEDIATE"):
            self._rows(
                "INSERT OR IGNORE INTO sessions (id, created, updated) VALUES (?1, ?2, ?2)", session, time.time()
            )
            update = """UPDATE sessions SET title = coalesce(?, title), read_only = coalesce(?, read_only),
                revision = revision + 1 WHERE id = ? RETURNING number"""
            [(number,)] = self._rows(update, title, read_only, session)
            self._index.put(number, TITLE_SEQ, title or "")

    def delete(self, session: str) -> None:
        with self._database.transaction("IMMEDIATE"):
            if self.info(session).active:
                raise Failure("busy", "A run is going on in that chat. Stop it first.")
            for (number,) in self._rows("DELETE FROM sessions WHERE id = ? RETURNING number", session):
                self._index.remove(number)
            self._storage.clear_shelves(session)
            # Inside the transaction, so that files which cannot be removed are not left without their chat.
            try:
                with suppress(FileNotFoundError):
                    shutil.rmtree(self._storage.home.session_folder(session))
            except OSError as error:
                raise Failure("cannot_write", f"{error.filename} could not be removed: {error.strerror}.") from None
        self._database.pragma("wal_checkpoint(TRUNCATE)")  # the log holds old copies of the deleted pages

    def append(self, session: str, record: R) -> R:
        now = time.time()
        with self._database.transaction("IMMEDIATE"):
            numbering = """UPDATE sessions SET last_seq = last_seq + 1, revision = revision + 1, updated = ?
                WHERE id = ? RETURNING number, last_seq"""
            [(number, seq)] = self._rows(numbering, now, session)
            saved: Any = record.model_copy(update={"seq": seq, "at": now})
            turn = record.turn if isinstance(record, TurnRecord | ResultRecord) else None
            insert = "INSERT INTO records (session, seq, kind, turn, body) VALUES (?, ?, ?, ?, ?)"
            self._rows(insert, session, seq, record.kind, turn, saved.model_dump_json())
            self._index.put(number, seq, searched_text(record))
            if isinstance(record, UserRecord):
                self._rows("UPDATE sends SET unread = NULL WHERE session = ? AND id = ?", session, record.send)
            elif isinstance(record, ResultRecord) and (answer := typed_answer(record)):
                note = "INSERT INTO sends (session, id, run, typed) VALUES (?, ?, ?, ?)"
                self._rows(note, session, f"{record.turn} {record.call}", record.run, answer)
        return saved  # type: ignore[no-any-return]

    def page(self, session: str, *, before: int | None = None, after: int | None = None, limit: int) -> list[Record]:
        order = "ASC" if before is None and after is not None else "DESC"
        bounds = (after or 0, 1 << 62 if before is None else before)
        records = self._select(session, f"seq > ? AND seq < ? ORDER BY seq {order} LIMIT ?", *bounds, limit)
        return records if order == "ASC" else records[::-1]

    def records(self, session: str, start: int = 1) -> Iterator[Record]:
        while page := self.page(session, after=start - 1, limit=500):
            yield from page
            start = page[-1].seq + 1

    def record(self, session: str, seq: int) -> Record:
        if not (found := self._select(session, "seq = ?", seq)):
            raise Failure("not_found", f"That chat has no record {seq}.")
        return found[0]

    def context(self, session: str) -> Iterator[Record]:
        """The records that a model is still sent. However long the session, they fit a window."""
        compaction = self._newest(session, "compaction")
        return self.records(session, compaction.kept_from if isinstance(compaction, CompactionRecord) else 1)

    def last_turn(self, session: str) -> list[Record]:
        """The newest turn and all that follows it."""
        turn = self._newest(session, "turn")
        return list(self.records(session, turn.seq)) if turn else []

    def turn(self, session: str, turn: str) -> TurnRecord | None:
        return next((r for r in self._select(session, "turn = ?", turn) if isinstance(r, TurnRecord)), None)

    def result(self, session: str, turn: str, call: str) -> ResultRecord | None:
        records = self._select(session, "turn = ?", turn)
        return next((r for r in records if isinstance(r, ResultRecord) and r.call == call), None)

    def _match(self, info: SessionInfo, seq: int, query: str) -> ListedSession:
        if seq == TITLE_SEQ:
            return ListedSession(session=info)
        return ListedSession(session=info, seq=seq, excerpt=excerpt(searched_text(self.record(info.id, seq)), query))

    def _newest(self, session: str, kind: str) -> Record | None:
        return next(iter(self._select(session, "kind = ? ORDER BY seq DESC LIMIT 1", kind)), None)

    def _select(self, session: str, condition: str, *values: object) -> list[Record]:
        rows = self._rows(f"SELECT body FROM records WHERE session = ? AND {condition}", session, *values)
        try:
            return [_records().validate_json(body) for (body,) in rows]
        except ValidationError:
            raise damaged(Path(self._database.database)) from None

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._database.rows(query, *values)


def _info_of(row: Any) -> SessionInfo:
    id, title, created, updated, last_seq, read_only, active, _ = row
    return SessionInfo(
        id=id, title=title, created=created, updated=updated, last_seq=last_seq, read_only=read_only, active=active
    )
