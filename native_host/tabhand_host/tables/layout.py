"""Finds the table among a sheet's rows: under titles, above totals, around gaps. What it leaves out, it names."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from tabhand_core.failure import Failure
from tabhand_core.workspace.formats import distinct

_TOP = 40  # rows in which the header is looked for
_SAMPLE = 200
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/'’+TZ-]*(?:[eE][+-]?\d+)?[^\w]{0,3}")  # a number, an amount or a date
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|totalt|sum|summe|summa|gesamt|i alt|合计|总计|合計)\s*:?", re.I
)


class Record(NamedTuple):
    line: int  # as an editor or a spreadsheet counts
    cells: list[str]


@dataclass(frozen=True)
class Table:
    header: list[str]  # none empty, no two alike
    rows: list[list[str]]  # each as long as the header
    lines: list[int]  # where each row is in the file
    notes: list[str]  # what was left out or is doubtful, for the user


def clean(cell: str) -> str:
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b")


def table_in(records: list[Record]) -> Table:
    filled = [record for record in records if any(record.cells)]
    if not filled:
        raise Failure("unreadable", "There are no rows in it.")
    start = _header_index(filled)
    head, body = filled[start], filled[start + 1 :]
    notes = [_left_out(record, "above the header") for record in filled[:start]]
    if all(_is_figure(cell) for cell in head.cells if cell):
        raise Failure("unreadable", f"Line {head.line} holds only numbers. Put a row of column names above the data.")
    names = _names(head, filled[start - 1] if start and filled[start - 1].line == head.line - 1 else None)
    if body and _holds_units(body[0], body[1:]):
        notes.append(_left_out(body.pop(0), "as units"))
    notes += _drop_footer(head, body)
    notes += [_left_out(record, "as a repeat of the header") for record in body if record.cells == head.cells]
    body = [record for record in body if record.cells != head.cells]
    notes += _doubts(head, body)
    width = len(names)
    rows = [record.cells if len(record.cells) == width else (record.cells + [""] * width)[:width] for record in body]
    used = [index for index, name in enumerate(names) if name or any(row[index] for row in rows)]
    if len(used) < width:
        rows = [[row[index] for index in used] for row in rows]
    return Table(distinct([names[index] for index in used]), rows, [record.line for record in body], notes)


def _is_figure(cell: str) -> bool:
    return len(cell) < 40 and bool(_FIGURE.fullmatch(cell))


def _count(record: Record) -> int:
    return sum(map(bool, record.cells))


def _cell(record: Record, column: int) -> str:
    return record.cells[column] if column < len(record.cells) else ""


def _figure_columns(body: list[Record]) -> list[int]:
    cells = [(column, cell) for record in body[:_SAMPLE] for column, cell in enumerate(record.cells) if cell]
    filled, figures = Counter(column for column, _ in cells), Counter(c for c, cell in cells if _is_figure(cell))
    return [column for column, count in figures.items() if count >= 0.7 * filled[column]]


def _heads_figures(record: Record, body: list[Record]) -> bool:
    """It has words wherever the rows below have figures, which few rows of data do."""
    columns = _figure_columns(body)
    return bool(columns) and all(_cell(record, column) for column in columns) and _all_words(record)


def _all_words(record: Record) -> bool:
    return not any(map(_is_figure, record.cells))


def _header_index(filled: list[Record]) -> int:
    for index in range(min(_TOP, len(filled))):
        if not _is_preamble(filled[index], filled[index + 1 : index + _SAMPLE]):
            return index
    raise Failure("unreadable", f"None of the first {_TOP} rows names the columns. Remove what is above the table.")


def _is_preamble(record: Record, below: list[Record]) -> bool:
    if not below:
        return False
    count, counts = _count(record), sorted(map(_count, below))
    width, following = counts[len(counts) * 3 // 4], below[0]
    first = next(cell for cell in record.cells if cell)
    if count == 1 and width == 1:
        return following.line > record.line + 1 and len(below) > 1 and below[1].line == following.line + 1
    if count == 1:
        return any(_count(other) > 1 and _all_words(other) for other in below[:_TOP]) or width > 2
    if first.startswith("# ") and (count < width or _heads_figures(following, below[1:])):
        return True
    gap = next((at for at, other in enumerate(below[:_TOP]) if other.line > record.line + at + 1), None)
    if gap is not None and count <= 2 and _all_words(after := below[gap]):  # a block of "Exported, 3 May"
        labels = first.endswith(":") or not _all_words(record)
        if all(_count(other) <= 2 for other in below[:gap]) and (labels or _count(after) > 2):
            return True
    if count == 2 and width > 2 and _count(following) > 1 and (first.endswith(":") or not _all_words(record)):
        return True
    groups = count < _count(following) or len(set(filter(None, record.cells))) < count
    typed = _heads_figures(following, below[1:])
    return groups and (typed or (_all_words(following) and len(set(filter(None, record.cells))) * 2 <= width))


def _names(head: Record, above: Record | None) -> list[str]:
    """The row above lends its group names to columns that have no name, or the same one."""
    names = [" ".join(cell.split()) for cell in head.cells]
    if above is None or _count(above) < 2:
        return names
    repeats, group = Counter(names), ""
    for column, name in enumerate(names):
        group = _cell(above, column) or group
        if not name:
            names[column] = _cell(above, column)
        elif repeats[name] > 1:
            names[column] = f"{group} {name}".strip()
    return names


def _holds_units(record: Record, body: list[Record]) -> bool:
    columns = _figure_columns(body)
    filled = [column for column, cell in enumerate(record.cells) if cell.strip("-–")]
    return len(body) > 1 and bool(filled) and _all_words(record) and all(column in columns for column in filled)


def _drop_footer(head: Record, body: list[Record]) -> list[str]:
    notes = []
    end = len(body)
    while end and _count(body[end - 1]) == 1 and _count(head) > 2:
        end -= 1
    start = next((at for at in range(max(end, 1), len(body)) if body[at].line > body[at - 1].line + 1), len(body))
    if start == end:  # set apart from rows that are all fuller
        notes = [_left_out(record, "below the table") for record in body[start:]]
        del body[start:]
    if len(body) > 1 and _TOTAL.fullmatch(next(cell for cell in body[-1].cells if cell)):
        if _adds_up(body[-1], body[:-1]):
            return [_left_out(body.pop(), "as a total"), *notes]
        notes.append(f"Line {body[-1].line} may be a total, but is kept, as it is not the sum of the rows above.")
    return notes


def _adds_up(total: Record, body: list[Record]) -> bool:
    def amount(cell: str, point: str) -> float:
        try:
            return float(re.sub(rf"[^\d{point}-]", "", cell).replace(point, ".")) if _is_figure(cell) else 0
        except ValueError:
            return 0

    return any(
        math.isclose(amount(cell, point), sum(amount(_cell(r, column), point) for r in body), rel_tol=1e-4)
        for column, cell in enumerate(total.cells)
        for point in ".,"
        if amount(cell, point)
    )


def _doubts(head: Record, body: list[Record]) -> list[str]:
    width = len(head.cells)
    for record in body:
        if any(record.cells[width:]):
            raise Failure(
                "unreadable",
                f"Line {record.line} has {len(record.cells)} cells and the header on line {head.line} has {width}. "
                "Put quotes around a value that holds the separator.",
            )
    named = max(column for column, cell in enumerate(head.cells) if cell)
    short = [str(record.line) for record in body if len(record.cells) <= named]
    return [f"Lines with fewer cells than the header were filled up at the end: {', '.join(short[:10])}."] * bool(short)


def _left_out(record: Record, why: str) -> str:
    return f"Line {record.line} is left out {why}: {' | '.join(filter(None, record.cells))}"
