"""The user's connections to models. A key travels towards the host, and never back."""

from typing import Literal

from pydantic import Field

from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire

Api = Literal["openai-chat", "openai-responses", "anthropic", "gemini", "ollama"]


class ModelConnection(Wire):
    name: str
    api: Api
    url: str
    model: str
    context: int  # tokens
    reply: int
    images: bool
    has_key: bool


class ModelConnections(Wire):
    connections: list[ModelConnection]
    in_use: str | None  # none while there are connections means that the user must choose again


class ModelEndpoint(Wire):
    api: Api
    url: str
    key: str | None = Field(default=None, repr=False)  # none keeps the key of `editing`; empty means no key
    editing: str = ""  # the stored connection that this changes, whose key holds only on the same server


class ModelDraft(ModelEndpoint):
    """What is left out is read from the provider, or else is the default."""

    name: str
    model: str
    context: int | None = None
    reply: int | None = None
    images: bool | None = None


class ModelName(Wire):
    name: str


LIST_MODELS = Method("models.list", Nothing, ModelConnections, Role.PANEL)
SAVE_MODEL = Method("models.save", ModelDraft, ModelConnections, Role.PANEL)
REMOVE_MODEL = Method("models.remove", ModelName, ModelConnections, Role.PANEL)
USE_MODEL = Method("models.use", ModelName, ModelConnections, Role.PANEL)
MODELS_CHANGED = Notice("models.changed", ModelConnections, Role.HOST)


class ModelPreset(Wire):
    name: str  # a name for the connection
    label: str
    api: Api
    url: str
    model: str = ""  # a suggestion
    key_page: str = ""  # where to get a key; empty for a server on this machine


class ModelPresets(Wire):
    presets: list[ModelPreset]


class OfferedModel(Wire):
    """None where the provider does not say."""

    id: str
    window: int | None = None
    reply: int | None = None
    images: bool | None = None
    tools: bool | None = None
    reasoning: bool | None = None


class OfferedModels(Wire):
    models: list[OfferedModel]


class LocalModelServer(Wire):
    preset: ModelPreset
    models: list[OfferedModel]


class LocalModelServers(Wire):
    servers: list[LocalModelServer]


class ModelTrial(Wire):
    answer: str
    seconds: float
    calls_tools: bool  # whether it called the tool that it was asked to


LIST_PRESETS = Method("models.presets", Nothing, ModelPresets, Role.PANEL)
LIST_OFFERED = Method("models.offered", ModelEndpoint, OfferedModels, Role.PANEL)
FIND_LOCAL = Method("models.find_local", Nothing, LocalModelServers, Role.PANEL)  # only when the user asks
# Sends one short completion and saves nothing. To test a stored connection, name it in `editing`.
TEST_MODEL = Method("models.test", ModelDraft, ModelTrial, Role.PANEL)
