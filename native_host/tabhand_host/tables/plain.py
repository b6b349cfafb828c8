from pathlib import Path

from tabhand_core.failure import Failure


def plain_text(file: Path) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Failure(
            "unreadable", 'This file is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8" or XLSX).'
        )
    return text
