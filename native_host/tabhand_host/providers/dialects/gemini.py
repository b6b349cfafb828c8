"""Google's Gemini API. It caches an unchanged prefix by itself."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from tabhand_core.failure import Failure
from tabhand_core.model import Delta, Effort, ModelMessage, ToolMessage
from tabhand_core.protocol.models import OfferedModel
from tabhand_host.providers.dialects.dialect import THINKING_TOKENS, UNSIGNED, Dialect, function_of
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json, Prompt, kept_by
from tabhand_host.providers.reply import Reply

_SIGNATURE = "thoughtSignature"
_MISFIRES = ("MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "OTHER")


class Gemini(Dialect):
    streams_calls = False

    def url(self, base: str, model: str) -> str:
        resource = model if model.startswith(("models/", "tunedModels/")) else f"models/{model}"
        return f"{_versioned(base)}/{quote(resource)}:streamGenerateContent?alt=sse"

    def effort_forms(self, effort: Effort, max_reply: int) -> list[Json]:
        configs: list[Json] = [{"includeThoughts": True}]
        if effort == "off":
            configs = [{"thinkingBudget": 0}, {"thinkingLevel": "LOW"}, {"thinkingBudget": 128}]
        elif effort != "default":
            tokens = min(THINKING_TOKENS[effort], max_reply * 3 // 4)
            configs = [configs[0] | {"thinkingLevel": effort.upper()}, configs[0] | {"thinkingBudget": tokens}]
        return [{"thinkingConfig": config} for config in configs]

    def body(self, prompt: Prompt, effort: Json) -> Json:
        body: Json = {
            "contents": _contents(prompt),
            "generationConfig": {"maxOutputTokens": prompt.max_reply, **effort},
        }
        if prompt.system:
            body["systemInstruction"] = {"parts": [{"text": prompt.system}]}
        if prompt.tools:
            # `parameters` takes only a subset of OpenAPI.
            declarations = [function_of(tool, "parametersJsonSchema") for tool in prompt.tools]
            body["tools"] = [{"functionDeclarations": declarations}]
        return body

    def reply(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> Reply:
        return _GeminiReply(prompt, on_delta)

    async def offered(self, http: Http, endpoint: Endpoint) -> list[OfferedModel]:
        listed = await http.fetch(endpoint, f"{_versioned(endpoint.url)}/models?pageSize=1000")
        return [
            OfferedModel(
                id=entry["name"].removeprefix("models/"),
                window=entry.get("inputTokenLimit"),
                reply=entry.get("outputTokenLimit"),
                reasoning=entry.get("thinking"),
            )
            for entry in listed["models"]
            if "generateContent" in entry.get("supportedGenerationMethods", ["generateContent"])
        ]


def _versioned(base: str) -> str:
    """Aliases such as `gemini-flash-latest` exist only in `v1beta`."""
    return base if base.endswith("/v1") else f"{base}/v1beta"


def _contents(prompt: Prompt) -> list[Json]:
    contents: list[Json] = []
    results = 0  # in the newest content, where they come before any image or text
    for message in prompt.messages:
        if isinstance(message, ModelMessage):
            contents.append({"role": "model", "parts": _model_parts(message)})
            results = 0
            continue
        if isinstance(message, ToolMessage):
            if not results:
                contents.append({"role": "user", "parts": []})
            response = {"error" if message.failed else "output": message.text}
            answer = {"id": message.call.id, "name": message.call.name, "response": response}
            contents[-1]["parts"].insert(results, {"functionResponse": answer})
            results += 1
        else:
            contents.append({"role": "user", "parts": [{"text": message.text}]})
        for image in message.images:
            contents[-1]["parts"].append({"inlineData": {"mimeType": image.media_type, "data": image.data}})
    return contents


def _model_parts(message: ModelMessage) -> list[Json]:
    calls: list[Json] = [
        {"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}} for call in message.calls
    ]
    text: Json = {"text": message.text}
    if kept := kept_by(message):
        for part, signature in zip([text, *calls], kept, strict=True):
            if signature:
                part[_SIGNATURE] = signature
    if calls:
        calls[0].setdefault(_SIGNATURE, UNSIGNED)
    return [text, *calls] if message.text or _SIGNATURE in text else calls


class _GeminiReply(Reply):
    def __init__(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> None:
        super().__init__(prompt, on_delta)
        self._signatures: list[str | None] = [None]  # the text's, then each call's

    def read(self, event: Json) -> None:
        if blocked := (event.get("promptFeedback") or {}).get("blockReason"):
            raise self.refusal(blocked)
        if (usage := event.get("usageMetadata") or {}).get("promptTokenCount"):
            output = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
            self.count(usage["promptTokenCount"], usage.get("cachedContentTokenCount"), output)
        for candidate in (event.get("candidates") or [])[:1]:
            for part in (candidate.get("content") or {}).get("parts") or ():
                self._read_part(part)
            if reason := candidate.get("finishReason"):
                self._end(reason)

    def kept(self) -> Any:
        return self._signatures if any(self._signatures) else None

    def _read_part(self, part: Json) -> None:
        if call := part.get("functionCall"):
            self.start_call(call.get("id"), call["name"], call.get("args") or "{}")
            self._signatures.append(part.get(_SIGNATURE))
        else:
            self.say("thinking" if part.get("thought") else "text", part.get("text"))
            self._signatures[0] = part.get(_SIGNATURE) or self._signatures[0]

    def _end(self, reason: str) -> None:
        if reason in _MISFIRES:
            raise Failure("bad_stream", f"The model's answer came out broken ({reason}). Try again, or use another.")
        if reason not in ("STOP", "MAX_TOKENS", "CONTINUATION"):
            raise self.refusal(reason)
        self.ended, self.cut_off = True, reason != "STOP"
