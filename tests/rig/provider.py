"""A scripted provider in any dialect: on a loopback port, or in memory where a test cuts bytes or fakes the clock."""

import contextlib
import json
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import trio

from rig.dialects import Answer, catalogue, events_of, frames
from tabhand_core.model import Request, UserMessage
from tabhand_core.protocol.models import ModelConnection
from tabhand_core.protocol.tools import Image, ToolSpec
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.http import Http
from tabhand_host.providers.remote import RemoteModel

KEY = "sk-test-0123456789abcdef"
HELLO = Request("Be brief.", [UserMessage("Hello")])
LOOK = ToolSpec(name="look", description="Looks.", parameters={"type": "object", "properties": {"at": {}}})
PIXEL = Image(
    media_type="image/png",
    data="iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
)
DROP = object()  # among chunks: the connection breaks here


@dataclass
class Served:
    chunks: Iterable  # bytes, `DROP`, or in memory a number of seconds to be silent for
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    path: str
    headers: dict
    body: dict | None
    at: float = 0  # on trio's clock in memory; the client's port on a socket


def refusal(status, said, **headers):
    body = said if isinstance(said, str) else json.dumps(said)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Served([body.encode()], status, {"content-type": "application/json"} | named)


def complaint(message, status=400, **headers):
    return refusal(status, {"error": {"message": message}}, **headers)


class Provider:
    """A reply is an `Answer`, a list of events, or `Served`. The last one repeats."""

    def __init__(self, api, *replies, root="http://127.0.0.1:1"):
        self.api, self.root, self.replies = api, root, deque(replies or [Answer("Hi.")])
        self.pages, self.requests, self.deltas, self.key = catalogue(api), [], [], None

    @property
    def url(self):
        return f"{self.root}/v1" if self.api.startswith("openai") else self.root

    @property
    def bodies(self):
        return [request.body for request in self.requests]

    def script(self, *replies):
        self.replies = deque(replies)

    def wire(self, answer):
        return list(frames(self.api, events_of(self.api, answer)))

    def respond(self, request):
        self.requests.append(request)
        if self.key and not any(self.key in value for value in request.headers.values()):
            return complaint(f"Incorrect API key provided: {request.headers}", 401)
        path = request.path.partition("?")[0]
        if path in self.pages:
            return refusal(200, self.pages[path])
        if path not in _COMPLETIONS[self.api]:
            return complaint(f"Route {path} not found", 404)
        reply = self.replies.popleft() if len(self.replies) > 1 else self.replies[0]
        if not isinstance(reply, Served):
            reply = Served(self.wire(reply) if isinstance(reply, Answer) else frames(self.api, reply))
        media_type = "application/x-ndjson" if self.api == "ollama" else "text/event-stream"
        return Served(reply.chunks, reply.status, {"content-type": media_type} | reply.headers)

    def model(self, http=None, key=KEY, **facts):
        facts = {"model": "m", "context": 64_000, "reply": 8000, "images": True} | facts
        connection = ModelConnection(name="mock", api=self.api, url=self.url, has_key=bool(key), **facts)
        return RemoteModel(http or InMemory(self), connection, Endpoint(self.api, self.url, key))

    async def complete(self, request=HELLO, **facts):
        return await self.model(**facts).complete(request, self.deltas.append)

    @contextlib.contextmanager
    def listening(self):
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            server.provider, self.root = self, f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()


_COMPLETIONS = {
    "openai-chat": ["/v1/chat/completions"],
    "openai-responses": ["/v1/responses"],
    "anthropic": ["/v1/messages"],
    "gemini": ["/v1beta/models/m:streamGenerateContent"],
    "ollama": ["/api/chat"],
}


class InMemory(Http):
    def __init__(self, provider):
        super().__init__()

        async def handle(request):
            body = json.loads(request.content or "null")
            path, headers = request.url.raw_path.decode(), dict(request.headers)
            served = provider.respond(Received(path, headers, body, trio.current_time()))
            return httpx2.Response(served.status, headers=served.headers, stream=_Chunks(served.chunks))

        self._clients = dict.fromkeys([True, False], httpx2.AsyncClient(transport=httpx2.MockTransport(handle)))


class _Chunks(httpx2.AsyncByteStream):
    def __init__(self, chunks):
        self._chunks = iter(chunks)

    def __aiter__(self):
        return self

    async def __anext__(self):
        for chunk in self._chunks:
            if chunk is DROP:
                raise httpx2.ReadError("reset")
            if isinstance(chunk, bytes):
                return chunk
            await trio.sleep(chunk)
        raise StopAsyncIteration


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        headers = {name.lower(): value for name, value in self.headers.items()}
        served = self.server.provider.respond(Received(self.path, headers, body, self.client_address[1]))
        self.close_connection = True
        with contextlib.suppress(ConnectionError):
            self.send_response(served.status)
            for name, value in (served.headers | {"transfer-encoding": "chunked"}).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in served.chunks:
                if chunk is DROP:
                    return
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")
            self.close_connection = False

    do_GET = do_POST

    def log_message(self, *arguments):
        pass
