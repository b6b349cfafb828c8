"""What a session holds. Records are the truth: numbered from 1 without gaps, and never changed."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from tabhand_core.model import Replay, ToolCall, Usage
from tabhand_core.protocol.base import Wire

# It names a folder, so it can hold nothing that a path gives a meaning to.
SessionId = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]


class SavedImage(Wire):
    path: str  # in the session's folder
    media_type: str


class Enclosure(Wire):
    """Something that went with a message."""

    kind: Literal["page", "tab", "selection", "element", "file", "app"]
    label: str  # for people: a page's title, a file's name, the start of a selection
    url: str = ""
    path: str = ""  # a file's, in the session's folder
    text: str = ""  # what the model reads, with untrusted text marked
    images: list[SavedImage] = []
    error: str | None = None  # why a page could not be read


class RecordHead(Wire):
    seq: int = 0  # given by the store
    run: str
    at: float = 0  # seconds since the epoch, given by the store


class UserRecord(RecordHead):
    kind: Literal["user"] = "user"
    send: str  # the id that its sender gave it
    text: str
    enclosures: list[Enclosure] = []
    app: str = ""  # the title of the app page that sent it, if the user did not

    @property
    def typed(self) -> str:
        return "" if self.app else self.text


class TurnRecord(RecordHead):
    """One reply of the model. One without calls is an answer."""

    kind: Literal["turn"] = "turn"
    turn: str
    text: str = ""
    html: str = ""  # the text, rendered and sanitised
    thinking: str = ""  # plain text
    calls: list[ToolCall] = []
    model: str = ""
    usage: Usage = Usage()
    cut_off: bool = False  # at the reply budget, or by Stop
    replay: Replay | None = None


class ResultRecord(RecordHead):
    """Belongs to its turn and call together, since call ids repeat across turns."""

    kind: Literal["result"] = "result"
    turn: str
    call: str
    tool: str
    text: str
    images: list[SavedImage] = []
    error: str | None = None
    summary: str = ""
    detail: dict[str, JsonValue] = {}


class CompactionRecord(RecordHead):
    kind: Literal["compaction"] = "compaction"
    summary: str
    html: str = ""
    before: int  # tokens
    after: int
    kept_from: int  # the summary stands for the records before this one
    words: list[str] = []  # the user's own, from those records
    text: str = ""  # what the model reads in their place
    usage: Usage = Usage()


class NoteRecord(RecordHead):
    """The host's words to the model, such as that the user chose to continue. It is no bubble."""

    kind: Literal["note"] = "note"
    text: str


class TrimRecord(RecordHead):
    """From here on, the model gets stubs for what is by now a superseded snapshot or an old screenshot."""

    kind: Literal["trim"] = "trim"


Record = Annotated[
    UserRecord | TurnRecord | ResultRecord | CompactionRecord | NoteRecord | TrimRecord, Field(discriminator="kind")
]

ActiveStatus = Literal["working", "waiting", "compacting", "cancelling"]
# `stopped` is by a limit of the host's. Every end but `completed` can be continued.
EndStatus = Literal["completed", "cancelled", "stopped", "failed", "interrupted"]

RunKind = Literal["chat", "compaction", "replay"]


class RunInfo(Wire):
    id: str
    session: str
    kind: RunKind = "chat"
    status: ActiveStatus | EndStatus = "working"
    code: str = ""  # why it did not complete
    reason: str = ""  # the same, for people
    model: str = ""
    usage: Usage = Usage()
    count: int = 0  # the context's tokens, when last counted
    point: int = 0  # the count at which it is compacted
    started: float = 0
    ended: float | None = None


class SessionInfo(Wire):
    id: str
    title: str = ""
    created: float = 0
    updated: float = 0
    last_seq: int = 0  # zero for a new chat, which is not listed until its first send
    read_only: bool = False
    active: bool = False  # a run is going on, in this browser or another
