"""Chat Completions, as OpenAI, OpenRouter, DeepSeek, Mistral, LM Studio, llama.cpp and vLLM speak it."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from tabhand_core.model import Delta, Effort, ModelMessage, ToolMessage
from tabhand_core.protocol.models import OfferedModel
from tabhand_core.protocol.tools import Image
from tabhand_host.providers.dialects.catalogue import read_catalogue
from tabhand_host.providers.dialects.dialect import UNSIGNED, Dialect, compact_json, function_of
from tabhand_host.providers.dialects.think_tags import ThinkTags
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json, Prompt, data_url, kept_by, with_images_apart
from tabhand_host.providers.quirks import Objection
from tabhand_host.providers.reply import DraftCall, Reply

_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_text")


class OpenAiChat(Dialect):
    valid_id = re.compile(r"[!-~]{1,40}")

    def url(self, base: str, model: str) -> str:
        return f"{base}/chat/completions"

    def effort_forms(self, effort: Effort, max_reply: int) -> list[Json]:
        levels = {"default": [], "off": ["none", "minimal", "low"]}.get(effort, [effort])
        return [{"reasoning_effort": level} for level in levels]

    def body(self, prompt: Prompt, effort: Json) -> Json:
        host, model, objections = prompt.target.endpoint.host, prompt.target.model, prompt.objections
        is_openai = host == "api.openai.com"
        limit = "max_completion_tokens" if is_openai or Objection.MAX_TOKENS in objections else "max_tokens"
        body = {"model": model, "messages": _messages(prompt), "stream": True, limit: prompt.max_reply, **effort}
        if prompt.tools:
            body["tools"] = [{"type": "function", "function": function_of(tool)} for tool in prompt.tools]
        if Objection.STREAM_OPTIONS not in objections:
            body["stream_options"] = {"include_usage": True}
        if Objection.CACHE_HINT not in objections:
            if is_openai and prompt.cache_key:
                body["prompt_cache_key"] = prompt.cache_key
            elif host == "openrouter.ai" and model.startswith("anthropic/"):
                body["cache_control"] = {"type": "ephemeral"}
        return body

    def reply(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> Reply:
        return _ChatReply(prompt, on_delta)

    async def offered(self, http: Http, endpoint: Endpoint) -> list[OfferedModel]:
        return await read_catalogue(http, endpoint, "/models")


def _messages(prompt: Prompt) -> list[Json]:
    written: list[Json] = [{"role": "system", "content": prompt.system}] if prompt.system else []
    for message in with_images_apart(prompt.messages):
        if isinstance(message, ToolMessage):
            written.append({"role": "tool", "tool_call_id": message.call.id, "content": message.text})
        elif isinstance(message, ModelMessage):
            written.append(_assistant(message, prompt.objections))
        elif written and written[-1]["role"] == "user":  # the results' images; many templates need turns to alternate
            written[-1]["content"] += _parts(message.text, message.images)
        else:
            if Objection.USER_AFTER_TOOL in prompt.objections and written and written[-1]["role"] == "tool":
                written.append({"role": "assistant", "content": "I have the results."})
            content = _parts(message.text, message.images) if message.images else message.text
            written.append({"role": "user", "content": content})
    return written


def _parts(text: str, images: Sequence[Image]) -> list[Json]:
    pictures: list[Json] = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in images]
    return [{"type": "text", "text": text}, *pictures]


def _assistant(message: ModelMessage, objections: frozenset[Objection]) -> Json:
    written: Json = {"role": "assistant", "content": message.text or None}
    calls: list[Json] = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": compact_json(call.arguments)}}
        for call in message.calls
    ]
    if calls:
        written["tool_calls"] = calls
    if kept := kept_by(message):
        written |= kept["fields"]
        for call, extra in zip(calls, kept["extras"], strict=True):
            if extra:
                call["extra_content"] = extra
    if objections:
        if Objection.CALLS_WITHOUT_REASONING in objections:
            written.setdefault("reasoning_content", " ")
        if calls and Objection.UNSIGNED_CALLS in objections:
            calls[0].setdefault("extra_content", {"google": {"thought_signature": UNSIGNED}})
    return written


class _ChatReply(Reply):
    def __init__(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> None:
        super().__init__(prompt, on_delta)
        self._tags = ThinkTags(self.say)
        self._by_index: dict[int | None, DraftCall] = {}
        self._reasoning_field = ""
        self._details: list[Json] = []  # OpenRouter's signed reasoning
        self._extras: dict[int, Json] = {}  # Gemini's signatures, by the identity of their call

    def read(self, event: Json) -> None:
        if usage := event.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            self.count(
                usage.get("prompt_tokens"),
                cached or usage.get("prompt_cache_hit_tokens"),
                usage.get("completion_tokens"),
            )
        for choice in (event.get("choices") or [])[:1]:
            self._read_delta(choice.get("delta") or choice.get("message") or {})
            if (reason := choice.get("finish_reason")) == "content_filter":
                raise self.refusal(reason)
            if reason in ("error", "insufficient_system_resource"):
                raise self.error({"error": choice.get("error") or reason})
            if reason or ("message" in choice and "delta" not in choice):
                self.cut_off = reason in ("length", "model_length")
                self.read_done()

    def read_done(self) -> None:
        self._tags.flush()
        self.ended = True

    def kept(self) -> Any:
        fields: Json = {self._reasoning_field: "".join(self.thinking)} if self._reasoning_field else {}
        if self._details:
            fields["reasoning_details"] = self._details
        extras = [self._extras.get(id(call)) for call in self.calls]
        return {"fields": fields, "extras": extras} if fields or self._extras else None

    def _read_delta(self, delta: Json) -> None:
        if name := next((name for name in _REASONING_FIELDS if delta.get(name)), None):
            self._reasoning_field = name
            self.say("thinking", delta[name])
        for detail in delta.get("reasoning_details") or ():
            self._read_detail(detail)
        content = delta.get("content") or delta.get("refusal") or ""
        parts: list[Json] = content if isinstance(content, list) else [{"text": content}]  # Mistral streams lists
        for part in parts:
            for thought in part.get("thinking", ()):
                self.say("thinking", thought.get("text"))
            self._tags.feed(part.get("text") or "")
        for piece in delta.get("tool_calls") or ():
            self._read_call(piece)

    def _read_detail(self, detail: Json) -> None:
        last = self._details[-1] if self._details else {}
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if words and (last.get("type"), last.get("index")) == (detail["type"], detail.get("index")):
            joined = (last.get(words) or "") + (detail.get(words) or "")
            last |= {name: value for name, value in detail.items() if value} | {words: joined}
        else:
            self._details.append(detail)

    def _read_call(self, piece: Json) -> None:
        function, index = piece.get("function") or {}, piece.get("index")
        call_id, name, arguments = piece.get("id"), function.get("name"), function.get("arguments")
        call = self._by_index.get(index)
        if call is None or (name and call.name and _begins_another(call, call_id, name, arguments)):
            call = self._by_index[index] = self.start_call(call_id, name)
        call.id, call.name = call.id or call_id or "", call.name or name or ""
        self.add_arguments(call, arguments)
        if extra := piece.get("extra_content"):
            self._extras[id(call)] = extra


def _begins_another(call: DraftCall, call_id: str | None, name: str, arguments: object) -> bool:
    """Some servers give all calls one index or none, and others repeat the name, or invent an id, in every piece."""
    if name != call.name:
        return True
    if not call.arguments:
        return bool(call_id and call.id and call_id != call.id)
    opens = isinstance(arguments, dict) or str(arguments).startswith("{")
    fresh = not arguments and call_id and call_id != call.id
    return bool(opens or fresh) and call.arguments[-1].rstrip().endswith("}") and _is_json("".join(call.arguments))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
