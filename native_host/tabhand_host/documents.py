"""Files of the formats that people attach, as text."""

from pathlib import Path

from tabhand_core.failure import Failure

MOST_FILE_BYTES = 64 << 20


def text_of(file: Path) -> str:
    if file.stat().st_size > MOST_FILE_BYTES:
        raise Failure("too_large", f"A file may be at most {MOST_FILE_BYTES >> 20} MiB.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Failure("unreadable", "This file is not UTF-8 text. Save it as UTF-8 and attach it again.") from None
