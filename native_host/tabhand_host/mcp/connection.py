"""One connection to one server, on the official SDK. What leaves here is wire JSON or a `Failure`."""

import logging
import re
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, Any, Protocol

import httpx2
import mcp_types as types
import trio
from mcp.client import Client, advertise
from mcp.client.oauth import AuthorizationRequiredError, OAuthError, PreRegistrationRequiredError, authorize_in_browser
from mcp.shared.exceptions import ConnectionClosedError, MCPDeprecationWarning, MCPError, SessionNotFoundError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

from tabhand_core.apps.declared import PAGE_MEDIA_TYPE
from tabhand_core.apps.ports import Json, ListKind
from tabhand_core.failure import Failure
from tabhand_host import VERSION
from tabhand_host.install.processes import last_line, scratch_file
from tabhand_host.mcp.faults import OpenUrl, ServerRefusal, SignInNeeded
from tabhand_host.mcp.oauth import auth_for
from tabhand_host.mcp.settings import Address, Listing, Server, ServerSettings
from tabhand_host.mcp.transports import open_http, open_stdio, telling_end

MOST_TOOLS = 2_000
MOST_COMPLAINT_BYTES = 1 << 20
RELISTEN_SECONDS = 5
_CHANGES: dict[type, ListKind] = {
    types.ToolListChangedNotification: "tools",
    types.ResourceListChangedNotification: "resources",
    types.PromptListChangedNotification: "prompts",
}
_NAMES_A_CREDENTIAL = re.compile(r"key|token|secret|passw|auth|credential|cookie", re.IGNORECASE)

# The SDK's log lines quote messages, and Tabhand's logs hold no such text.
for _name in ("mcp", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)
warnings.simplefilter("ignore", MCPDeprecationWarning)  # older servers have only the deprecated subscriptions


class Listener(Protocol):
    def changed(self, kind: ListKind) -> None: ...

    def updated(self, uri: str) -> None: ...

    async def elicit(self, params: Json) -> Json: ...


