"""A CSV or XLSX file as a header and rows of text."""

from dataclasses import replace
from pathlib import Path

from tabhand_core.failure import Failure
from tabhand_core.sessions.files import check_size
from tabhand_host.tables.delimited import records_of
from tabhand_host.tables.layout import Table, table_in
from tabhand_host.tables.plain import plain_text

WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")


def read_table(file: Path, sheet: str | None = None) -> Table:
    """It blocks. A file that cannot be read for certain is a `Failure` that names the cause."""
    try:
        check_size(file.name, file.stat().st_size)
        refuse_other_workbooks(file)
        if file.suffix.lower() in WORKBOOKS:
            return _workbook_table(file, sheet)
        return table_in(records_of(plain_text(file)))
    except OSError as error:
        raise Failure("unreadable", f"{file.name} could not be read: {error.strerror}.") from None


def refuse_other_workbooks(file: Path) -> None:
    if file.suffix.lower() in OTHER_WORKBOOKS:
        raise Failure("unreadable", f"{file.suffix} files cannot be read. Save it as XLSX or CSV.")


def _workbook_table(file: Path, wanted: str | None) -> Table:
    from tabhand_host.tables.workbook import sheets_of  # openpyxl is slow to import

    every = [sheet for sheet in sheets_of(file) if any(record.cells for record in sheet.records)]
    sheets = [sheet for sheet in every if wanted in (None, sheet.name)]
    if len(sheets) > 1:  # a sheet of notes has one column
        sheets = [sheet for sheet in sheets if any(sum(map(bool, r.cells)) > 1 for r in sheet.records)] or sheets
    if len(sheets) != 1:
        names = ", ".join(repr(sheet.name) for sheet in every)
        advice = f"Say which sheet to use, or save it as a file of its own. There are: {names}."
        raise Failure("unreadable", advice if every else "There are no rows in it.")
    table = table_in(sheets[0].records)
    chosen = [f"Only the sheet {sheets[0].name!r} is read."] * (len(every) > 1 and wanted is None)
    return replace(table, notes=[*chosen, *sheets[0].notes, *table.notes])
