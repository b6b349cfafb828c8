"""The one check that every imported skill passes, file by file, whatever it came in."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tabhand_core.failure import Failure

MOST_FILES = 1_000
MOST_FILE_BYTES = 16 << 20
MOST_TOTAL_BYTES = 256 << 20
_CLUTTER = {".git", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass
class Admission:
    total: int = 0
    _seen: set[str] = field(default_factory=set)

    def admit(self, name: str, size: int) -> PurePosixPath | None:
        """The file's safe relative path, or none for a file manager's or Git's clutter."""
        path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))  # macOS parts accents from letters
        if path.is_absolute() or ".." in path.parts or not path.parts or re.search(r"[:\x00-\x1f]", name):
            raise Failure("bad_skill", f"The path {name!r} leaves the skill's folder, or is not a file name.")
        if _CLUTTER.intersection(path.parts):
            return None
        if (folded := str(path).casefold()) in self._seen:
            raise Failure("bad_skill", f"Two files are named {name!r}.")
        self._seen.add(folded)
        self.total += size
        if len(self._seen) > MOST_FILES:
            raise Failure("too_large", f"A skill may hold at most {MOST_FILES:,} files.")
        if size > MOST_FILE_BYTES:
            raise Failure("too_large", f"{name!r} is over the {MOST_FILE_BYTES >> 20} MiB that a skill's file may be.")
        if self.total > MOST_TOTAL_BYTES:
            raise Failure("too_large", f"A skill may be at most {MOST_TOTAL_BYTES >> 20} MiB in all.")
        return path
