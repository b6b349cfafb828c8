"""One module for each provider's API."""

from tabhand_core.protocol.models import Api
from tabhand_host.providers.dialects.anthropic import Anthropic
from tabhand_host.providers.dialects.dialect import Dialect
from tabhand_host.providers.dialects.gemini import Gemini
from tabhand_host.providers.dialects.ollama import Ollama
from tabhand_host.providers.dialects.openai_chat import OpenAiChat
from tabhand_host.providers.dialects.openai_responses import OpenAiResponses

DIALECTS: dict[Api, Dialect] = {
    "openai-chat": OpenAiChat(),
    "openai-responses": OpenAiResponses(),
    "anthropic": Anthropic(),
    "gemini": Gemini(),
    "ollama": Ollama(),
}
