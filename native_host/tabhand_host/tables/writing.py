"""Rows from a page as CSV, XLSX or JSON. No cell can run as a formula."""

import io
import json
import re
from collections.abc import Iterable

from tabhand_core.failure import Failure
from tabhand_core.workspace.formats import Grid, as_csv, distinct

MOST_CELL_CHARS = 32_767  # a spreadsheet's own limit
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
# A signed amount, or a dash that stands for none. A spreadsheet finds nothing to compute in either.
_AMOUNT = re.compile(
    r"[+-]|-+|[+-][$€£¥]?\.?\d[\d.,]*(?:[eE][+-]?\d+)?(?:\s?[%$€£¥]|\s[^\W\d_]{1,4})?|-\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?"
)
# Only what shows as it was written. Three decimals may be a thousands mark.
_NUMBER = re.compile(r"(?:0|-?[1-9]\d{0,9}|-0(?=\.\d*[1-9]))(?:\.(\d{1,2}|\d{4,5}))?", re.ASCII)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def table_bytes(grid: Grid, suffix: str) -> bytes:
    if suffix == ".xlsx":
        return _workbook(grid)
    if suffix == ".json":
        names = distinct(grid.header)
        records = (json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False) for row in grid.rows)
        return ("[\n" + ",\n".join(records) + "\n]\n").encode()
    # Without the byte-order mark, Excel takes the file for the system's own encoding.
    return as_csv((map(inert, row) for row in grid.lines()), "\r\n").encode("utf-8-sig")


def inert(cell: str) -> str:
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) and not _AMOUNT.fullmatch(cell) else cell


def _workbook(grid: Grid) -> bytes:
    import openpyxl  # slow to import
    from openpyxl.cell import WriteOnlyCell

    if any(len(cell) > MOST_CELL_CHARS for row in grid.lines() for cell in row):
        raise Failure("too_large", f"A cell is over the {MOST_CELL_CHARS:,} characters that XLSX can hold.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2" if grid.named else None
    numeric = [_all_numbers(row[column] for row in grid.rows) for column in range(len(grid.header))]

    def cell_of(text: str, is_number: bool) -> object:
        if not text:
            return None
        if is_number and "." not in text:
            return int(text)
        if is_number:
            cell = WriteOnlyCell(sheet, float(text))
            cell.number_format = "0." + "0" * len(text.partition(".")[2])
            return cell
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        cell.data_type = "s"  # openpyxl would take "=…" for a formula, and "#N/A" for an error
        return cell

    for line, row in enumerate(grid.lines()):
        is_data = line >= grid.named
        sheet.append([cell_of(text, is_data and is_number) for text, is_number in zip(row, numeric, strict=True)])
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _all_numbers(column: Iterable[str]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in column if cell)
