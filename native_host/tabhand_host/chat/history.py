"""Opens, lists, changes, exports and deletes sessions for panels."""

import base64
from contextlib import suppress

from tabhand_core.context.tokens import total_usage
from tabhand_core.failure import Failure
from tabhand_core.model import Usage
from tabhand_core.protocol import chat as wire
from tabhand_core.protocol.base import Nothing, Wire
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.records import SessionInfo
from tabhand_core.sessions.export import FORMATS
from tabhand_core.sessions.files import find_file, media_type_of, safe_name
from tabhand_core.sessions.naming import new_id
from tabhand_host.chat.drafts import Drafts
from tabhand_host.chat.news import News
from tabhand_host.chat.runner import Runner
from tabhand_host.host import Host


class Opened(Wire):
    """One browser profile's."""

    last: str = ""
    new: str = ""  # the id that its next chat will have


class History:
    def __init__(self, host: Host) -> None:
        self._host, self._news, self._runner = host, host.service(News), host.service(Runner)
        self._sessions, self._runs = self._news.sessions, self._news.runs

    async def open(self, which: wire.OpenSession, peer: Peer) -> wire.SessionView:
        self._runs.settle()
        self._news.look_again()
        session, drafts = self._choose(which), self._host.service(Drafts)
        page = self._news.page_of(session, self._sessions.page(session, limit=wire.PAGE_RECORDS))
        live, previews = self._runner.live.get(session), self._runner.previews(session)
        current = live.info if live else self._runs.newest(session)
        if current and current.ended and page.records:
            current = next(run for run in page.runs if run.id == page.records[-1].run)
        return wire.SessionView(
            session=self._sessions.info(session),
            page=page,
            current=current,
            preview=previews.whole() if previews else None,
            queued=live.queued if live else [],
            draft=drafts.get(session),
            chips=drafts.chips(session),
            usage=self._usage(session),
        )

    def _choose(self, which: wire.OpenSession) -> str:
        shelf, profile = self._host.storage.shelf("opened", Opened), self._host.hello.profile
        was = shelf.get(profile) or Opened()
        new = was.new if was.new and not self._sessions.info(was.new).title else new_id()
        wanted = new if which.new else which.session or was.last
        if wanted != new and not self._sessions.info(wanted).title:
            newest = self._sessions.listing(wire.SessionQuery(limit=1)).sessions
            wanted = newest[0].session.id if newest else new
        if (opened := Opened(last=wanted, new=new)) != was:
            with suppress(Failure):  # chats can be read on a full disk
                shelf.put(profile, opened)
        return wanted

    def forget(self, session: str) -> None:
        """A deleted chat's id is not given to a new one."""
        shelf, profile = self._host.storage.shelf("opened", Opened), self._host.hello.profile
        if (opened := shelf.get(profile)) and opened.new == session:
            shelf.put(profile, Opened(last=opened.last))

    async def listing(self, query: wire.SessionQuery, peer: Peer) -> wire.SessionList:
        return self._sessions.listing(query)

    async def change(self, change: wire.SessionChange, peer: Peer) -> SessionInfo:
        if change.title is not None:
            self._sessions.existing(change.session)
        self._sessions.change(change.session, title=change.title, read_only=change.read_only)
        self._runner.follow_read_only()
        return self._news.session_changed(change.session)

    async def delete(self, which: wire.InSession, peer: Peer) -> Nothing:
        await self._runner.cancel(which.session)
        self._sessions.delete(which.session)
        self._news.deleted(which.session)
        return Nothing()

    async def export(self, which: wire.ExportSession, peer: Peer) -> wire.Download:
        info, form = self._sessions.existing(which.session), FORMATS[which.format]
        data = form.write(info, self._runs.of_session(info.id), self._sessions.records(info.id)).encode()
        if len(data) > wire.MOST_FILE_BYTES:
            raise Failure("too_large", f"This chat is too long for the panel. Run `tabhand session export {info.id}`.")
        return _download(safe_name(info.title + form.suffix), form.media_type, data)

    async def usage(self, which: wire.InSession, peer: Peer) -> Usage:
        return self._usage(which.session)

    async def read_file(self, which: wire.SessionFile, peer: Peer) -> wire.Download:
        file = find_file(self._host.storage.home.session_folder(which.session), which.path)
        if file.stat().st_size > wire.MOST_FILE_BYTES:
            raise Failure("too_large", f"This file is too large for the panel. It is at {file}.")
        return _download(file.name, media_type_of(file.name), file.read_bytes())

    async def page(self, span: wire.RecordRange, peer: Peer) -> wire.RecordPage:
        records = self._sessions.page(span.session, before=span.before, after=span.after, limit=span.limit)
        return self._news.page_of(span.session, records)

    async def record(self, which: wire.RecordNumber, peer: Peer) -> wire.WholeRecord:
        return wire.WholeRecord(record=self._sessions.record(which.session, which.seq))

    def _usage(self, session: str) -> Usage:
        return total_usage(*(run.usage for run in self._runs.of_session(session)))


def _download(name: str, media_type: str, data: bytes) -> wire.Download:
    return wire.Download(name=name, media_type=media_type, data=base64.b64encode(data).decode())
