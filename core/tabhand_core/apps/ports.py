"""What app pages hear from MCP servers. MCP's own values cross as its wire JSON, with `_meta` intact."""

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
