"""Reads a `/models` list. Its frame is the same everywhere, and each server names the facts its own way."""

from contextlib import suppress
from typing import Any

from tabhand_core.failure import Failure
from tabhand_core.protocol.models import OfferedModel
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json

_WINDOW = (
    "loaded_context_length",  # LM Studio
    "default_generation_settings.n_ctx",  # llama.cpp
    "max_input_tokens",  # Anthropic
    "context_length",  # OpenRouter
    "max_model_len",  # vLLM
    "context_window",  # Groq
    "max_context_length",  # Mistral
)
_REPLY = ("max_tokens", "top_provider.max_completion_tokens", "max_completion_tokens")
_IMAGES = ("capabilities.image_input.supported", "capabilities.vision", "modalities.vision")
_TOOLS = ("capabilities.function_calling",)
_REASONING = ("capabilities.thinking.supported", "capabilities.reasoning")


async def read_catalogue(http: Http, endpoint: Endpoint, path: str) -> list[OfferedModel]:
    listed = await http.fetch(endpoint, endpoint.url + path)
    entries: list[Json] = listed if isinstance(listed, list) else listed["data"]
    owners, root = {entry.get("owned_by") for entry in entries}, endpoint.url.removesuffix("/v1")
    # These two give the window that they really run with only in an API of their own.
    with suppress(Failure):
        if owners == {"llamacpp"} and len(entries) == 1:
            entries = [await http.fetch(endpoint, f"{root}/props") | entries[0]]
        elif owners == {"organization_owner"}:
            entries = (await http.fetch(endpoint, f"{root}/api/v0/models"))["data"]
    usable = (entry for entry in entries if entry.get("type") != "embeddings" and entry.get("lifecycle") != "retired")
    return [_facts_of(entry) for entry in usable]


def _facts_of(entry: Json) -> OfferedModel:
    def has(path: str, item: str) -> bool | None:
        items = _first(entry, list, path)
        return None if items is None else item in items

    return OfferedModel(
        id=entry["id"],
        window=_first(entry, int, *_WINDOW) or None,
        reply=_first(entry, int, *_REPLY) or None,
        images=_known(
            _first(entry, bool, *_IMAGES),
            has("architecture.input_modalities", "image"),
            {"vlm": True, "llm": False}.get(entry.get("type", "")),
        ),
        tools=_known(_first(entry, bool, *_TOOLS), has("supported_parameters", "tools")),
        reasoning=_known(_first(entry, bool, *_REASONING), has("supported_parameters", "reasoning")),
    )


def _known(*answers: bool | None) -> bool | None:
    return next((answer for answer in answers if answer is not None), None)


def _first(entry: Json, kind: type, *paths: str) -> Any:
    for path in paths:
        value: Any = entry
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if isinstance(value, kind):
            return value
    return None
