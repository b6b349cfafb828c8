import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from tabhand_core.model import Delta, Effort
from tabhand_core.protocol.models import OfferedModel
from tabhand_core.protocol.tools import ToolSpec
from tabhand_host.providers.dialects.schema import acceptable
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.http import Http
from tabhand_host.providers.prompt import Json, Prompt
from tabhand_host.providers.reply import Reply

THINKING_TOKENS = {"low": 2048, "medium": 8192, "high": 24_576}  # for models that take a budget and no level
UNSIGNED = "skip_thought_signature_validator"  # Google's stand-in signature for a call that Gemini did not write

compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Dialect(ABC):
    valid_id = re.compile(r"[A-Za-z0-9_-]{1,64}")
    streams_calls = True  # if not, the stream is silent for as long as a call takes to write

    @abstractmethod
    def url(self, base: str, model: str) -> str:
        """Where completions are asked for."""

    @abstractmethod
    def effort_forms(self, effort: Effort, max_reply: int) -> list[Json]:
        """The ways to ask for an effort, best first. Models differ in which they take, and some take none."""

    @abstractmethod
    def body(self, prompt: Prompt, effort: Json) -> Json: ...

    @abstractmethod
    def reply(self, prompt: Prompt, on_delta: Callable[[Delta], None]) -> Reply: ...

    @abstractmethod
    async def offered(self, http: Http, endpoint: Endpoint) -> list[OfferedModel]: ...


def function_of(tool: ToolSpec, schema_field: str = "parameters") -> Json:
    return {"name": tool.name, "description": tool.description, schema_field: acceptable(tool.parameters)}
