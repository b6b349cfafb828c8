"""Gathers one streamed reply. Each dialect adds how to read its events."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import from_json

from tabhand_core.failure import Failure
from tabhand_core.model import Completion, Delta, ModelMessage, Replay, ToolCall, Usage
from tabhand_host.providers.errors import classify
from tabhand_host.providers.prompt import Json, Prompt

MOST_CALLS = 256
MOST_NESTING = 100  # of a call's arguments; at 200 levels the record that holds them could not be read back
# A server may ignore the reply budget. These bound its stream in characters: a floor, and so many for each token.
LEAST_REPLY_LIMIT, REPLY_PER_TOKEN = 200_000, 16
LEAST_STREAM_LIMIT, STREAM_PER_TOKEN = 20_000_000, 1000

WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError)


@dataclass
class DraftCall:
    id: str
    name: str
    arguments: list[str] = field(default_factory=list)


class Reply(ABC):
    def __init__(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> None:
        self.prompt, self._on_delta = prompt, on_delta
        self.text: list[str] = []
        self.thinking: list[str] = []
        self.calls: list[DraftCall] = []
        self.usage = Usage()
        self.ended = self.cut_off = False
        self._reply_room = max(LEAST_REPLY_LIMIT, REPLY_PER_TOKEN * prompt.max_reply)
        self._stream_room = max(LEAST_STREAM_LIMIT, STREAM_PER_TOKEN * prompt.max_reply)

    @abstractmethod
    def read(self, event: Json) -> None:
        """May index and trust the event's shape: any other shape becomes `bad_stream`."""

    def kept(self) -> Any:
        """What must go back to this model with the message, as JSON."""
        return None

    def feed(self, data: str) -> None:
        self._stream_room -= len(data) + 64  # empty events must run out too
        if self._stream_room < 0:
            raise _endless()
        if (data := data.strip()) == "[DONE]":
            self.read_done()
        elif data:
            with self._reading():
                event = json.loads(data)
                if event.get("error") or event.get("type") == "error":
                    raise self.error(event)
                self.read(event)

    def read_done(self) -> None:  # noqa: B027
        """Only Chat Completions gives `[DONE]` a meaning."""

    def finish(self) -> Completion:
        if not self.ended:
            raise Failure("stream_cut", f"{self.prompt.target.endpoint.server} stopped in mid-answer. Try again.")
        with self._reading():
            calls: dict[str, ToolCall] = {}
            for draft in self.calls:
                call_id = draft.id if draft.id and draft.id not in calls else secrets.token_hex(5)[:9]
                name = self._tool_of(draft)
                unfinished = self.cut_off and draft is self.calls[-1]
                calls[call_id] = _parse_call(_whole(call_id), name, _whole("".join(draft.arguments)), unfinished)
            replay = None
            if kept := self.kept():
                data = _whole(json.dumps({"mark": secrets.token_hex(6), "calls": len(calls), "kept": kept}, **_RAW))
                replay = Replay(model=self.prompt.target.author, data=from_json(data))
            text, thinking = _whole("".join(self.text)), _whole("".join(self.thinking))
            return Completion(ModelMessage(text, thinking, list(calls.values()), replay), self.usage, self.cut_off)

    def say(self, kind: Literal["text", "thinking"], piece: str | None) -> None:
        if piece:
            self._spend(piece)
            shown = _whole(piece)
            (self.text if kind == "text" else self.thinking).append(piece)
            self._on_delta(Delta(kind, shown))

    def start_call(self, call_id: str | None, name: str | None, arguments: object = None) -> DraftCall:
        if len(self.calls) == MOST_CALLS:
            raise _endless()
        self.calls.append(call := DraftCall(str(call_id or ""), name or ""))
        self._spend(call.id + call.name)
        self.add_arguments(call, arguments)
        return call

    def add_arguments(self, call: DraftCall, piece: object) -> None:
        if piece:
            call.arguments.append(piece if isinstance(piece, str) else json.dumps(piece, **_RAW))
            self._spend(call.arguments[-1])
            if call.name and call is next((first for first in self.calls if first.id == call.id != ""), None):
                self._on_delta(Delta("arguments", _whole(call.arguments[-1]), self._tool_of(call), _whole(call.id)))

    def count(self, prompt: int | None, cached: int | None, output: int | None) -> None:
        self.usage = Usage(input=prompt or 0, cached=cached or 0, output=output or 0)

    def error(self, event: Json) -> Failure:
        code = event["error"].get("code") if isinstance(event.get("error"), dict) else None
        status = code if isinstance(code, int) and 400 <= code < 600 else 200
        return classify(self.prompt.target.endpoint, status, json.dumps(event, **_RAW))

    def refusal(self, reason: object) -> Failure:
        return Failure(
            "refused",
            f"The provider stopped this answer ({str(reason)[:40]!r}). Reword the request, or choose another model.",
        )

    def _tool_of(self, call: DraftCall) -> str:
        return self.prompt.true_names.get(call.name) or _whole(call.name)

    def _spend(self, piece: str) -> None:
        self._reply_room -= len(piece)
        if self._reply_room < 0:
            raise _endless()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except WRONG_SHAPE:
            endpoint = self.prompt.target.endpoint
            raise Failure(
                "bad_stream",
                f"{endpoint.server} sent something that is not {endpoint.api}. Check the connection's API.",
            ) from None


_RAW: dict[str, Any] = {"ensure_ascii": False}


def _endless() -> Failure:
    return Failure(
        "endless", "The model went on far past its reply budget, and was stopped. Try again, or use another."
    )


def _whole(text: str) -> str:
    """Joins surrogate pairs that a server split between events, and replaces halves, which cannot be stored."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    return not levels or any(_is_deeper(v, levels - 1) for v in (value.values() if isinstance(value, dict) else value))


def _parse_call(call_id: str, name: str, written: str, unfinished: bool) -> ToolCall:
    try:
        # A call that the reply budget ended before its arguments must not run as if it had none.
        arguments = from_json(written if written.strip() or unfinished else "{}", allow_inf_nan=False)
        if isinstance(arguments, str):  # small models encode them twice
            arguments = from_json(arguments, allow_inf_nan=False)
        if _is_deeper(arguments, MOST_NESTING):
            raise ValueError
        return ToolCall(id=call_id, name=name, arguments={} if arguments is None else arguments)
    except ValueError:
        return ToolCall(id=call_id, name=name, malformed=written or "{")
