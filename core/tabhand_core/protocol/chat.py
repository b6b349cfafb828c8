"""Sessions, messages and runs. Records rebuild a chat; events and previews never do."""

from typing import Annotated, Literal

from pydantic import Field

from tabhand_core.model import Usage
from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire
from tabhand_core.protocol.records import Record, RunInfo, SessionId, SessionInfo
from tabhand_core.protocol.tools import Image

PAGE_RECORDS = 60
MOST_MESSAGE_CHARS = 200_000
MOST_ENCLOSURES = 20  # of each kind
MOST_FILE_BYTES = 32 << 20  # of an attachment, and of one read of a session's file


class InSession(Wire):
    session: SessionId


# What is being written


class MessageTab(Wire):
    id: int  # the browser's own
    url: str
    title: str = ""


class MessageQuote(Wire):
    kind: Literal["selection", "element"]
    text: str
    url: str
    selector: str = ""  # of a picked element


class Attachment(Wire):
    path: str  # in the session's folder
    name: str
    media_type: str
    size: int


class Draft(Wire):
    text: str = ""
    tab: MessageTab | None = None  # the run starts in it, and its snapshot goes with the message
    tabs: list[MessageTab] = []  # others, which the model is told of and may read
    quotes: list[MessageQuote] = []
    attachments: list[Attachment] = []


class SessionDraft(InSession):
    draft: Draft


class NewAttachment(InSession):
    name: str
    data: str  # base64


class SessionFile(InSession):
    path: str


class ContextChip(Wire):
    """What an app page wants the model to know. It goes with the session's next message."""

    id: str
    label: str
    place: str  # where the data is from, as permissions name it
    text: str = ""
    images: list[Image] = []


class ContextChips(InSession):
    chips: list[ContextChip]


class ChipChoice(InSession):
    id: str


SAVE_DRAFT = Method("drafts.save", SessionDraft, Nothing, Role.PANEL)
DRAFT_CHANGED = Notice("drafts.changed", SessionDraft, Role.HOST)  # to the other panels
ADD_ATTACHMENT = Method("attachments.add", NewAttachment, Attachment, Role.PANEL)
REMOVE_ATTACHMENT = Method("attachments.remove", SessionFile, Nothing, Role.PANEL)  # one that was not sent
REMOVE_CHIP = Method("chips.remove", ChipChoice, Nothing, Role.PANEL)
CHIPS_CHANGED = Notice("chips.changed", ContextChips, Role.HOST)


# Runs


class SendMessage(SessionDraft):
    id: Annotated[str, Field(min_length=1, max_length=64)]  # sent again with the same id, it does not run again


class SendId(InSession):
    id: str


class Receipt(Wire):
    run: str | None  # none if the send was not accepted


class Preview(InSession):
    """A piece of the turn that is streaming. The turn's record replaces its preview, as does the run's end."""

    run: str
    turn: str
    restart: bool = False  # drop what came before
    thinking: str = ""  # plain text to append
    settled: str = ""  # HTML to append
    tail: str = ""  # HTML that replaces the last tail, after all that is settled


class StepProgress(InSession):
    run: str
    turn: str
    call: str
    text: str


class Queued(InSession):
    """Messages sent during a run, which become records at its next step."""

    texts: list[str]


# During a run it steers that run. Acceptance clears the session's draft and chips.
SEND = Method("chat.send", SendMessage, Receipt, Role.PANEL)
WAS_ACCEPTED = Method("chat.accepted", SendId, Receipt, Role.PANEL)
CANCEL = Method("chat.cancel", InSession, Nothing, Role.PANEL)  # answers once the run has ended
CONTINUE = Method("chat.continue", InSession, Receipt, Role.PANEL)
COMPACT = Method("chat.compact", InSession, Receipt, Role.PANEL)
RUN_CHANGED = Notice("run.changed", RunInfo, Role.HOST)  # also to the service worker; it is now its session's current
PREVIEW = Notice("run.preview", Preview, Role.HOST)
STEP_PROGRESS = Notice("run.progress", StepProgress, Role.HOST)
QUEUE_CHANGED = Notice("run.queued", Queued, Role.HOST)


