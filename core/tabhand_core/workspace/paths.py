"""Workspace paths: the session's own folders, and `skills/NAME/`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tabhand_core.failure import Failure
from tabhand_core.tools.tool import Job

FOLDERS = ("work", "attachments", "downloads", "results")  # each is made when it gets its first file


def resolve(job: Job, path: str) -> Path:
    """The real file or folder, which may not exist."""
    root, relative = job.folder, Path(path.strip().replace("\\", "/"))
    if relative.parts[:1] == ("skills",) and len(relative.parts) > 1:
        if relative.parts[1] not in job.skills:
            raise Failure("not_found", f"There is no such skill. There are: {', '.join(job.skills) or 'none'}.")
        root, relative = job.skills[relative.parts[1]], Path(*relative.parts[2:])
    try:
        real = (root / relative).resolve()
    except (OSError, ValueError):
        raise Failure("bad_path", "That is not a usable file name.") from None
    if not real.is_relative_to(root.resolve()):
        raise Failure("bad_path", "That path leaves the workspace. Use one like work/notes.txt.")
    return real


def resolve_writable(job: Job, path: str) -> Path:
    real = resolve(job, path)
    if job.folder.resolve() / "work" not in real.parents:
        raise Failure("bad_path", "Only files under work/ can be written. Use a path like work/notes.txt.")
    return real


def save(file: Path, data: bytes) -> None:
    draft = file.with_name(f".{file.name}.part")  # so that a full disk cannot cut the file that was there
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(file)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise Failure("not_written", f"The file could not be written: {error.strerror}.") from None


def name_of(job: Job, real: Path) -> str:
    """The workspace path of a resolved file."""
    for name, folder in job.skills.items():
        if real.is_relative_to(folder.resolve()):
            return Path("skills", name, real.relative_to(folder.resolve())).as_posix()
    return real.relative_to(job.folder.resolve()).as_posix()


def shown(job: Job, real: Path) -> str:
    """The path to report: outside agents have no other way to the file than its absolute one."""
    return str(real) if job.outside else name_of(job, real)


def files_under(job: Job, path: str) -> Iterator[Path]:
    start = path.strip(" /.")
    roots = [resolve(job, path if start else "")] if start != "skills" else []
    if roots and start not in ("", *FOLDERS) and not roots[0].exists():  # else a typo would read as "no match"
        raise Failure("not_found", "There is no such file or folder. Leave `path` out to take in all files.")
    if start in ("", "skills"):
        roots += [folder.resolve() for folder in job.skills.values()]
    for root in roots:
        for file in [root] if root.is_file() else sorted(root.rglob("*")):
            if file.is_file() and not file.is_symlink():
                yield file
