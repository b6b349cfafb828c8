"""A scripted model behind a real `openai-chat` endpoint on loopback.

    model = ScriptedModel().connect(user)
    model.script(
        lambda asked: call("app_interact", steps=[{"action": "click", "ref": asked.ref("Join")}]),
        [think("It worked."), "You are ", hold := Hold(), "on the list."],
    )

A reply is a piece, a list of pieces (or a generator), or a function from `Asked` to either. A piece is text, `think`,
`call`, a `Hold`, `CUT`, or alone a `Refusal`.
"""

import contextlib
import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

IMAGE_TOKENS = 1_000
CUT = object()  # the connection drops here


@dataclass
class Thought:
    text: str


@dataclass
class Called:
    name: str  # empty for more of the last call's arguments
    arguments: str  # as the model writes them


@dataclass
class Refusal:
    status: int = 400
    message: str = "Refused by the script."
    code: str = "invalid_request_error"


OVERFLOW = Refusal(400, "This model's maximum context length is exceeded.", "context_length_exceeded")


@dataclass
class Hold:
    """The stream stands still here until `release`."""

    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def wait(self):
        assert self.reached.wait(60), "the model's reply never reached its hold"

    def release(self):
        self.released.set()


def think(text):
    return Thought(text)


def call(tool, /, **arguments):
    return Called(tool, json.dumps(arguments))


def _text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


@dataclass
class Asked:
    """One request."""

    body: dict
    headers: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        return "\n".join(map(_text_of, self.messages))

    @property
    def system(self):
        return _text_of(self.messages[0])

    @property
    def last(self):
        return _text_of(self.messages[-1])

    @property
    def results(self):
        return [_text_of(message) for message in self.messages if message["role"] == "tool"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def images(self):
        lists = [message["content"] for message in self.messages if isinstance(message.get("content"), list)]
        return [part["image_url"]["url"] for parts in lists for part in parts if part["type"] == "image_url"]

    @property
    def is_summary(self):
        return "<transcript>" in self.last and not self.tools

    @property
    def tokens(self):
        """The whole body, at four characters a token."""
        size = len(json.dumps(self.body, ensure_ascii=False, separators=(",", ":"))) - sum(map(len, self.images))
        return size // 4 + IMAGE_TOKENS * len(self.images)

    def ref(self, name):
        """The newest ref that follows this quoted name."""
        refs = re.findall(rf'"{re.escape(name)}" \[(\w+)\]', self.text)
        assert refs, f"no ref for {name!r} in:\n{self.last}"
        return refs[-1]


class ScriptedModel:
    """Set `otherwise` to the reply for when the script is empty, and `summary` to the reply to a compaction."""

    def __init__(self, window=128_000, reply=4_096):
        self.window, self.reply = window, reply
        self.requests, self.refused = [], []  # `refused` are those that did not fit the window
        self.otherwise, self.summary = Refusal(message="The script has no more replies."), "Work went on."
        self._script, self._holds = deque(), []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *replies):
        self._script.extend(replies)
        return self

    def connect(self, user, name=None, images=False):
        """Adds this model to the user's connections, and makes it the one in use."""
        name = name or f"scripted-{self._server.server_port}"
        where = ["--api", "openai-chat", "--url", self.url, "--model", "scripted"]
        sizes = ["--context", self.window, "--reply", self.reply, *(["--images"] if images else [])]
        user.cli("model", "add", name, *where, *sizes)
        user.cli("model", "use", name)
        return self

    def close(self):
        for hold in self._holds:
            hold.release()
        self._server.shutdown()
        self._server.server_close()

    def _pieces(self, asked):
        self.requests.append(asked)
        if asked.tokens + (asked.body.get("max_tokens") or asked.body.get("max_completion_tokens", 0)) > self.window:
            self.refused.append(asked)
            return OVERFLOW
        reply = self.summary if asked.is_summary else self._script.popleft() if self._script else self.otherwise
        try:
            reply = reply(asked) if callable(reply) else reply
        except Exception as error:
            return Refusal(message=f"The script broke: {error!r}")
        return [reply] if isinstance(reply, str | Thought | Called | Hold) or reply is CUT else reply


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        self._json(200, {"object": "list", "data": [{"id": "scripted", "object": "model"}]})

    def do_POST(self):
        asked = Asked(json.loads(self.rfile.read(int(self.headers["content-length"]))), dict(self.headers))
        pieces = self.server.model._pieces(asked)
        with contextlib.suppress(ConnectionError):
            if isinstance(pieces, Refusal):
                self._json(pieces.status, {"error": {"message": pieces.message, "code": pieces.code}})
            else:
                self._stream(asked, pieces)

    def _stream(self, asked, pieces):
        self._head(200, "text/event-stream")
        calls = written = 0
        for piece in pieces:
            if piece is CUT:
                return
            if isinstance(piece, Hold):
                self.server.model._holds.append(piece)
                piece.reached.set()
                piece.released.wait(120)
                continue
            if isinstance(piece, Called) and not piece.name:
                self._delta(tool_calls=[{"index": calls - 1, "function": {"arguments": piece.arguments}}])
            elif isinstance(piece, Called):
                function = {"name": piece.name, "arguments": piece.arguments}
                # Ids repeat across turns, as some servers' do.
                self._delta(tool_calls=[{"index": calls, "id": f"c{calls}", "type": "function", "function": function}])
                calls += 1
            elif isinstance(piece, Thought):
                self._delta(reasoning_content=piece.text)
            else:
                self._delta(content=piece)
            written += len(str(piece))
        self._event(choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}])
        self._event(choices=[], usage={"prompt_tokens": asked.tokens, "completion_tokens": written // 4 + 1})
        self.wfile.write(b"data: [DONE]\n\n")

    def _delta(self, **delta):
        self._event(choices=[{"index": 0, "delta": delta, "finish_reason": None}])

    def _event(self, **chunk):
        chunk |= {"id": "scripted", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def _json(self, status, body):
        self._head(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def _head(self, status, media_type):
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Retry-After", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass
