"""The attachments and images in a session's folder."""

import base64
import itertools
import mimetypes
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from tabhand_core.failure import Failure
from tabhand_core.protocol.chat import MOST_FILE_BYTES, Attachment
from tabhand_core.protocol.records import SavedImage
from tabhand_core.protocol.tools import Image

MOST_IMAGE_BYTES = 3_900_000  # 5 MiB as base64, which is the most that all providers take
SEEN_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MOST_STEM_BYTES = 150


def media_type_of(name: str) -> str:
    known = "image/webp" if name.lower().endswith(".webp") else mimetypes.guess_type(name)[0]
    return known or "application/octet-stream"


def check_size(name: str, size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise Failure("too_large", f"{name} is over the limit of {MOST_FILE_BYTES >> 20} MiB. Use a smaller file.")


def find_file(folder: Path, path: str) -> Path:
    with suppress(OSError, ValueError):
        file = (folder / path).resolve()
        if file.is_relative_to(folder.resolve()) and file.is_file():
            return file
    raise Failure("not_found", f"This chat has no file {path[:200]!r}.")


def safe_name(name: str) -> str:
    """One that every file system takes."""
    safe = PurePosixPath(_UNSAFE_IN_NAME.sub("_", name).strip(" .") or "file")
    stem = safe.stem.encode(errors="replace")[:_MOST_STEM_BYTES].decode(errors="ignore")
    return "_" * bool(_WINDOWS_DEVICE.match(safe.name)) + stem + safe.suffix[:16]


def save_attachment(folder: Path, name: str, data: bytes) -> Attachment:
    """It never replaces a file: a second `report.csv` becomes `report-2.csv`."""
    check_size(name, len(data))
    safe = PurePosixPath(safe_name(name))
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (f"attachments/{safe.stem}{ending}{safe.suffix}" for ending in endings)
    path = next(path for path in paths if not (folder / path).exists())
    with _writing(folder / path) as file:
        file.write_bytes(data)
    return attachment_at(folder, path)


def attachment_at(folder: Path, path: str) -> Attachment:
    file = find_file(folder, path)
    return Attachment(path=path, name=file.name, media_type=media_type_of(file.name), size=file.stat().st_size)


def save_images(folder: Path, images: Sequence[Image]) -> list[SavedImage]:
    saved = []
    for image in images:
        path = f"images/{secrets.token_hex(6)}.{re.sub(r'[^a-z]', '', image.media_type.rpartition('/')[2])[:8]}"
        with _writing(folder / path) as file:
            file.write_bytes(base64.b64decode(image.data))
        saved.append(SavedImage(path=path, media_type=image.media_type))
    return saved


def load_images(folder: Path, images: Sequence[SavedImage]) -> list[Image]:
    """One that the user has deleted from the folder is left out, so that the chat can go on."""
    loaded = []
    for image in images:
        with suppress(FileNotFoundError):
            data = base64.b64encode((folder / image.path).read_bytes()).decode()
            loaded.append(Image(media_type=image.media_type, data=data))
    return loaded


@contextmanager
def _writing(file: Path) -> Iterator[Path]:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield file
    except OSError as error:
        with suppress(OSError):
            file.unlink()
        raise Failure("cannot_write", f"{file} could not be saved: {error.strerror}.") from None
