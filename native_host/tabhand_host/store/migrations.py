"""Migration N takes the store to format N. A released migration is never edited."""

_1 = (
    """CREATE TABLE shelved (
        id INTEGER PRIMARY KEY, shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
        session TEXT NOT NULL DEFAULT '', UNIQUE (shelf, session, key))""",
)

MIGRATIONS = (_1,)
