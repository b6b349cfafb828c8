"""HTTP to a model's server: pooled, bounded, and never redirected, so a key reaches only its own address."""

import json
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any, cast

import httpx2
import trio

from tabhand_core.failure import Failure
from tabhand_host import VERSION
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.errors import classify, explain

CONNECT_SECONDS = 10
FETCH_SECONDS = 15
IDLE_SECONDS = 120  # long enough to outlast a tool call or an approval
MOST_EVENT_BYTES = 16 << 20  # also bounds a whole answer, such as a list of models
_MOST_ERROR_BYTES = 64 << 10


class Http:
    def __init__(self) -> None:
        self._clients: dict[bool, httpx2.AsyncClient] = {}

    async def __aenter__(self) -> "Http":
        return self

    async def __aexit__(self, *error: object) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def fetch(self, endpoint: Endpoint, url: str, body: object = None) -> Any:
        """The JSON answer to a GET, or with a body to a POST."""
        with trio.move_on_after(FETCH_SECONDS):
            async with self._exchange(endpoint, url, body) as response:
                try:
                    return json.loads(await _read(response, MOST_EVENT_BYTES))
                except (ValueError, RecursionError):
                    raise Failure("wrong_url", explain("wrong_url", endpoint)) from None
        raise Failure("unreachable", f"{endpoint.server} did not answer in {FETCH_SECONDS} s. Check that it is well.")

    async def stream(self, endpoint: Endpoint, url: str, body: object, on_event: Callable[[str], None]) -> None:
        """Gives `on_event` each server-sent event's data or each line of JSON. The caller bounds the time."""
        async with self._exchange(endpoint, url, body) as response:
            response.encoding = "utf-8"
            match response.headers.get("content-type", "").partition(";")[0].strip().lower():
                case "text/event-stream":
                    async with _closing(aiter(httpx2.EventSource(response, MOST_EVENT_BYTES))) as events:
                        async for event in events:
                            on_event(event.data)
                case "application/x-ndjson":
                    await _read_lines(response, on_event)
                case "application/json":  # a server that does not stream
                    on_event(await _read(response, MOST_EVENT_BYTES))
                case _:
                    raise Failure("wrong_url", explain("wrong_url", endpoint))

    @asynccontextmanager
    async def _exchange(self, endpoint: Endpoint, url: str, body: object) -> AsyncIterator[httpx2.Response]:
        method, content, headers = "GET", None, _credentials(endpoint)
        if body is not None:
            method, content, headers["content-type"] = "POST", _encode(body), "application/json"
        try:
            async with self._client(endpoint).stream(method, url, content=content, headers=headers) as response:
                if not response.is_success:
                    said = await _read(response, _MOST_ERROR_BYTES)
                    raise classify(endpoint, response.status_code, said, response.headers)
                yield response
        except (httpx2.RequestError, httpx2.InvalidURL, ssl.SSLError) as error:
            raise _as_failure(error, endpoint) from None

    def _client(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        local = endpoint.is_local
        if local not in self._clients:
            try:
                self._clients[local] = httpx2.AsyncClient(
                    trust_env=not local,  # a proxy cannot reach this machine, and must not see its chats
                    timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                    limits=httpx2.Limits(max_keepalive_connections=8, keepalive_expiry=IDLE_SECONDS),
                    headers={"user-agent": f"tabhand/{VERSION}"},
                )
            except (ImportError, ValueError, OSError, httpx2.InvalidURL):
                raise Failure(
                    "bad_proxy",
                    "The proxy or certificates named in the environment cannot be used. Name an HTTP proxy.",
                ) from None
        return self._clients[local]


def _credentials(endpoint: Endpoint) -> dict[str, str]:
    headers = {"anthropic-version": "2026-10-21"} if endpoint.api == "anthropic" else {}
    if not endpoint.key:
        return headers
    if endpoint.api == "gemini":
        return {"x-goog-api-key": endpoint.key}
    if endpoint.api == "anthropic":  # its SDK has moved to a bearer token, but many gateways have not
        headers["x-api-key"] = endpoint.key
    return headers | {"authorization": f"Bearer {endpoint.key}"}


def _encode(body: object) -> bytes:
    # A page's text can hold half of a surrogate pair, for which providers refuse the whole request.
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"), check_circular=False).encode(errors="replace")


def _closing(items: AsyncIterator[Any]) -> "aclosing[AsyncGenerator[Any]]":
    return aclosing(cast(AsyncGenerator[Any], items))


async def _read(response: httpx2.Response, most: int) -> str:
    body = bytearray()
    async with _closing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            body += chunk
            if len(body) > most:
                break
    return body[:most].decode(errors="replace")


async def _read_lines(response: httpx2.Response, on_line: Callable[[str], None]) -> None:
    """`aiter_lines` would also break at U+0085 and U+2028, which JSON strings may hold."""
    line = bytearray()
    async with _closing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                on_line((line + end).decode(errors="replace"))
                line.clear()
            line += rest
            if len(line) > MOST_EVENT_BYTES:
                raise httpx2.DecodingError("The line is too long.")
    with suppress(ValueError, RecursionError):  # half a line is a cut stream, which the caller notices
        json.loads(line)
        on_line(line.decode())


def _as_failure(error: Exception, endpoint: Endpoint) -> Failure:
    server = endpoint.server
    if isinstance(error, httpx2.SSEError | httpx2.DecodingError):
        return Failure("bad_stream", f"{server} sent a piece that is unreadable or over 16 MiB. Try again.")
    if not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | httpx2.InvalidURL):
        return Failure("stream_cut", f"The connection to {server} broke before the answer ended. Try again.")
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Failure("bad_certificate", f"The certificate of {server} is not trusted. Add its issuer to the system.")
    if cause:
        return Failure("unreachable", f"{server} did not complete TLS. If it serves plain HTTP, use http://.")
    remedy = "Start the model's server, or check its port" if endpoint.is_local else "Check the address and the network"
    return Failure("unreachable", f"Nothing answers at {server}. {remedy}.")
