"""The files that a job's tabs download. Each is reported, and copied into the job's `downloads/` folder."""

import itertools
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import trio

from tabhand_core.browser.reach import check_reachable
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import UseSite
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.browser import Download
from tabhand_core.tools.tool import Call, Untrusted
from tabhand_core.workspace.paths import shown

START_SECONDS = 0.5  # from a navigation that ended without a page to the download that it became
FINISH_SECONDS = 3
MOST_BYTES = 500 << 20


@dataclass
class _Pending:
    download: Download
    origin: str | None
    awaited: bool = False


@dataclass
class Downloads:
    pending: dict[int, _Pending] = field(default_factory=dict)  # those whose end has not been reported
    _expected_until: float = 0
    _changed: trio.Event = field(default_factory=trio.Event)

    def expect(self) -> None:
        self._expected_until = trio.current_time() + START_SECONDS

    def note(self, download: Download, page_url: str) -> None:
        origin = origin_of(download.url.removeprefix("blob:") or page_url)
        self.pending.setdefault(download.id, _Pending(download, origin)).download = download
        self._expected_until = 0
        self._changed.set()

    async def report(self, call: Call) -> list[str | Untrusted]:
        """Waits a little for each new download, once, so that a small file is there with the action's result."""
        if not (self.pending or self._expected_until):
            return []
        with trio.move_on_at(self._expected_until):
            while self._expected_until:
                await self._next_change()
        self._expected_until = 0
        with trio.move_on_after(FINISH_SECONDS):
            while any(each.download.state == "started" and not each.awaited for each in self.pending.values()):
                await self._next_change()
        parts: list[str | Untrusted] = []
        for each in list(self.pending.values()):
            if each.download.state != "started":
                del self.pending[each.download.id]
                parts += await _describe_end(each.download, each.origin, call)
            elif not each.awaited:
                each.awaited = True
                parts.append("A download is under way. A later result will say when it has ended.")
        return parts

    async def _next_change(self) -> None:
        self._changed = trio.Event()
        await self._changed.wait()


async def _describe_end(download: Download, origin: str | None, call: Call) -> list[str | Untrusted]:
    if download.state == "failed":
        return [f"A download failed ({download.error})."]
    uncopied = "A file was saved in the browser's download folder, but not copied to the workspace."
    try:
        source = check_reachable(origin, call.guard)
        await call.guard.require(UseSite(source, "read", "Keep a downloaded file", by_link=True))
        call.guard.note_read(source)
        copy, size = await trio.to_thread.run_sync(_copy, Path(download.path), call.job.folder.resolve() / "downloads")
    except Failure as failure:
        return [f"{uncopied} {failure.message}"]
    except OSError as error:
        return [f"{uncopied} {error.strerror}."]
    return [f"Downloaded {size:,} bytes to:", Untrusted(shown(call.job, copy))]


def _copy(file: Path, folder: Path) -> tuple[Path, int]:
    if (size := file.stat().st_size) > MOST_BYTES:
        raise Failure("too_large", f"It is larger than {MOST_BYTES >> 20} MiB.")
    folder.mkdir(parents=True, exist_ok=True)
    names = itertools.chain([file.name], (f"{file.stem}-{number}{file.suffix}" for number in itertools.count(2)))
    copy = next(folder / name for name in names if not (folder / name).exists())
    return shutil.copyfile(file, copy), size
