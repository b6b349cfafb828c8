"""Where Tabhand keeps things on this machine."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

BUNDLE = Path(__file__).parent / "bundle"  # the built extensions, the host's manifest and `default/`
MADE = ".made"  # a mark for each folder that Tabhand made, since TABHAND_HOME may hold the user's own files too


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def open(cls) -> "Home":
        root = Path(os.environ.get("TABHAND_HOME") or user_data_path("tabhand", appauthor=False)).expanduser()
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        return cls(root.resolve())

    def folder(self, name: str) -> Path:
        path = self.root / name
        with suppress(FileExistsError):
            path.mkdir(mode=0o700)
            (self.root / MADE).mkdir(mode=0o700, exist_ok=True)
            (self.root / MADE / name).touch(mode=0o600)
        return path

    def session_folder(self, session: str) -> Path:
        return self.folder("sessions") / session


def write_private(file: Path, text: str) -> None:
    """Replaces the file in one step with one that only the user can read."""
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_text(text, encoding="utf-8")
        draft.replace(file)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
