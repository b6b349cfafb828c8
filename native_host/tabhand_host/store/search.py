"""Full-text search of titles and records.

An entry's row id is its session's number followed by its record's, so a search needs nothing but the index, and a
session's entries are one range. Scripts that are written without spaces are indexed one character to a word, and
searched as phrases: that finds words of any length, which trigrams cannot.
"""

import re
import unicodedata
from dataclasses import dataclass

from peewee import SqliteDatabase

from tabhand_core.protocol.records import Record, ResultRecord, TurnRecord, UserRecord

TITLE_SEQ = 0
EXCERPT_CHARS = 120
_SEQ_BITS = 32
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)


def searched_text(record: Record) -> str:
    """What was said and done. The text of pages would bury it."""
    if isinstance(record, UserRecord):
        return "\n".join([record.text, *(enclosure.label for enclosure in record.enclosures)])
    if isinstance(record, ResultRecord):
        return record.summary
    return record.text if isinstance(record, TurnRecord) else ""


def excerpt(text: str, query: str) -> str:
    found = re.search("|".join(map(re.escape, query.split())), text, re.IGNORECASE)
    start = max(found.start() - EXCERPT_CHARS // 4, 0) if found else 0
    end = start + EXCERPT_CHARS
    return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))


@dataclass(frozen=True)
class SearchIndex:
    database: SqliteDatabase

    def put(self, session: int, seq: int, text: str) -> None:
        if text.strip():
            query = "INSERT OR REPLACE INTO search (rowid, text) VALUES (?, ?)"
            self.database.execute_sql(query, (session << _SEQ_BITS | seq, _spaced(text)))

    def remove(self, session: int) -> None:
        bounds = (session << _SEQ_BITS, (session + 1) << _SEQ_BITS)
        self.database.execute_sql("DELETE FROM search WHERE rowid >= ? AND rowid < ?", bounds)
        # Until its segments are merged, the index still holds the words of deleted rows.
        self.database.execute_sql("INSERT INTO search (search) VALUES ('optimize')")

    def find(self, query: str) -> dict[int, int]:
        """By session, the newest record that holds the start of every word. No word is read as an operator."""
        words = [_spaced(word).replace('"', " ") for word in query.replace("\0", " ").split()]
        phrases = " ".join(f'"{word}"*' for word in words if any(map(str.isalnum, word)))
        if not phrases:
            return {}
        newest = f"SELECT max(rowid) FROM search WHERE search MATCH ? GROUP BY rowid >> {_SEQ_BITS}"
        return dict(divmod(rowid, 1 << _SEQ_BITS) for (rowid,) in self.database.execute_sql(newest, (phrases,)))


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))
