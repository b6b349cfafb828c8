"""`tabhand ask`: a whole run as one request."""

from contextlib import ExitStack
from pathlib import Path

from tabhand_core.browser.navigation import full_url
from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.chat import ASK_BEGUN, ASK_PROGRESS, Ask, AskProgress, Attachment, Draft, InSession, Outcome
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.records import CompactionRecord, Record, ResultRecord, TurnRecord, UserRecord
from tabhand_core.runs.run import Run
from tabhand_core.sessions.files import check_size, save_attachment
from tabhand_core.sessions.naming import new_id, shorten
from tabhand_host.chat.news import News
from tabhand_host.chat.runner import Sender
from tabhand_host.chat.sending import Sending
from tabhand_host.host import Host

LINE_CHARS = 300


class Asking:
    def __init__(self, host: Host) -> None:
        self._host, self._sessions = host, host.service(News).sessions

    async def serve(self, ask: Ask, peer: Peer) -> Outcome:
        session = self._sessions.existing(ask.session).id if ask.session else new_id()
        answer = ""

        def hear(record: Record) -> None:
            nonlocal answer
            if isinstance(record, TurnRecord):
                answer = "" if record.calls else record.text
            if line := _progress_line(record):
                peer.notify(ASK_PROGRESS, AskProgress(session=session, text=shorten(line, LINE_CHARS)))

        run = await self._start(session, ask, Sender(False, peer if ask.interactive else None, hear))
        peer.notify(ASK_BEGUN, InSession(session=session))
        try:
            await run.ended.wait()
        finally:
            run.cancel("The command that started it was ended.")
        info = run.info
        return Outcome(
            session=session, status=info.status, answer=answer, code=info.code, reason=info.reason, usage=info.usage
        )

    async def _start(self, session: str, ask: Ask, sender: Sender) -> Run:
        """A run that is refused leaves nothing behind."""
        url, folder = ask.url and full_url(ask.url, ""), self._host.storage.home.session_folder(session)
        if url and not origin_of(url):
            raise Failure("bad_url", f"{ask.url[:200]!r} is not a web address. Write it like https://example.com/page.")
        with ExitStack() as undo:
            if not ask.session:
                undo.callback(self._sessions.delete, session)
            attachments = []
            for path in ask.files:
                attachments.append(attach_file(folder, Path(path)))
                undo.callback((folder / attachments[-1].path).unlink)
            draft = Draft(text=ask.text, attachments=attachments)
            run = await self._host.service(Sending).ask(session, new_id(), draft, url, sender)
            undo.pop_all()
        return run


def attach_file(folder: Path, file: Path) -> Attachment:
    try:
        if not file.is_file():
            raise Failure("not_found", f"{file} is not a file.")
        check_size(file.name, file.stat().st_size)
        return save_attachment(folder, file.name, file.read_bytes())
    except OSError as error:
        raise Failure("unreadable", f"{file} could not be read: {error.strerror}.") from None


def _progress_line(record: Record) -> str:
    if isinstance(record, ResultRecord):
        return f"{record.tool}: {record.text}" if record.error else record.summary or record.tool
    if isinstance(record, TurnRecord):
        return record.text if record.calls else ""
    if isinstance(record, UserRecord):
        return " ".join(page.text for page in record.enclosures if page.error)
    if isinstance(record, CompactionRecord):
        return f"Compacted the context from {record.before:,} to {record.after:,} tokens"
    return ""
