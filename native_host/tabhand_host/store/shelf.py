from dataclasses import dataclass
from typing import Generic

from peewee import SqliteDatabase

from tabhand_core.shelf import T


@dataclass(frozen=True)
class StoredShelf(Generic[T]):
    """A `Shelf` in the store. One that names a session is that session's own, and is deleted with it."""

    database: SqliteDatabase
    name: str
    kind: type[T]
    session: str = ""

    # These run on every tool call, where building a query would cost more than running it.
    def get(self, key: str) -> T | None:
        query = "SELECT value FROM shelved WHERE shelf = ? AND session = ? AND key = ?"
        row = self.database.execute_sql(query, (self.name, self.session, key)).fetchone()
        return self.kind.model_validate_json(row[0]) if row else None

    def items(self) -> dict[str, T]:
        query = "SELECT key, value FROM shelved WHERE shelf = ? AND session = ? ORDER BY id"
        rows = self.database.execute_sql(query, (self.name, self.session))
        return {key: self.kind.model_validate_json(value) for key, value in rows}

    def put(self, key: str, value: T) -> None:
        query = """INSERT INTO shelved (shelf, session, key, value) VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET value = excluded.value"""
        self.database.execute_sql(query, (self.name, self.session, key, value.model_dump_json()))

    def remove(self, key: str) -> bool:
        query = "DELETE FROM shelved WHERE shelf = ? AND session = ? AND key = ?"
        return bool(self.database.execute_sql(query, (self.name, self.session, key)).rowcount)
