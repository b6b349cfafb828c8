"""OpenAI's Responses API, with nothing stored at the provider."""

from collections.abc import Callable, Sequence
from typing import Any

from tabhand_core.model import Delta, Effort, ModelMessage, ToolMessage
from tabhand_core.protocol.models import OfferedModel
from tabhand_core.protocol.tools import Image
from tabhand_host.providers.dialects.catalogue import read_catalogue
from tabhand_host.providers.dialects.dialect import Dialect, compact_json, function_of
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json, Prompt, data_url, kept_by, with_images_apart
from tabhand_host.providers.quirks import Objection
from tabhand_host.providers.reply import DraftCall, Reply


class OpenAiResponses(Dialect):
    def url(self, base: str, model: str) -> str:
        return f"{base}/responses"

    def effort_forms(self, effort: Effort, max_reply: int) -> list[Json]:
        if effort == "default":
            return [{"reasoning": {"summary": "auto"}}]
        if effort == "off":
            return [{"reasoning": {"effort": level}} for level in ("none", "minimal", "low")]
        # Only verified organisations get summaries.
        return [{"reasoning": {"effort": effort, "summary": "auto"}}, {"reasoning": {"effort": effort}}]

    def body(self, prompt: Prompt, effort: Json) -> Json:
        items: list[Json] = []
        apart = Objection.IMAGES_IN_RESULTS in prompt.objections
        for message in with_images_apart(prompt.messages) if apart else prompt.messages:
            if isinstance(message, ModelMessage):
                items += _output_items(message)
            elif isinstance(message, ToolMessage):
                output = _content(message.text, message.images)
                items.append({"type": "function_call_output", "call_id": message.call.id, "output": output})
            else:
                items.append({"type": "message", "role": "user", "content": _content(message.text, message.images)})
        body = {"model": prompt.target.model, "input": items, "max_output_tokens": prompt.max_reply, **effort}
        if prompt.system:
            body["instructions"] = prompt.system
        if prompt.tools:
            # Strict is the default here, and would make the model fill in every optional argument.
            body["tools"] = [{"type": "function", "strict": False, **function_of(tool)} for tool in prompt.tools]
        if prompt.cache_key and Objection.CACHE_HINT not in prompt.objections:
            body["prompt_cache_key"] = prompt.cache_key
        if Objection.ENCRYPTED_REASONING not in prompt.objections:
            body["include"] = ["reasoning.encrypted_content"]
        return body | {"stream": True, "store": False}

    def reply(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> Reply:
        return _ResponsesReply(prompt, on_delta)

    async def offered(self, http: Http, endpoint: Endpoint) -> list[OfferedModel]:
        return await read_catalogue(http, endpoint, "/models")


def _content(text: str, images: Sequence[Image]) -> str | list[Json]:
    if not images:
        return text
    pictures = [{"type": "input_image", "image_url": data_url(image), "detail": "auto"} for image in images]
    return [{"type": "input_text", "text": text}, *pictures]


def _assistant(text: str) -> Json:
    return {"type": "message", "role": "assistant", "content": text}


def _output_items(message: ModelMessage) -> list[Json]:
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": compact_json(call.arguments)}
        for call in message.calls
    ]
    if kept := kept_by(message):
        return [calls[item] if isinstance(item, int) else item for item in kept]
    return [_assistant(message.text), *calls] if message.text else calls


def _item_id(item: Json) -> str | None:
    return item.get("id") or item.get("call_id")  # llama.cpp has given calls no item id


class _ResponsesReply(Reply):
    def __init__(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> None:
        super().__init__(prompt, on_delta)
        self._items: list[Json | int] = []  # in the order written; a number stands for that call
        self._open: dict[str | None, DraftCall] = {}  # by their item's id

    def read(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self.say("text", event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.say("thinking", event["delta"])
            case "response.reasoning_summary_part.added" if self.thinking:
                self.say("thinking", "\n\n")
            case "response.output_item.added" if self.text and event["item"]["type"] == "message":
                self.say("text", "\n\n")
            case "response.output_item.added" if event["item"]["type"] == "function_call":
                self._open_call(event["item"])
            case "response.function_call_arguments.delta" if call := self._open.get(event.get("item_id")):
                self.add_arguments(call, event["delta"])
            case "response.output_item.done":
                self._read_item(event["item"])
            case "response.completed" | "response.incomplete":
                self._read_end(event["response"])
            case "response.failed":
                raise self.error({"error": event["response"].get("error")})

    def kept(self) -> Any:
        needed = any(
            isinstance(item, dict) and (item["type"] == "reasoning" or "phase" in item) for item in self._items
        )
        return self._items if needed else None

    def _open_call(self, item: Json) -> DraftCall:
        self._items.append(len(self.calls))
        call = self._open[_item_id(item)] = self.start_call(item.get("call_id"), item["name"])
        return call

    def _read_item(self, item: Json) -> None:
        if item["type"] == "function_call":
            call = self._open.get(_item_id(item)) or self._open_call(item)
            del self._open[_item_id(item)]
            if not call.arguments:
                self.add_arguments(call, item.get("arguments"))
            elif (whole := item.get("arguments")) and isinstance(whole, str):  # it outranks its pieces
                call.arguments = [whole]
        elif item["type"] == "message":
            text = "".join(part.get("text") or part.get("refusal") or "" for part in item["content"])
            if not self.text:
                self.say("text", text)
            self._items.append(_assistant(text) | ({"phase": item["phase"]} if item.get("phase") else {}))
        # With nothing stored, an item that is only an id would be refused as not found.
        elif item["type"] == "reasoning" and (item.get("encrypted_content") or item.get("content")):
            self._items.append({name: value for name, value in item.items() if value is not None and name != "status"})

    def _read_end(self, response: Json) -> None:
        if not self._items:
            for item in response.get("output") or ():
                self._read_item(item)
        if (reason := (response.get("incomplete_details") or {}).get("reason")) == "content_filter":
            raise self.refusal(reason)
        usage = response.get("usage") or {}
        cached = (usage.get("input_tokens_details") or {}).get("cached_tokens")
        self.count(usage.get("input_tokens"), cached, usage.get("output_tokens"))
        # llama.cpp calls a reply complete even when the budget ended it.
        self.cut_off = response.get("status") == "incomplete" or self.usage.output >= self.prompt.max_reply
        self.ended = True
