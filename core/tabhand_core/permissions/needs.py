"""What a tool is about to do. Tools state it as data, and the guard decides."""

from dataclasses import dataclass
from typing import Literal

from tabhand_core.protocol.sites import Level

# A place is where data comes from or goes to: an origin, `server:NAME`, or `file:NAME` for an attachment.


@dataclass(frozen=True, slots=True)
class UseSite:
    origin: str  # of the frame's real document
    level: Level
    what: str  # in the host's words: 'Fill "Town" with "Køge"'
    by_link: bool = False  # the run got here, or is going here, by a link found on a page


@dataclass(frozen=True, slots=True)
class Send:
    """Text that the model chose goes to a place: typed text, a URL, an upload, a tool's arguments."""

    destination: str
    text: str


@dataclass(frozen=True, slots=True)
class Confirm:
    """A control that plainly pays or deletes, or that sends a form holding a payment or password field."""

    origin: str
    control: str  # its name
    reason: Literal["pay", "delete", "password"]
    row: str = ""  # the text beside it, which says what would be deleted
    step: int = 0  # in its batch, so that allowing one press once does not allow others of the same name


@dataclass(frozen=True, slots=True)
class RunScript:
    """Stands for the `script` level, and for sending the code to the site."""

    origin: str
    code: str
    near_secret: bool = False  # a stored secret has been filled into this document


@dataclass(frozen=True, slots=True)
class UseServerTool:
    server: str
    tool: str
    arguments: str  # as JSON
    read_only: bool
    schema_words: frozenset[str] = frozenset()  # the keys and fixed values in the tool's schema, which carry nothing
    by_model: bool = True  # false for the arguments that the server's own app page wrote


Need = UseSite | Send | Confirm | RunScript | UseServerTool
