"""The port to a language model, in no provider's dialect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import JsonValue

from tabhand_core.protocol.base import Wire
from tabhand_core.protocol.tools import Image, ToolSpec

Effort = Literal["default", "off", "low", "medium", "high"]


class ToolCall(Wire):
    id: str  # present, and unique within its turn
    name: str
    arguments: dict[str, JsonValue] = {}
    malformed: str | None = None  # what the model wrote, if that was not a JSON object


class Usage(Wire):
    """Zero means unknown. `input` is the whole prompt, `cached` included."""

    input: int = 0
    cached: int = 0
    output: int = 0


class Replay(Wire):
    """Signed or encrypted reasoning, which goes back unchanged and only to the model that wrote it."""

    model: str
    data: JsonValue


@dataclass(frozen=True, slots=True)
class UserMessage:
    text: str
    images: Sequence[Image] = ()


@dataclass(frozen=True, slots=True)
class ModelMessage:
    text: str
    thinking: str = ""
    calls: Sequence[ToolCall] = ()
    replay: Replay | None = None


@dataclass(frozen=True, slots=True)
class ToolMessage:
    """Follows the `ModelMessage` that holds its call."""

    call: ToolCall
    text: str
    images: Sequence[Image] = ()
    failed: bool = False


Message = UserMessage | ModelMessage | ToolMessage


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    effort: Effort = "default"
    max_reply: int | None = None  # tokens; none means the model's reply budget
    cache_key: str = ""


@dataclass(frozen=True, slots=True)
class Delta:
    """`restart` voids what came before it: the stream broke, and the request is being sent again."""

    kind: Literal["text", "thinking", "arguments", "restart"]
    text: str = ""
    # With `arguments`, whose text is the next piece of a call's JSON: the name and id that its `ToolCall` will have.
    tool: str = ""
    call: str = ""


@dataclass(frozen=True, slots=True)
class Completion:
    message: ModelMessage
    usage: Usage
    cut_off: bool = False  # it ended at the reply budget


@dataclass(frozen=True, slots=True)
class Abilities:
    window: int  # tokens
    reply: int
    images: bool


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def abilities(self) -> Abilities: ...

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Completion:
        """Retries what is worth retrying. A prompt that does not fit is a `Failure` with the code `overflow`."""
        ...
