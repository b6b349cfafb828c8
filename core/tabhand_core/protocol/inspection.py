"""Scripts and logs. The service worker takes sensitive values out of both, so that those never reach the host."""

from typing import Literal

from tabhand_core.protocol.base import Method, Nothing, Role, Wire
from tabhand_core.protocol.browser import TabId

LogKind = Literal["console", "network"]
LogLevel = Literal["debug", "info", "warn", "error"]


class Sites(TabId):
    sites: dict[str, list[str]]  # origins, each with the user's selectors for what is sensitive there


class SecretSearch(Sites):
    origin: str
    values: list[str]  # the secrets stored for that origin


class StoredSecret(Wire):
    held: bool


class Lend(Wire):
    channel: str  # the name of the event by which one script asks for elements


class Script(Sites):
    origin: str
    code: str
    channel: str
    name: str  # of the tab
    seconds: float


class ScriptOutcome(Wire):
    # `elsewhere`: not run, as the tab had left the site. `interrupted`: its page went away while it ran.
    end: Literal["returned", "nothing", "threw", "timeout", "elsewhere", "interrupted"]
    text: str = ""


FIND_STORED_SECRET = Method("scripts.find_secret", SecretSearch, StoredSecret, Role.HOST)
LEND_REFS = Method("page.lend", Lend, Nothing, Role.HOST)
RUN_SCRIPT = Method("scripts.run", Script, ScriptOutcome, Role.HOST)


class LogOrigins(Wire):
    origins: list[str]


class LogQuery(Sites):
    kind: LogKind
    levels: list[LogLevel]  # none means all
    limit: int


class LogEntry(Wire):
    at: float  # milliseconds since 1970
    level: LogLevel
    text: str
    origins: list[str]  # whose business it is; all must be readable


class LogPage(Wire):
    entries: list[LogEntry]
    matching: int
    withheld: int  # would match, but are from other sites
    dropped: int  # the oldest, to make room
    since: float | None  # none if capture has never been on
    resumed: float | None  # when it last came on again after a pause


LIST_LOG_ORIGINS = Method("logs.origins", TabId, LogOrigins, Role.HOST)
READ_LOGS = Method("logs.read", LogQuery, LogPage, Role.HOST)
