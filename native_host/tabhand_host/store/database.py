"""Opens the one SQLite file that all of a user's hosts and commands share."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from peewee import PeeweeException, SqliteDatabase

from tabhand_core.failure import Failure
from tabhand_host.store.migrations import MIGRATIONS

BUSY_SECONDS = 5
STILL_BUSY_SECONDS = 0.05
CHECKED_BYTES = 16 << 20  # checking a larger store would slow every start; its damage is named when it is met
_QUICK_CHECK = "PRAGMA quick_check(1)"
_PRAGMAS = {"synchronous": "normal", "foreign_keys": 1, "secure_delete": 1}


class Database(SqliteDatabase):
    """Raises a `Failure` for the faults that a user can mend."""

    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection = SqliteDatabase.connection(self)
        return connection

    def execute_sql(self, sql: str, params: Any = None, *rest: Any) -> Any:
        with self.naming_faults():
            return self.connection().execute(sql, params or ())

    def rows(self, query: str, *values: object) -> list[Any]:
        """A fault can also come while the rows are read."""
        with self.naming_faults():
            rows: list[Any] = self.connection().execute(query, values).fetchall()
        return rows

    def begin(self, lock_type: str | None = None) -> None:
        """Waiting holds up the whole host, so once a wait was in vain the next are short until the store is free."""
        try:
            with self.naming_faults():
                super().begin(lock_type)
        except Failure as failure:
            if failure.code == "store_locked":
                self.timeout = STILL_BUSY_SECONDS
            raise
        self.timeout = BUSY_SECONDS

    def commit(self) -> None:
        with self.naming_faults():
            super().commit()

    def rollback(self) -> None:
        if self.connection().in_transaction:  # SQLite rolls back by itself when the disk is full
            super().rollback()

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (PeeweeException, sqlite3.Error) as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, sqlite3.Error):
                cause = cause.__context__
            if failure := _failure(getattr(cause, "sqlite_errorcode", 0) & 0xFF, Path(self.database)):
                raise failure from None
            raise


def open_database(file: Path) -> Database:
    """Nothing is written to a store until it is known to be whole and of a format that this version knows."""
    database = Database(str(file), pragmas=_PRAGMAS, timeout=BUSY_SECONDS)
    try:
        with database.naming_faults():
            version = _check(file) if file.exists() else 0
            if 0 < version < len(MIGRATIONS):
                with closing(sqlite3.connect(_backup_of(file, version))) as backup:
                    database.connection().backup(backup)
            _turn_on_wal(database)
            if version < len(MIGRATIONS):
                _migrate(database)
    except Failure:
        database.close()
        raise
    return database


def _check(file: Path) -> int:
    """Read-only, since closing any other connection moves the log into the store."""
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", BUSY_SECONDS, uri=True)) as reader:
        version: int = reader.execute("PRAGMA user_version").fetchone()[0]
        worth_checking = version < len(MIGRATIONS) or file.stat().st_size <= CHECKED_BYTES
        if version <= len(MIGRATIONS) and worth_checking and reader.execute(_QUICK_CHECK).fetchone()[0] != "ok":
            raise damaged(file)
    if version > len(MIGRATIONS):
        backup = _backup_of(file, len(MIGRATIONS))
        way_back = f", or put {backup.name}, from before that version, in its place" if backup.exists() else ""
        raise Failure("store_too_new", f"{file} is from a newer Tabhand and was not touched. Update Tabhand{way_back}.")
    return version


def _turn_on_wal(database: Database) -> None:
    """When two processes make the switch at once, SQLite refuses one of them without waiting."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            database.pragma("journal_mode", "wal")
            return
        except Failure as failure:
            if failure.code != "store_locked" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _migrate(database: Database) -> None:
    with database.atomic("IMMEDIATE"):
        for statements in MIGRATIONS[database.pragma("user_version") :]:  # another process may have been first
            for statement in statements:
                database.execute_sql(statement)
        database.pragma("user_version", len(MIGRATIONS))


def _backup_of(file: Path, version: int) -> Path:
    return file.with_name(f"{file.name}.format-{version}.backup")


def _failure(code: int, file: Path) -> Failure | None:
    match code:
        case sqlite3.SQLITE_FULL:
            return Failure("disk_full", f"The disk that holds {file} is full. Free some space, then try again.")
        case sqlite3.SQLITE_BUSY:
            return Failure("store_locked", f"Another program keeps {file} locked. Close it, then try again.")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return damaged(file)
        case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return Failure("store_unwritable", f"{file} cannot be written. Check its permissions and the free space.")
    return None


def damaged(file: Path) -> Failure:
    return Failure(
        "store_damaged",
        f"{file} is damaged and was not touched. Close the browser, then put a backup in its place, or move it and its "
        "-wal file away to start afresh. `sqlite3 FILE .recover` can often rescue its chats.",
    )