@dataclass
class Faults:
    """Classifies what the SDK raises, for one server."""

    server: Server
    complaints: IO[bytes]  # a command's stderr
    credentials: list[str]

    def hide(self, text: str) -> str:
        for credential in self.credentials:
            text = text.replace(credential, "[hidden]")
        return text

    def hide_in(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.hide_in(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.hide_in(item) for item in value]
        return self.hide(value) if isinstance(value, str) else value

    @contextmanager
    def classified(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise self._failure(error) from None

    def gone(self) -> Failure:
        said = "" if self.complaints.closed else self.hide(last_line(self.complaints))
        return Failure("server_gone", f"The server {self.server.name} stopped{f', saying: {said}' if said else '.'}")

    def _failure(self, error: BaseException) -> Failure:
        name = self.server.name
        match error:
            case BaseExceptionGroup():
                return self._failure(error.exceptions[0])
            case Failure():
                return error
            case AuthorizationRequiredError():
                return SignInNeeded(name, lambda open_url: self._sign_in(error, open_url))
            case PreRegistrationRequiredError():
                remedy = "Register one there, and add the server again with --client-id."
                return Failure("oauth", f"{error.issuer} does not register applications by itself. {remedy}")
            case OAuthError():
                return Failure("oauth", f"Signing in to {name} failed: {self.hide(str(error))}")
            case SessionNotFoundError():
                return Failure("session_lost", f"The server {name} has ended the session.")
            case ConnectionClosedError():
                return self.gone()
            case MCPError():
                return ServerRefusal(name, self.hide(error.error.message))
            case httpx2.HTTPError():
                return Failure("server_gone", f"Cannot reach {name} at {self.server.where} ({type(error).__name__}).")
            case OSError():
                return Failure("server_gone", f"Cannot start {self.server.where} for {name}: {error.strerror}.")
            case ValidationError():
                return Failure("server_error", f"The answer of {name} does not follow the protocol.")
        return Failure("server_error", f"The connection to {name} broke ({type(error).__name__}).")

    async def _sign_in(self, error: AuthorizationRequiredError, open_url: OpenUrl) -> None:
        assert error.auth
        with self.classified():
            await authorize_in_browser(error.auth, error.challenge, open_url=open_url)


@dataclass
class Connection:
    faults: Faults
    ended: trio.Event
    _client: Client
    _listener: Listener
    _nursery: trio.Nursery
    _feeds: dict[str, trio.CancelScope] = field(default_factory=dict)

    @property
    def _is_modern(self) -> bool:
        return self._client.protocol_version in MODERN_PROTOCOL_VERSIONS

    async def listing(self) -> Listing:
        offers, tools, cursor = self._client.server_capabilities, list[Json](), None
        with self.faults.classified():
            for _ in range(MOST_TOOLS if offers.tools else 0):
                page = await self._client.list_tools(cursor=cursor)
                tools += map(_wire, page.tools)
                if not (cursor := page.next_cursor) or len(tools) > MOST_TOOLS:
                    break
        if cursor or len(tools) > MOST_TOOLS:
            raise Failure("too_large", f"The server {self.faults.server.name} lists over {MOST_TOOLS} tools.")
        return Listing(tools=tools, resources=offers.resources is not None)

    async def call(self, tool: str, arguments: Json, on_progress: Callable[[str], None]) -> Json:
        async def progress(progress: float, total: float | None, message: str | None) -> None:
            on_progress(self.faults.hide(message or f"{progress:g}{f' of {total:g}' if total else ''}")[:200])

        if self.faults.complaints.tell() > MOST_COMPLAINT_BYTES:
            self.faults.complaints.truncate(0)
        with self.faults.classified():
            try:
                result = _wire(await self._client.call_tool(tool, arguments, progress_callback=progress))
            except MCPError as error:
                if error.code != types.URL_ELICITATION_REQUIRED:
                    raise
                for page in error.error.data["elicitations"]:
                    await self._listener.elicit(page | {"mode": "url"})
                raise Failure("needs_user", "The user must first finish on the server's own page.") from None
        return result | {"content": self.faults.hide_in(result["content"])}

    async def request(self, method: str, params: Json) -> Json:
        client, cursor = self._client, params.get("cursor")
        requests: dict[str, Callable[[], Awaitable[BaseModel]]] = {
            "resources/read": lambda: client.read_resource(params["uri"]),
            "resources/list": lambda: client.list_resources(cursor=cursor),
            "resources/templates/list": lambda: client.list_resource_templates(cursor=cursor),
            "prompts/list": lambda: client.list_prompts(cursor=cursor),
        }
        with self.faults.classified():
            try:
                return _wire(await requests[method]())
            except MCPError as error:
                if (method, error.code) != ("resources/templates/list", types.METHOD_NOT_FOUND):
                    raise
        return {"resourceTemplates": []}

    async def subscribe(self, uri: str) -> None:
        with self.faults.classified():
            if self._is_modern:
                self._feeds[uri] = await self._nursery.start(self._listen, {"resource_subscriptions": [uri]})
            else:
                await self._client.subscribe_resource(uri)

    async def unsubscribe(self, uri: str) -> None:
        if feed := self._feeds.pop(uri, None):
            feed.cancel()
        elif not self._is_modern:
            with self.faults.classified():
                await self._client.unsubscribe_resource(uri)

    async def follow_lists(self) -> None:
        """Servers of the stateless revision send changes only to a client that listens."""
        offers = self._client.server_capabilities
        kinds = {"tools": offers.tools, "resources": offers.resources, "prompts": offers.prompts}
        wanted = {f"{kind}_list_changed": True for kind, offer in kinds.items() if offer and offer.list_changed}
        if self._is_modern and wanted:
            with suppress(MCPError):
                await self._nursery.start(self._listen, wanted)

    async def _listen(self, wanted: Json, task_status: trio.TaskStatus[trio.CancelScope]) -> None:
        """The events also reach the client's message handler, which passes them on."""
        started = False
        with trio.CancelScope() as feed:
            while True:
                try:
                    async with self._client.listen(**wanted) as events:
                        if not started:
                            task_status.started(feed)
                        elif wanted.get("tools_list_changed"):
                            self._listener.changed("tools")  # what happened in the gap is not replayed
                        started = True
                        async for _ in events:
                            pass
                except Exception:
                    if not started:
                        raise
                await trio.sleep(RELISTEN_SECONDS)


@asynccontextmanager
async def open_connection(settings: ServerSettings, server: Server, listener: Listener) -> AsyncIterator[Connection]:
    """Raises a `Failure` out of the block as soon as the server is gone."""

    async def hear(message: Any) -> None:
        if kind := _CHANGES.get(type(message)):
            listener.changed(kind)
        elif isinstance(message, types.ResourceUpdatedNotification):
            listener.updated(str(message.params.uri))

    async def elicit(context: Any, params: types.ElicitRequestParams) -> types.ElicitResult:
        return types.ElicitResult.model_validate(await listener.elicit(_wire(params)))

    address, ended = await settings.address(server), trio.Event()
    with scratch_file() as complaints, (faults := Faults(server, complaints, _credentials(address))).classified():
        if address.url:
            transport = open_http(address, await auth_for(settings, server, address))
        else:
            transport = open_stdio(server, address, complaints)
        client = Client(
            telling_end(transport, ended.set),
            client_info=types.Implementation(name="Tabhand", version=VERSION),
            extensions=[advertise("io.modelcontextprotocol/ui", {"mimeTypes": [PAGE_MEDIA_TYPE]})],
            message_handler=hear,
            elicitation_callback=elicit,
            validate_tool_results=False,  # by then the call has happened, and the model should see what came back
            cache=None,
        )

        async def fail_at_end() -> None:
            await ended.wait()
            raise faults.gone()

        async with client, trio.open_nursery() as nursery:
            nursery.start_soon(fail_at_end)
            connection = Connection(faults, ended, client, listener, nursery)
            await connection.follow_lists()
            yield connection
            nursery.cancel_scope.cancel()


def _wire(value: BaseModel) -> Json:
    return value.model_dump(mode="json", by_alias=True, exclude_none=True)


def _credentials(address: Address) -> list[str]:
    named = [value for name, value in (address.env | address.headers).items() if _NAMES_A_CREDENTIAL.search(name)]
    return [value.removeprefix("Bearer ") for value in (*named, address.client_secret) if len(value) >= 8]
