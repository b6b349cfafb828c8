"""Files of the formats that people attach, as text."""

import io
import itertools
import logging
import unicodedata
from functools import lru_cache
from pathlib import Path

from tabhand_core.failure import Failure
from tabhand_core.sessions.files import check_size
from tabhand_core.workspace.formats import as_csv
from tabhand_host.tables.delimited import records_of
from tabhand_host.tables.layout import Record, table_in
from tabhand_host.tables.plain import plain_text
from tabhand_host.tables.reading import WORKBOOKS, refuse_other_workbooks

MOST_PDF_PAGES = 2_000
MOST_NOTES = 50
_OTHER_DOCUMENTS = (".doc", ".docx", ".odt", ".pages", ".ppt", ".pptx")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def text_of(file: Path) -> str:
    status = file.stat()
    check_size("The file", status.st_size)
    return _text_of(file, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=2)  # a long file is read one page at a time
def _text_of(file: Path, version: object) -> str:
    suffix = file.suffix.lower()
    refuse_other_workbooks(file)
    if suffix in _OTHER_DOCUMENTS:
        raise Failure("unreadable", f"{suffix} files cannot be read, only uploaded. Save it as PDF or text.")
    if suffix == ".pdf":
        return pdf_text(file.read_bytes())
    if suffix in WORKBOOKS:
        from tabhand_host.tables.workbook import sheets_of  # openpyxl is slow to import

        sheets = [sheet for sheet in sheets_of(file) if any(record.cells for record in sheet.records)]
        texts = [f"[Sheet: {s.name}]\n" * (len(sheets) > 1) + _table_text(s.records, s.notes) for s in sheets]
        return "\n".join(texts)
    text = plain_text(file)
    if suffix not in (".csv", ".tsv"):
        return text
    try:
        return _table_text(records_of(text), [])
    except Failure as failure:
        return f"[Shown as it is, not as a table. {failure.message}]\n{text}"


def _table_text(records: list[Record], notes: list[str]) -> str:
    """As clean CSV, however it was saved. What is not a part of the table comes first, in brackets."""
    try:
        table = table_in(records)
    except Failure as failure:
        lines = as_csv(record.cells for record in records if any(record.cells))
        return f"[Shown as it is, not as a table. {failure.message}]\n{lines}"
    notes = [*notes, *table.notes]
    notes[MOST_NOTES:] = [f"{len(notes) - MOST_NOTES} more such lines."] * (len(notes) > MOST_NOTES)
    return "".join(f"[{note}]\n" for note in notes) + as_csv(itertools.chain([table.header], table.rows))


def pdf_text(data: bytes) -> str:
    import pypdf  # slow to import

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its warnings quote the file
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) > MOST_PDF_PAGES:
            raise Failure("too_large", f"A PDF may have {MOST_PDF_PAGES:,} pages. Split it.")
        pages = [page.extract_text().translate(_LIGATURES).strip() for page in reader.pages]
        fields = [f"{name}: {field.value}" for name, field in (reader.get_fields() or {}).items() if field.value]
    except Failure:
        raise
    except pypdf.errors.FileNotDecryptedError:
        raise Failure("unreadable", "This PDF has a password. Save a copy without one.") from None
    except Exception:  # pypdf passes on whatever a damaged file makes its parsers raise
        raise Failure("unreadable", "This is not a PDF, or it is damaged. Save it again.") from None
    if not any(pages) and not fields:
        raise Failure("unreadable", "This PDF holds only pictures, as a scan does. Attach its pages as images.")
    parts = [f"[Page {number}]\n{text or '[No text: blank, or a picture.]'}" for number, text in enumerate(pages, 1)]
    parts += ["\n".join(["[Form fields]", *fields])] * bool(fields)
    return "\n\n".join(parts).encode(errors="replace").decode()
