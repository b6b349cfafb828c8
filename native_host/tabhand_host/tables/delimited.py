"""CSV, whatever its separator."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from tabhand_core.failure import Failure
from tabhand_core.protocol.chat import MOST_FILE_BYTES
from tabhand_host.tables.layout import Record, clean

_SEPARATORS = "\t;,|"  # a tie goes to the first, as a comma is often a decimal mark
_DECLARED = re.compile(r'"?sep=(.)"?[ ,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep leading zeros from a spreadsheet
_SAMPLE = 200

csv.field_size_limit(MOST_FILE_BYTES)


def records_of(text: str) -> list[Record]:
    text = text.rstrip("\x1a")  # the end-of-file mark of old Windows tools
    if fenced := _FENCED.fullmatch(text):
        text = "\n" + fenced[1]
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _evenness(text, candidate))
    return list(_parse(text, separator))


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows it splits into the same number of cells, and into how many."""
    rows = itertools.islice(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), _SAMPLE)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(
        ((count, 0 if separator == "," else width) for width, count in widths.items()), default=(0, separator == ",")
    )


def _parse(text: str, separator: str) -> Iterator[Record]:
    # Strict, or a quote left open would swallow the rows after it. That would also refuse spaces after a quote.
    text = re.sub(r'^((?:[^"\n]*"[^"\n]*")+) +$', r"\1", text, flags=re.MULTILINE) if '" \n' in text else text
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Record(line, [clean(_unwrapped(cell)) for cell in cells])
            line = reader.line_num + 1
    except csv.Error:
        raise Failure(
            "unreadable", f'Line {line} has a quote (") that is not closed where its cell ends. Close it, or double it.'
        ) from None


def _unwrapped(cell: str) -> str:
    return kept[1] if cell.startswith('="') and (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell
