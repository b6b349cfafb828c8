"""Tools, as models and outside agents see them."""

from pydantic import JsonValue

from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire


class ToolSpec(Wire):
    name: str
    description: str
    parameters: dict[str, JsonValue]  # JSON Schema


class Image(Wire):
    media_type: str
    data: str  # base64


class ToolOutput(Wire):
    """What leaves the pipeline: scrubbed, bounded, and with untrusted text marked."""

    text: str
    images: list[Image] = []
    error: str | None = None  # the failure's code
    summary: str = ""  # one sentence for people
    detail: dict[str, JsonValue] = {}  # for the panel, workflows and app pages; never sent to a model


class ToolSpecs(Wire):
    tools: list[ToolSpec]


class AgentCall(Wire):
    name: str
    arguments: dict[str, JsonValue] = {}
    shared: bool = False  # join the one run that all `tabhand call`s share, not this connection's own
    interactive: bool = False  # the caller has a terminal, which answers `waiting.ask`


class Progress(Wire):
    text: str


LIST_TOOLS = Method("tools.list", Nothing, ToolSpecs, Role.COMMAND)
CALL_TOOL = Method("tools.call", AgentCall, ToolOutput, Role.COMMAND)
TOOL_PROGRESS = Notice("tools.progress", Progress, Role.HOST)


class LocalAgents(Wire):
    open: bool


GET_LOCAL_AGENTS = Method("local_agents.get", Nothing, LocalAgents, Role.PANEL)
SET_LOCAL_AGENTS = Method("local_agents.set", LocalAgents, LocalAgents, Role.PANEL)
