"""Brings a skill in from a folder, a ZIP or one file: admit, stage, preview, then move into place."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from tabhand_core.failure import Failure
from tabhand_core.protocol.skills import SkillPreview
from tabhand_core.skills.admission import Admission
from tabhand_host.skills.library import SkillLibrary
from tabhand_host.skills.skill_file import FILE_NAME, read_skill_file

PREVIEW_CHARS = 4_000
Member = tuple[str, int, Callable[[], bytes]]  # path, size, contents


def stage(source: Path, scratch: Path, library: SkillLibrary) -> SkillPreview:
    """Copies the skill into `scratch`, an empty folder on the library's file system."""
    try:
        if source.is_dir():
            _copy(_folder_members(source), scratch)
        elif source.suffix.lower() == ".zip" or zipfile.is_zipfile(source):
            with zipfile.ZipFile(source, metadata_encoding="utf-8") as archive:  # macOS does not mark its names so
                _copy(_zip_members(archive), scratch)
        else:
            _copy(iter([(FILE_NAME, source.stat().st_size, source.read_bytes)]), scratch)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:  # RuntimeError: an encrypted member
        raise Failure("bad_skill", f"The ZIP cannot be read: {error}.") from None
    except UnicodeDecodeError:
        raise Failure("bad_skill", "The ZIP's file names are not UTF-8. Unpack it, and import the folder.") from None
    except OSError as error:
        raise Failure("bad_skill", f"{source.name} cannot be imported: {error.strerror}.") from None
    staged = scratch / "new"
    skill, files = read_skill_file(staged / FILE_NAME), sorted(file for file in staged.rglob("*") if file.is_file())
    return SkillPreview(
        name=skill.name,
        description=skill.description,
        body=skill.body[:PREVIEW_CHARS],
        files=[file.relative_to(staged).as_posix() for file in files],
        size=sum(file.stat().st_size for file in files),
        replaces=(library.folder / skill.name).exists(),
    )


def install(scratch: Path, name: str, library: SkillLibrary, *, replace: bool) -> None:
    target, old = library.folder / name, scratch / "old"
    if target.exists():
        if not replace:
            raise Failure("skill_exists", f"You already have a skill named {name}. Pass --replace to replace it.")
        target.rename(old)
    try:
        (scratch / "new").rename(target)
    except OSError:
        if old.exists():
            old.rename(target)
        raise


def _copy(members: Iterator[Member], scratch: Path) -> None:
    admission = Admission()
    admitted = {path: read for name, size, read in members if (path := admission.admit(name, size))}
    manifest = _manifest_of(list(admitted))
    for path, read in admitted.items():
        if path.is_relative_to(manifest.parent):
            file = scratch / "new" / (FILE_NAME if path == manifest else path.relative_to(manifest.parent))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(read())


def _manifest_of(paths: list[PurePosixPath]) -> PurePosixPath:
    """The outermost SKILL.md, since an archive usually wraps the skill in a folder."""
    found = [path for path in paths if path.name.lower() == FILE_NAME.lower()]
    outermost = [path for path in found if len(path.parts) == min(len(other.parts) for other in found)]
    if len(outermost) != 1:
        reason = f"{len(outermost)} skills. Import them one at a time" if outermost else f"no {FILE_NAME}"
        raise Failure("bad_skill", f"This holds {reason}.")
    return outermost[0]


def _folder_members(root: Path) -> Iterator[Member]:
    for folder, folders, files in os.walk(root):
        for file in (Path(folder, name) for name in (*folders, *files)):
            name, facts = file.relative_to(root).as_posix(), file.lstat()
            if not stat.S_ISDIR(facts.st_mode):
                _refuse_unless(stat.S_ISREG(facts.st_mode), name)
                yield name, facts.st_size, file.read_bytes


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    def read(member: zipfile.ZipInfo) -> bytes:
        with archive.open(member) as contents:
            return contents.read(member.file_size)  # never more than was admitted

    for member in archive.infolist():
        if not member.filename.endswith(("/", "\\")):  # PowerShell ends a folder's name with a backslash
            _refuse_unless(not stat.S_ISLNK(member.external_attr >> 16), member.filename)
            yield member.filename, member.file_size, partial(read, member)


def _refuse_unless(plain: bool, name: str) -> None:
    if not plain:
        raise Failure("bad_skill", f"{name!r} is a link or a device. A skill holds only plain files.")
