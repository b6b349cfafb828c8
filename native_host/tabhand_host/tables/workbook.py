"""The visible sheets of an XLSX file, each cell as text."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from tabhand_core.failure import Failure
from tabhand_host.tables.layout import Record, clean

MOST_UNPACKED_BYTES = 128 << 20
MOST_CELLS = 3_000_000
# openpyxl's streaming reader, whose memory does not grow with a sheet's empty area, skips these.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^>]*hidden="(?:1|true)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^]]*]')
_DIGIT_MASK = re.compile(r"0[0 ()-]*0")


@dataclass(frozen=True)
class Sheet:
    name: str
    records: list[Record]
    notes: list[str]


def sheets_of(file: Path) -> list[Sheet]:
    try:
        with zipfile.ZipFile(file) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions that reading has no use for
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise Failure("too_large", f"A workbook may unpack to {MOST_UNPACKED_BYTES >> 20} MiB. Split it.")
            with file.open("rb") as source, closing(_open(source, data_only=True)) as book:
                visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
                return [_read(file, sheet, archive.read(sheet._worksheet_path)) for sheet in visible]
    except Failure:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise Failure(
            "unreadable", "This workbook is damaged, has a password or is not XLSX. Save it again as plain XLSX."
        ) from None


def _open(source: Any, *, data_only: bool) -> Any:
    return openpyxl.load_workbook(source, read_only=True, data_only=data_only, keep_links=False)


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table
    cells = 0
    for row in sheet.iter_rows():
        if (cells := cells + len(row)) > MOST_CELLS:
            raise Failure("too_large", f"A sheet may hold {MOST_CELLS:,} cells. Split it.")
        yield row


def _read(file: Path, sheet: Any, xml: bytes) -> Sheet:
    grid, valueless = [], set()
    for row in _rows(sheet):
        grid.append([_text(cell.value, cell) for cell in row])
        valueless |= {c.coordinate for c in row if c.value is None and c.data_type == "n" and hasattr(c, "row")}
    if valueless and _FORMULA.search(xml):
        _refuse_uncomputed(file, sheet.title, valueless)
    for area in _MERGED.findall(xml):
        _fill_down(grid, area.decode())
    hidden = len(_HIDDEN_ROW.findall(xml))
    notes = [f"Rows that are hidden or filtered out in the sheet are included: {hidden}."] * bool(hidden)
    width = max((index + 1 for row in grid for index, cell in enumerate(row) if cell), default=0)
    if width * sum(map(any, grid)) > MOST_CELLS:
        raise Failure("too_large", f"A sheet may hold {MOST_CELLS:,} cells. Split it.")
    records = [Record(line, (row + [""] * width)[:width] if any(row) else []) for line, row in enumerate(grid, 1)]
    return Sheet(sheet.title, records, notes)


def _refuse_uncomputed(file: Path, title: str, valueless: set[str]) -> None:
    with file.open("rb") as source, closing(_open(source, data_only=False)) as book:
        for row in _rows(book[title]):
            for cell in row:
                if cell.data_type == "f" and cell.coordinate in valueless:
                    raise Failure(
                        "unreadable",
                        f"The formula in {cell.coordinate} has no saved result. Save the file from a spreadsheet.",
                    )


def _fill_down(grid: list[list[str]], area: str) -> None:
    """A cell merged over several rows holds for each of them."""
    left, top, _, bottom = (bound or 1 for bound in range_boundaries(area))
    if top <= len(grid) and left <= len(grid[top - 1]):
        for row in filter(any, grid[top:bottom]):
            row += [""] * (left - len(row))
            row[left - 1] = grid[top - 1][left - 1]


def _text(value: object, cell: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, cell.number_format or "")
        case datetime.datetime():
            return value.date().isoformat() if value.time() == datetime.time() else value.isoformat(" ", "seconds")
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return clean(unescape(str(value)))


def _number(value: float, style: str) -> str:
    """In full, but with what a format adds to its meaning: a percent sign, or a postcode's leading zeros."""
    exact = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # a spreadsheet keeps 15 digits
    if "%" in _LITERAL.sub("", style):
        return f"{(exact * 100).normalize():f}%"
    mask = style.replace("\\", "")
    if _DIGIT_MASK.fullmatch(mask) and value >= 0 and value == int(value):
        digits = str(int(value)).zfill(mask.count("0"))
        return mask.replace("0", "{}").format(*digits) if len(digits) == mask.count("0") else digits
    return f"{exact:f}"