class Ask(Wire):
    text: str
    session: SessionId | None = None
    url: str = ""
    files: list[str] = []  # absolute paths
    interactive: bool = False  # the caller has a terminal, which answers `waiting.ask`


class Outcome(Wire):
    session: str
    status: str
    answer: str
    code: str = ""
    reason: str = ""
    usage: Usage = Usage()


class AskProgress(InSession):
    text: str


ASK = Method("chat.ask", Ask, Outcome, Role.COMMAND)  # a whole run, which is cancelled if the caller leaves
ASK_BEGUN = Notice("chat.begun", InSession, Role.HOST)  # so that the caller can name the chat if the host dies
ASK_PROGRESS = Notice("chat.progress", AskProgress, Role.HOST)


# History


class RecordRange(InSession):
    """The newest `limit` records between two numbers, or with `after` alone the oldest."""

    before: int | None = None
    after: int | None = None
    limit: Annotated[int, Field(ge=1, le=500)] = PAGE_RECORDS


class RecordPage(InSession):
    """Results, enclosures and compactions come without `text`, and results without the big values of `detail`."""

    records: list[Record]  # oldest first
    runs: list[RunInfo]  # those that the records belong to


class RecordNumber(InSession):
    seq: int


class WholeRecord(Wire):
    record: Record


class OpenSession(Wire):
    """With neither, the one opened last in this browser profile, or the newest if that is gone."""

    session: SessionId | None = None
    new: bool = False  # the one new chat that this profile's panels share, which has an id before its first send


class SessionView(Wire):
    session: SessionInfo
    page: RecordPage  # the newest
    current: RunInfo | None  # the active run, else that of the newest record
    preview: Preview | None  # all that has streamed of the current turn
    queued: list[str]
    draft: Draft
    chips: list[ContextChip]
    usage: Usage


class SessionQuery(Wire):
    search: Annotated[str, Field(max_length=500)] = ""
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Annotated[int, Field(ge=1, le=500)] = 100


class ListedSession(Wire):
    session: SessionInfo
    excerpt: str = ""  # plain text around a search's newest match
    seq: int | None = None  # the record that holds it


class SessionList(Wire):
    sessions: list[ListedSession]  # the newest first
    more: bool


class SessionChange(InSession):
    title: str | None = None
    read_only: bool | None = None  # holds at once, also for a run that is going on


class ExportSession(InSession):
    format: Literal["markdown", "json"] = "markdown"


class Download(Wire):
    name: str
    media_type: str
    data: str  # base64


OPEN_SESSION = Method("sessions.open", OpenSession, SessionView, Role.PANEL)
LIST_SESSIONS = Method("sessions.list", SessionQuery, SessionList, Role.PANEL)
CHANGE_SESSION = Method("sessions.change", SessionChange, SessionInfo, Role.PANEL)
DELETE_SESSION = Method("sessions.delete", InSession, Nothing, Role.PANEL)  # cancels its run first
EXPORT_SESSION = Method("sessions.export", ExportSession, Download, Role.PANEL)
SESSION_USAGE = Method("sessions.usage", InSession, Usage, Role.PANEL)
READ_FILE = Method("sessions.file", SessionFile, Download, Role.PANEL)
READ_RECORDS = Method("records.page", RecordRange, RecordPage, Role.PANEL)
READ_RECORD = Method("records.get", RecordNumber, WholeRecord, Role.PANEL)
RECORDS_SAVED = Notice("records.saved", RecordPage, Role.HOST)
SESSION_CHANGED = Notice("sessions.changed", SessionInfo, Role.HOST)
SESSION_DELETED = Notice("sessions.deleted", InSession, Role.HOST)
