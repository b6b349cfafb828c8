"""What a page writes for a model: a message, context, or a request for a completion."""

import json
from typing import Any

from tabhand_core.apps.declared import bytes_of, object_at
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.model import Message, ModelMessage, Request, UserMessage
from tabhand_core.protocol.chat import MOST_MESSAGE_CHARS
from tabhand_core.protocol.tools import Image
from tabhand_core.servers.results import MOST_IMAGE_BYTES, MOST_IMAGES, is_sound_image

MOST_SAMPLED_TOKENS = 4_096
MODALITIES: Json = {"text": {}, "image": {}, "resource": {}, "resourceLink": {}}


def message_of(content: Any, structured: Json | None = None) -> UserMessage:
    """From MCP's content blocks. What cannot be passed on whole is refused."""
    texts: list[str] = []
    images: list[Image] = []
    for block in map(object_at, content if isinstance(content, list) else [content]):
        if isinstance(text := (object_at(block, "resource") or block).get("text"), str):
            texts.append(text)
        elif block.get("type") == "resource_link":
            texts.append(f"{block.get('name')}: {block.get('uri')}")
        elif is_sound_image(bytes_of({"blob": block.get("data", "")}), str(block.get("mimeType"))):
            images.append(Image(media_type=block["mimeType"], data=block["data"]))
        else:
            raise Failure("bad_params", f"Send text, or PNG, JPEG or WebP images up to {MOST_IMAGE_BYTES >> 20} MiB.")
    if structured:
        texts.append(json.dumps(structured, ensure_ascii=False))
    _check_size([message := UserMessage("\n".join(texts), images)])
    return message


def sampling_request(params: Json) -> Request:
    if params.get("tools") or params.get("toolChoice"):
        raise Failure("bad_params", "Sampling with tools is not offered.")
    system, messages = str(params.get("systemPrompt") or ""), list[Message]()
    written = [message_of(message["content"]) for message in params["messages"]]
    _check_size([UserMessage(system), *written])
    for given, message in zip(params["messages"], written, strict=True):
        messages.append(ModelMessage(message.text) if given["role"] == "assistant" else message)
    if not messages or params["maxTokens"] < 1:
        raise Failure("bad_params", "Sampling needs a message, and maxTokens of at least 1.")
    return Request(system, messages, max_reply=min(int(params["maxTokens"]), MOST_SAMPLED_TOKENS))


def _check_size(messages: list[UserMessage]) -> None:
    chars, images = sum(len(each.text) for each in messages), sum(len(each.images) for each in messages)
    if chars > MOST_MESSAGE_CHARS or images > MOST_IMAGES:
        raise Failure("too_large", f"The limit is {MOST_MESSAGE_CHARS:,} characters and {MOST_IMAGES} images.")
