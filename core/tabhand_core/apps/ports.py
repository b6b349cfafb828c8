"""What app pages need from MCP servers. MCP's own values cross as its wire JSON, with `_meta` intact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from tabhand_core.tools.tool import Job, Tool

Json = dict[str, Any]
ListKind = Literal["tools", "resources", "prompts"]


@dataclass(frozen=True, slots=True)
class ServerCall:
    """A model's call to a server's tool."""

    job: Job
    turn: str
    id: str
    server: str
    tool: Json  # its entry in `tools/list`
    arguments: Json


class ServerWatcher(Protocol):
    """Hears of every model's call, and ignores those whose tool has no page."""

    def call_started(self, call: ServerCall) -> None:
        """The call is permitted and about to be sent. Exactly one of the next two follows."""

    async def call_answered(self, call: ServerCall, result: Json) -> None:
        """With the raw `CallToolResult`, which may say `isError`."""

    def call_dropped(self, call: ServerCall) -> None:
        """It was cancelled, or failed without a result."""

    def resource_updated(self, server: str, uri: str) -> None: ...

    def list_changed(self, server: str, kind: ListKind) -> None: ...

    def server_gone(self, server: str, *, removed: bool) -> None:
        """Its connection ended, and its subscriptions with it. `removed`: the user removed, changed or disabled it."""

    def page_tools(self, session: str) -> Sequence[Tool[Any]]:
        """What this session's live pages provide now, for the look-up-and-call pair. They ask their own permission."""


class AppServers(Protocol):
    """Whatever waits connects to the server if need be, and raises only `Failure`."""

    def watch(self, watcher: ServerWatcher) -> None: ...

    def names(self) -> list[str]:
        """The servers that are turned on."""

    async def list_tools(self, server: str) -> list[Json]:
        """All of them, app-only ones included. A page's every call looks here, so it comes from memory."""

    def find_tool(self, name: str) -> tuple[str, Json] | None:
        """The server and the `tools/list` entry behind a name that models call."""

    async def request(self, server: str, method: str, params: Json) -> Json:
        """`resources/read`, `resources/list`, `resources/templates/list` or `prompts/list`."""

    async def subscribe(self, server: str, uri: str) -> None:
        """The caller does the counting: each URI is subscribed to once."""

    async def unsubscribe(self, server: str, uri: str) -> None: ...

    async def call_for_page(self, job: Job, server: str, tool: str, arguments: Json) -> Json:
        """Goes through the tool pipeline and its approvals, and gives the raw `CallToolResult`, however long.

        The caller has checked the tool's visibility. No model wrote the arguments or will read the result, so nothing
        is carried, nothing counts as read, and the watcher is not told.
        """
