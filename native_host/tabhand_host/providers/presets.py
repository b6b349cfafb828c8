"""Providers that need no address typed."""

import os

from tabhand_core.protocol.models import ModelPreset
from tabhand_host.providers.endpoint import clean_url

# By the variable that usually holds the key, in order of preference.
_HOSTED = {
    "ANTHROPIC_API_KEY": ModelPreset(
        name="anthropic",
        label="Anthropic",
        api="anthropic",
        url="https://api.anthropic.com",
        model="claude-sonnet-5-6",
        key_page="https://platform.claude.com/settings/keys",
    ),
    "OPENAI_API_KEY": ModelPreset(
        name="openai",
        label="OpenAI",
        api="openai-responses",
        url="https://api.openai.com/v1",
        model="gpt-5.5",
        key_page="https://platform.openai.com/api-keys",
    ),
    "GEMINI_API_KEY": ModelPreset(
        name="gemini",
        label="Google Gemini",
        api="gemini",
        url="https://generativelanguage.googleapis.com",
        model="gemini-3.8-flash",
        key_page="https://aistudio.google.com/apikey",
    ),
    "OPENROUTER_API_KEY": ModelPreset(
        name="openrouter",
        label="OpenRouter",
        api="openai-chat",
        url="https://openrouter.ai/api/v1",
        model="openrouter/auto",
        key_page="https://openrouter.ai/settings/keys",
    ),
    "DEEPSEEK_API_KEY": ModelPreset(
        name="deepseek",
        label="DeepSeek",
        api="openai-chat",
        url="https://api.deepseek.com",
        key_page="https://platform.deepseek.com/api_keys",
    ),
    "MISTRAL_API_KEY": ModelPreset(
        name="mistral",
        label="Mistral",
        api="openai-chat",
        url="https://api.mistral.ai/v1",
        model="mistral-medium-latest",
        key_page="https://console.mistral.ai/api-keys",
    ),
}
KEY_VARIABLES = _HOSTED | {"GOOGLE_API_KEY": _HOSTED["GEMINI_API_KEY"]}
# The official SDKs send the key to these addresses when they are set, so a key found beside one belongs there.
URL_VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL", "gemini": "GOOGLE_GEMINI_BASE_URL"}
# Their model lists do not all say so, but their chat models take images.
URLS_WITH_IMAGES = {preset.url for preset in _HOSTED.values() if preset.name in ("anthropic", "openai", "gemini")}

LOCAL = [
    ModelPreset(name="ollama", label="Ollama", api="ollama", url="http://127.0.0.1:11434"),
    ModelPreset(name="lm-studio", label="LM Studio", api="openai-chat", url="http://127.0.0.1:1234/v1"),
    ModelPreset(name="llama.cpp", label="llama.cpp", api="openai-chat", url="http://127.0.0.1:8080/v1"),
    ModelPreset(name="vllm", label="vLLM", api="openai-chat", url="http://127.0.0.1:8000/v1"),
]
PRESETS = [*_HOSTED.values(), *LOCAL]


def local_presets() -> list[ModelPreset]:
    """Where to look for a server: the usual ports, or only the addresses in `TABHAND_LOCAL_MODELS`.

    That variable holds entries such as `ollama=127.0.0.1:11500`, with spaces between them.
    """
    if (named := os.environ.get("TABHAND_LOCAL_MODELS")) is None:
        return LOCAL
    urls = dict(entry.partition("=")[::2] for entry in named.split())
    return [
        preset.model_copy(update={"url": clean_url(preset.api, urls[preset.name])})
        for preset in LOCAL
        if preset.name in urls
    ]
