"""Anthropic's Messages API."""

from collections.abc import Callable, Sequence
from typing import Any

from tabhand_core.model import Delta, Effort, ModelMessage, ToolMessage
from tabhand_core.protocol.models import OfferedModel
from tabhand_core.protocol.tools import Image
from tabhand_host.providers.dialects.catalogue import read_catalogue
from tabhand_host.providers.dialects.dialect import THINKING_TOKENS, Dialect, function_of
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json, Prompt, kept_by
from tabhand_host.providers.quirks import Objection
from tabhand_host.providers.reply import DraftCall, Reply

_LEAST_THINKING_TOKENS = 1024
_CACHED = {"cache_control": {"type": "ephemeral"}}


class Anthropic(Dialect):
    def url(self, base: str, model: str) -> str:
        return f"{base}/v1/messages"

    def effort_forms(self, effort: Effort, max_reply: int) -> list[Json]:
        if effort == "default":
            return []
        if effort == "off":
            without = [{"thinking": {"type": kind}} for kind in ("disabled", "between_tools")]
            return [*without, {"output_config": {"effort": "low"}}]
        forms: list[Json] = [
            {"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": effort}}
        ]
        # Thinking counts towards the reply, and must leave room for the answer.
        if (tokens := min(THINKING_TOKENS[effort], max_reply * 3 // 4)) >= _LEAST_THINKING_TOKENS:
            forms.append({"thinking": {"type": "enabled", "budget_tokens": tokens}})
        return forms

    def body(self, prompt: Prompt, effort: Json) -> Json:
        turns = _turns(prompt)
        cached = {} if Objection.CACHE_HINT in prompt.objections else _CACHED
        # The newest user turn writes the cache. The one before is where the last request wrote it, which may be
        # further back than the 20 blocks that are searched.
        for turn in turns[-3:]:
            if turn["role"] == "user":
                turn["content"][-1] |= cached
        body = {"model": prompt.target.model, "max_tokens": prompt.max_reply, "messages": turns, "stream": True}
        if prompt.system:
            body["system"] = [{"type": "text", "text": prompt.system, **cached}]
        if prompt.tools:
            body["tools"] = [function_of(tool, "input_schema") for tool in prompt.tools]
        return body | effort

    def reply(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> Reply:
        return _MessagesReply(prompt, on_delta)

    async def offered(self, http: Http, endpoint: Endpoint) -> list[OfferedModel]:
        return await read_catalogue(http, endpoint, "/v1/models?limit=1000")


def _turns(prompt: Prompt) -> list[Json]:
    turns: list[Json] = []
    for message in prompt.messages:
        if isinstance(message, ModelMessage):
            turns.append({"role": "assistant", "content": _model_blocks(message)})
            continue
        if isinstance(message, ToolMessage):
            content = _blocks(message.text, message.images) if message.images else message.text
            blocks: list[Json] = [{"type": "tool_result", "tool_use_id": message.call.id, "content": content}]
            if message.failed and not message.images:  # an error result may hold only text
                blocks[0]["is_error"] = True
        else:
            blocks = _blocks(message.text, message.images)
        if turns and turns[-1]["role"] == "user":
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": "user", "content": blocks})
    return turns


def _blocks(text: str, images: Sequence[Image]) -> list[Json]:
    sources = [{"type": "base64", "media_type": image.media_type, "data": image.data} for image in images]
    return [{"type": "text", "text": text}, *({"type": "image", "source": source} for source in sources)]


def _model_blocks(message: ModelMessage) -> list[Json]:
    calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in message.calls]
    if kept := kept_by(message):
        return [calls[block] if isinstance(block, int) else block for block in kept]
    return [{"type": "text", "text": message.text}, *calls] if message.text else calls


class _MessagesReply(Reply):
    def __init__(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> None:
        super().__init__(prompt, on_delta)
        self._blocks: dict[int, Json | int] = {}  # by index; a number stands for that call
        self._pieces: dict[tuple[int, str], list[str]] = {}  # by block and field
        self._whole_inputs: list[tuple[DraftCall, Json]] = []
        self._counts: dict[str, int] = {}

    def read(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self._read_usage(event["message"].get("usage"))
            case "content_block_start":
                self._start_block(event["index"], event["content_block"])
            case "content_block_delta":
                self._grow_block(event["index"], event["delta"])
            case "message_delta":
                self._read_usage(event.get("usage"))
                if reason := event["delta"].get("stop_reason"):
                    self._end(reason)
            case "message_stop" if not self.ended:
                self._end("end_turn")

    def kept(self) -> Any:
        for (index, name), pieces in self._pieces.items():
            if isinstance(block := self._blocks[index], dict):
                block[name] = "".join(pieces)
        # Blank text and unsigned thinking, as a cut reply leaves it, are refused when they come back.
        blocks = [
            block
            for block in self._blocks.values()
            if isinstance(block, int) or block.get("text", "").strip() or block.get("signature") or block.get("data")
        ]
        return blocks if any(isinstance(block, dict) and block["type"] != "text" for block in blocks) else None

    def _start_block(self, index: int, block: Json) -> None:
        if block["type"] == "tool_use":
            self._blocks[index] = len(self.calls)
            self._whole_inputs.append((self.start_call(block.get("id"), block["name"]), block.get("input") or {}))
        else:
            self._blocks[index] = {"type": "text"} if block["type"] == "text" else block
            self._grow_block(index, block)

    def _grow_block(self, index: int, delta: Json) -> None:
        if isinstance(block := self._blocks[index], int):
            self.add_arguments(self.calls[block], delta.get("partial_json"))
            return
        self.say("text", delta.get("text"))
        self.say("thinking", delta.get("thinking"))
        for name in ("text", "thinking", "signature"):
            if delta.get(name):
                self._pieces.setdefault((index, name), []).append(delta[name])

    def _read_usage(self, usage: Json | None) -> None:
        self._counts |= {name: count for name, count in (usage or {}).items() if count and isinstance(count, int)}
        cached = self._counts.get("cache_read_input_tokens", 0)
        uncached = self._counts.get("input_tokens", 0) + self._counts.get("cache_creation_input_tokens", 0)
        self.count(uncached + cached, cached, self._counts.get("output_tokens"))

    def _end(self, reason: str) -> None:
        if reason == "refusal":
            raise self.refusal(reason)
        for call, whole in self._whole_inputs:  # some imitators send the input at the block's start
            if not call.arguments:
                self.add_arguments(call, whole)
        self.ended, self.cut_off = True, reason in ("max_tokens", "model_context_window_exceeded")
