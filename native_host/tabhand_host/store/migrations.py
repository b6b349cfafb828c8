"""Migration N takes the store to format N. A released migration is never edited."""

_1 = (
    """CREATE TABLE shelved (
        id INTEGER PRIMARY KEY, shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
        session TEXT NOT NULL DEFAULT '', UNIQUE (shelf, session, key))""",
    # A new chat has no title until its first send. `revision` tells other processes that something changed.
    """CREATE TABLE sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, title TEXT NOT NULL DEFAULT '',
        created REAL NOT NULL, updated REAL NOT NULL, last_seq INTEGER NOT NULL DEFAULT 0,
        read_only INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX sessions_by_time ON sessions (updated)",
    """CREATE TABLE runs (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
        session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
        active INTEGER NOT NULL, info TEXT NOT NULL)""",
    "CREATE INDEX runs_by_session ON runs (session)",
    "CREATE UNIQUE INDEX one_active_run ON runs (session) WHERE active",
    # `unread` holds an accepted message until it is a record; `typed` is what the user typed of it.
    """CREATE TABLE sends (
        number INTEGER PRIMARY KEY, session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
        id TEXT NOT NULL, run TEXT NOT NULL, typed TEXT NOT NULL, unread TEXT, UNIQUE (session, id))""",
    """CREATE TABLE records (
        session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE, seq INTEGER NOT NULL,
        kind TEXT NOT NULL, turn TEXT, body TEXT NOT NULL, PRIMARY KEY (session, seq))""",
    "CREATE INDEX records_by_kind ON records (session, kind, seq)",
    "CREATE INDEX records_by_turn ON records (session, turn, seq) WHERE turn IS NOT NULL",
    "CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0)",
)

MIGRATIONS = (_1,)
