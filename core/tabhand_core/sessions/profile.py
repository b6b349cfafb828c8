"""The rules of the profile."""

from collections.abc import Sequence
from typing import Any

from tabhand_core.protocol.profile import Profile, ProfileChange
from tabhand_core.tools.tool import Tool


def is_enabled(profile: Profile, tool: Tool[Any]) -> bool:
    """A tool that is newer than the saved profile is off. Adding a server chooses the tools that it comes with."""
    of_new_server = bool(tool.source) and tool.source not in profile.servers
    return profile.tools.get(tool.name, of_new_server or not profile.tools)


def changed(profile: Profile, change: ProfileChange, existing: Sequence[Tool[Any]]) -> Profile:
    tools = profile.tools | {tool.name: is_enabled(profile, tool) for tool in existing} | change.tools
    servers = sorted({*profile.servers, *(tool.source for tool in existing if tool.source)})
    return profile.model_copy(update=change.model_dump(exclude_none=True) | {"tools": tools, "servers": servers})
