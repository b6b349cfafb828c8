"""Native messaging's frames, and the chunks that carry a longer message. Bytes in, values out; no I/O."""

import json
import re
import struct
from collections.abc import Iterator

from pydantic_core import to_json

from tabhand_core.failure import Failure

MOST_MESSAGE_BYTES = 64 << 20
MOST_OUTGOING_FRAME = 1 << 20  # the browser drops the port above this
_CHUNK_CHARS = MOST_OUTGOING_FRAME // 4 - 16  # a character of JSON text takes at most four bytes inside a string
_LENGTH = struct.Struct("=I")
_SURROGATE_HINT = re.compile(rb"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)


def too_large() -> Failure:
    return Failure("too_large", f"A message may hold at most {MOST_MESSAGE_BYTES >> 20} MiB.")


def encode(message: object) -> bytes:
    body = to_json(message)
    if len(body) <= MOST_OUTGOING_FRAME:
        return _frame(body)
    text = body.decode()
    return b"".join(
        _frame(to_json({"chunk": text[at : at + _CHUNK_CHARS], "last": at + _CHUNK_CHARS >= len(text)}))
        for at in range(0, len(text), _CHUNK_CHARS)
    )


def _frame(body: bytes) -> bytes:
    return _LENGTH.pack(len(body)) + body


def parse(body: bytes) -> object:
    """Gives the value, or a `Failure`."""
    if _SURROGATE_HINT.search(body):
        # A sliced JavaScript string can hold half a pair, which UTF-8 and SQLite refuse.
        body = _SURROGATE.sub(lambda found: found[1] or rb"\ufffd", body)
    try:
        return json.loads(body.decode())
    except (ValueError, RecursionError):
        return Failure("bad_message", "A message was not JSON in UTF-8, or was nested too deeply.")


class Decoder:
    """Yields each message, or a `Failure` in place of a bad one, and stays in step with the stream."""

    def __init__(self, limit: int = MOST_MESSAGE_BYTES) -> None:
        self._limit = limit
        self._buffer = bytearray()
        self._to_skip = 0
        self._chunks: list[bytes] = []
        self._chunked_size = 0

    def feed(self, data: bytes) -> Iterator[object]:
        self._buffer += data
        while True:
            skipped = min(self._to_skip, len(self._buffer))
            del self._buffer[:skipped]
            self._to_skip -= skipped
            if len(self._buffer) < _LENGTH.size:
                return
            (size,) = _LENGTH.unpack_from(self._buffer)
            end = _LENGTH.size + size
            if size > self._limit:
                self._to_skip = end
                yield too_large()
            elif len(self._buffer) < end:
                return
            else:
                message = parse(bytes(self._buffer[_LENGTH.size : end]))
                del self._buffer[:end]
                yield from self._join(message)

    def _join(self, message: object) -> Iterator[object]:
        if not (isinstance(message, dict) and isinstance(message.get("chunk"), str)):
            yield message
            return
        self._chunks.append(message["chunk"].encode())
        self._chunked_size += len(self._chunks[-1])
        is_over = self._chunked_size > self._limit
        if is_over:
            self._chunks.clear()
        if message.get("last"):
            whole, self._chunks, self._chunked_size = b"".join(self._chunks), [], 0
            yield too_large() if is_over else parse(whole)
