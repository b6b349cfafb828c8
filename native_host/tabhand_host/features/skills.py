"""The skill library for runs and for the settings."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol import skills as methods
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.skills import ConfirmImport, ImportId, SkillList, SkillName, SkillPreview, SkillUpload
from tabhand_core.skills.admission import MOST_TOTAL_BYTES, Admission
from tabhand_core.skills.catalog import SkillInfo
from tabhand_host.host import Host
from tabhand_host.skills.importing import install, stage
from tabhand_host.skills.library import SkillLibrary


@dataclass
class PendingImport:
    scratch: Path
    done: trio.CancelScope
    size: int = 0
    name: str | None = None  # known once it has been previewed


class Skills:
    def __init__(self, host: Host) -> None:
        self._host, self._library = host, SkillLibrary(host.storage.home)
        self._pending: dict[str, PendingImport] = {}

    def visible(self, visible: Sequence[str], deny: Sequence[str]) -> list[SkillInfo]:
        return self._library.visible(visible, deny)

    async def listing(self, params: Nothing, peer: Peer) -> SkillList:
        return SkillList(skills=self._library.entries())

    async def remove(self, skill: SkillName, peer: Peer) -> SkillList:
        self._library.remove(skill.name)
        return await self.listing(Nothing(), peer)

    async def upload(self, piece: SkillUpload, peer: Peer) -> Nothing:
        pending = self._pending.get(piece.id) or self._begin(piece.id, peer)
        data = base64.b64decode(piece.data)
        pending.size += len(data)
        if pending.size > MOST_TOTAL_BYTES:
            raise Failure("too_large", f"A skill may be at most {MOST_TOTAL_BYTES >> 20} MiB in all.")
        if path := Admission().admit(piece.path, 0):
            file = pending.scratch / "sent" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("ab") as growing:
                growing.write(data)
        return Nothing()

    async def preview(self, which: ImportId, peer: Peer) -> SkillPreview:
        pending = self._find(which)
        sent = list((pending.scratch / "sent").glob("*"))
        source = sent[0] if len(sent) == 1 else pending.scratch / "sent"
        preview = await trio.to_thread.run_sync(stage, source, pending.scratch, self._library)
        pending.name = preview.name
        return preview

    async def confirm(self, which: ConfirmImport, peer: Peer) -> SkillList:
        pending = self._find(which)
        if not pending.name:
            raise Failure("bad_params", "An import is previewed before it is confirmed.")
        install(pending.scratch, pending.name, self._library, replace=which.replace)
        await self.cancel(which, peer)
        return await self.listing(Nothing(), peer)

    async def cancel(self, which: ImportId, peer: Peer) -> Nothing:
        if pending := self._pending.get(which.id):
            pending.done.cancel()
        return Nothing()

    def _find(self, which: ImportId) -> PendingImport:
        if which.id not in self._pending:
            raise Failure("gone", "That import was cancelled. Choose the skill again.")
        return self._pending[which.id]

    def _begin(self, key: str, peer: Peer) -> PendingImport:
        scratch = TemporaryDirectory(dir=self._host.storage.home.folder("scratch"), ignore_cleanup_errors=True)
        self._pending[key] = pending = PendingImport(Path(scratch.name), trio.CancelScope())

        async def hold() -> None:
            with scratch, pending.done:
                await peer.closed.wait()
            del self._pending[key]

        self._host.nursery.start_soon(hold)
        return pending


def attach(host: Host) -> None:
    skills = host.service(Skills)
    host.router.handle(methods.LIST_SKILLS, skills.listing)
    host.router.handle(methods.REMOVE_SKILL, skills.remove)
    host.router.handle(methods.UPLOAD_SKILL, skills.upload)
    host.router.handle(methods.PREVIEW_SKILL, skills.preview)
    host.router.handle(methods.CONFIRM_SKILL, skills.confirm)
    host.router.handle(methods.CANCEL_SKILL, skills.cancel)
