"""A table's rows as a workflow's values, and which of them are still to be sent."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from tabhand_core.failure import Failure
from tabhand_core.protocol.approvals import Question
from tabhand_core.protocol.base import Wire
from tabhand_core.protocol.workflows import Verdict
from tabhand_core.tools.tool import AskUser
from tabhand_core.workflows.placeholders import check_plain
from tabhand_core.workflows.recording import slug

MOST_ROWS = 10_000


class Mark(Wire):
    state: Literal["begun", "sent"]
    table: str = ""  # once a run has come to the end of a table that holds the row: that table's digest
    given: str = ""  # the digest of the values that were set for all rows of its run


class Journal(Protocol):
    """One workflow's marks, by row. A write is on the disk when it returns."""

    def read(self) -> dict[str, Mark]: ...

    def write(self, keys: Sequence[str], mark: Mark | None) -> None: ...


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, str]
    key: str  # by its content, so that a table can be mended or sorted between two runs

    def __str__(self) -> str:
        return f"line {self.line} ({', '.join(value[:40] for value in list(self.values.values())[:3])})"


def matching_columns(parameters: Sequence[str], header: Sequence[str]) -> dict[str, str]:
    columns = {}
    for name in parameters:
        alike = [column for column in header if slug(column).replace("_", "") == name.lower().replace("_", "")]
        if len(alike) == 1 or name in header:
            columns[name] = name if name in header else alike[0]
    return columns


def choose_columns(open_names: Sequence[str], header: Sequence[str], given: dict[str, str]) -> dict[str, str]:
    """A recorded value must not go into every row just because its column has another name."""
    for name, column in given.items():
        if name not in open_names or column not in header:
            have = f"The columns are {', '.join(header)}; the parameters without a value, {', '.join(open_names)}."
            raise Failure("bad_columns", f"{name} cannot be taken from the column {column!r}. {have}")
    columns = matching_columns(open_names, header) | given
    spare = [column for column in header if column not in columns.values()]
    missing = [name for name in open_names if name not in columns]
    if not columns or (spare and missing):
        raise Failure(
            "bad_columns",
            f"No column is named after {', '.join(missing) or 'a parameter'}, and these are not used: "
            f"{', '.join(spare)}. Rename them, or give --column PARAMETER=COLUMN or --set PARAMETER=VALUE.",
        )
    return columns


def rows_of(header: list[str], cells: list[list[str]], lines: list[int], columns: dict[str, str]) -> list[Row]:
    if not 0 < len(cells) <= MOST_ROWS:
        raise Failure("bad_table", f"The table has {len(cells):,} rows, and a run takes 1 to {MOST_ROWS:,}.")
    places = {name: header.index(column) for name, column in columns.items()}
    rows, repeats = [], Counter[str]()
    for line, row in zip(lines, cells, strict=True):
        values = {name: check_plain(row[place], f"Line {line}") for name, place in places.items()}
        content = digest(sorted(values.items()))
        repeats[content] += 1
        rows.append(Row(line, values, f"{content}-{repeats[content]}"))
    return rows


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


@dataclass
class Sorting:
    """Settles what the journal leaves in doubt."""

    rows: Sequence[Row]
    journal: Journal
    ask: AskUser
    given: str

    @property
    def table(self) -> str:
        return digest(sorted(row.key for row in self.rows))

    async def settle_repeats(self, verdict: Verdict | None) -> None:
        """A row like one of a finished table may be that row again, or a new one that only looks the same.

        So may one that was sent with other values beside it.
        """
        marks = {key: mark for key, mark in self.journal.read().items() if mark.state == "sent"}
        repeats = [
            row for row in self.rows if (mark := marks.get(row.key)) and (mark.table or mark.given != self.given)
        ]
        if not repeats:
            return
        fact = f"{len(repeats):,} of these {len(self.rows):,} rows were sent by an earlier run, such as {repeats[0]}."
        verdict = verdict or await self._choose(fact, "Skip them", "Send them again")
        if not verdict and {(marks[r.key].table, marks[r.key].given) for r in repeats} != {(self.table, self.given)}:
            raise Failure("rows_repeated", f"{fact} Nothing was sent now. Give --repeated skip, or --repeated send.")
        if verdict == "send":
            self.journal.write([row.key for row in repeats], None)

    async def settle_unknown(self, verdict: Verdict | None) -> None:
        marks = self.journal.read()
        for row in (row for row in self.rows if row.key in marks and marks[row.key].state == "begun"):
            fact = f"The row on {row} was begun, and not seen to end. Look at the site: is it there?"
            if answer := verdict or await self._choose(fact, "It is there: skip it", "It is not there: send it"):
                self.journal.write([row.key], Mark(state="sent", given=self.given) if answer == "skip" else None)

    async def _choose(self, question: str, skip: str, send: str) -> Verdict | None:
        answer = await self.ask(Question(text=question, options=[skip, send]))
        return "skip" if answer == skip else "send" if answer == send else None
