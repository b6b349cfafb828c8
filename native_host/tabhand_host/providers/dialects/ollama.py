"""Ollama's own API, the only one in which its window can be set. It caches an unchanged prefix by itself."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tabhand_core.failure import Failure
from tabhand_core.model import Delta, Effort, Message, ModelMessage, ToolMessage
from tabhand_core.protocol.models import OfferedModel
from tabhand_host.providers.dialects.dialect import Dialect, compact_json, function_of
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.errors import explain
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json, Prompt, kept_by
from tabhand_host.providers.reply import Reply

_CHARACTERS_A_TOKEN = 4
_MOST_SHOWN = 100  # models whose facts are asked for, one request each


class Ollama(Dialect):
    streams_calls = False

    def url(self, base: str, model: str) -> str:
        return f"{base}/api/chat"

    def effort_forms(self, effort: Effort, max_reply: int) -> list[Json]:
        if effort == "default":
            return []
        return [{"think": False}] if effort == "off" else [{"think": effort}, {"think": True}]

    def body(self, prompt: Prompt, effort: Json) -> Json:
        target = prompt.target
        # Versions before `truncate` drop the oldest messages without a word, so a prompt is also counted here.
        if _characters(prompt) > target.window * _CHARACTERS_A_TOKEN:
            raise Failure("overflow", explain("overflow", target.endpoint))
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        body: Json = {
            "model": target.model,
            "messages": [*system, *map(_message, prompt.messages)],
            "stream": True,
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": target.window, "num_predict": prompt.max_reply},
        }
        if prompt.tools:
            body["tools"] = [{"type": "function", "function": function_of(tool)} for tool in prompt.tools]
        return body | effort

    def reply(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> Reply:
        return _OllamaReply(prompt, on_delta)

    async def offered(self, http: Http, endpoint: Endpoint) -> list[OfferedModel]:
        names = [entry["model"] for entry in (await http.fetch(endpoint, f"{endpoint.url}/api/tags"))["models"]]
        models = {name: OfferedModel(id=name) for name in names}
        for name in names[:_MOST_SHOWN]:
            with suppress(Failure):
                models[name] = _facts_of(name, await http.fetch(endpoint, f"{endpoint.url}/api/show", {"model": name}))
        return list(models.values())


def _characters(prompt: Prompt) -> int:
    calls = [call for message in prompt.messages if isinstance(message, ModelMessage) for call in message.calls]
    written = compact_json([[function_of(tool) for tool in prompt.tools], [call.arguments for call in calls]])
    return len(prompt.system) + len(written) + sum(len(message.text) for message in prompt.messages)


def _facts_of(name: str, shown: Json) -> OfferedModel:
    info, can = shown.get("model_info") or {}, shown.get("capabilities")
    return OfferedModel(
        id=name,
        window=info.get(f"{info.get('general.architecture')}.context_length"),
        images="vision" in can if can else None,
        tools="tools" in can if can else None,
        reasoning="thinking" in can if can else None,
    )


def _message(message: Message) -> Json:
    written: Json = {"role": "user", "content": message.text}
    if isinstance(message, ModelMessage):
        written["role"] = "assistant"
        if thinking := kept_by(message):
            written["thinking"] = thinking
        if message.calls:
            written["tool_calls"] = [
                {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}} for call in message.calls
            ]
        return written
    if isinstance(message, ToolMessage):
        written |= {"role": "tool", "tool_name": message.call.name, "tool_call_id": message.call.id}
    if message.images:
        written["images"] = [image.data for image in message.images]
    return written


class _OllamaReply(Reply):
    def read(self, event: Json) -> None:
        message = event.get("message") or {}
        self.say("thinking", message.get("thinking"))
        self.say("text", message.get("content"))
        for call in message.get("tool_calls") or ():
            self.start_call(call.get("id"), call["function"]["name"], call["function"].get("arguments") or "{}")
        if event.get("done"):
            self.count(event.get("prompt_eval_count"), None, event.get("eval_count"))
            if self.usage.input >= self.prompt.target.window:  # it was cut to fit
                raise Failure("overflow", explain("overflow", self.prompt.target.endpoint))
            self.ended, self.cut_off = True, event.get("done_reason") == "length"

    def kept(self) -> Any:
        return "".join(self.thinking)
