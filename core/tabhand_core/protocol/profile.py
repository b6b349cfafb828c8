"""The assistant's one profile. A run freezes it at its start. Its model is the connection that is in use."""

from typing import Annotated

from pydantic import Field

from tabhand_core.model import Effort
from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire

MOST_INSTRUCTION_CHARS = 20_000


class Profile(Wire):
    instructions: str = ""
    effort: Effort = "default"
    rounds: int = 500  # model turns, after which a run stops until it is continued
    tools: dict[str, bool] = {}  # the user's choices; empty until the profile is first saved
    servers: list[str] = []  # those whose tools were among these choices
    visible: list[str] = ["*"]  # skills
    deny: list[str] = []  # skills; wins over `visible`


class ProfileChange(Wire):
    """What is left out stays as it is, so that the composer and the settings cannot undo each other."""

    instructions: Annotated[str, Field(max_length=MOST_INSTRUCTION_CHARS)] | None = None
    effort: Effort | None = None
    rounds: Annotated[int, Field(ge=1, le=100_000)] | None = None
    tools: dict[str, bool] = {}
    visible: list[str] | None = None
    deny: list[str] | None = None


class ToolChoice(Wire):
    name: str
    description: str
    source: str  # its server, or empty for a built-in tool
    enabled: bool


class ToolChoices(Wire):
    tools: list[ToolChoice]


GET_PROFILE = Method("profile.get", Nothing, Profile, Role.PANEL)
CHANGE_PROFILE = Method("profile.change", ProfileChange, Profile, Role.PANEL)
LIST_TOOL_CHOICES = Method("profile.tools", Nothing, ToolChoices, Role.PANEL)
PROFILE_CHANGED = Notice("profile.changed", Profile, Role.HOST)
