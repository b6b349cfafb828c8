"""Opens the one SQLite file that all of a user's hosts and commands share."""

from pathlib import Path

from peewee import SqliteDatabase

from tabhand_host.store.migrations import MIGRATIONS


def open_database(file: Path) -> SqliteDatabase:
    database = SqliteDatabase(str(file), pragmas={"journal_mode": "wal", "synchronous": "normal", "foreign_keys": 1})
    if database.pragma("user_version") < len(MIGRATIONS):
        with database.atomic("IMMEDIATE"):
            for statements in MIGRATIONS[database.pragma("user_version") :]:
                for statement in statements:
                    database.execute_sql(statement)
            database.pragma("user_version", len(MIGRATIONS))
    return database
