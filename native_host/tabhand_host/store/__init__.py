"""SQLite and the session folders."""
