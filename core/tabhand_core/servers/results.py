"""Turns a server's `CallToolResult` into what a model reads."""

import json
import mimetypes
import secrets

from tabhand_core.apps.declared import bytes_of, object_at
from tabhand_core.apps.ports import Json
from tabhand_core.protocol.tools import Image
from tabhand_core.tools.tool import Call, Result, Untrusted
from tabhand_core.workspace.paths import shown

# One image that a provider rejects fails every later turn, so any other is saved as a file.
MOST_IMAGES, MOST_IMAGE_BYTES = 8, 3 << 20
_SIGNATURES = {"image/png": b"\x89PNG\r\n", "image/jpeg": b"\xff\xd8\xff", "image/webp": b"RIFF"}


def result_of(answer: Json, call: Call, summary: str) -> Result:
    texts: list[str] = []
    files: list[str] = []
    images: list[Image] = []
    for block in answer.get("content", ()):
        content = object_at(block, "resource") or block
        if block["type"] == "resource_link":
            texts.append(f"{block['name']}: {block['uri']}")
        elif "text" in content:
            texts.append(content["text"])
        else:
            encoded, media_type = content.get("blob") or content.get("data", ""), content.get("mimeType", "")
            data = bytes_of({"blob": encoded})
            if call.job.images and len(images) < MOST_IMAGES and is_sound_image(data, media_type):
                images.append(Image(media_type=media_type, data=encoded))
            else:
                files.append(f"file: {_save(data, media_type, call)}")
    if not texts and "structuredContent" in answer:
        texts.append(json.dumps(answer["structuredContent"], ensure_ascii=False))
    parts: list[str | Untrusted] = [*([Untrusted("\n".join(texts))] if texts else []), *files]
    if answer.get("isError"):
        return Result(["The server says that the call failed.", *parts], summary, error="tool_failed")
    return Result(
        parts or ["The server sent an image." if images else "The server sent nothing."], summary, None, images
    )


def is_sound_image(data: bytes, media_type: str) -> bool:
    return len(data) <= MOST_IMAGE_BYTES and media_type in _SIGNATURES and data.startswith(_SIGNATURES[media_type])


def _save(data: bytes, media_type: str, call: Call) -> str:
    file = (
        call.job.folder.resolve() / f"results/{secrets.token_hex(4)}{mimetypes.guess_extension(media_type) or '.bin'}"
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return shown(call.job, file)
