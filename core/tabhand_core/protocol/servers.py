"""MCP servers, as the settings manage them. A command's arguments, a URL's path and credentials only ever go in."""

from typing import Literal

from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire

ServerState = Literal["off", "idle", "starting", "ready", "sign_in", "failed"]


class ServerName(Wire):
    name: str


class ServerView(ServerName):
    where: str  # the program's name, or the URL's origin
    state: ServerState
    problem: str = ""
    tools: int = 0


class ServerViews(Wire):
    servers: list[ServerView]


class TypedServer(ServerName):
    target: str  # a URL, or a command line
    values: str = ""  # one a line: `NAME=value` for a command's environment, `Name: value` for a URL's headers


class ServerImport(Wire):
    text: str  # the common `mcpServers` JSON


class ServerAction(ServerName):
    action: Literal["on", "off", "connect", "remove"]  # `connect` also signs in, if the server wants that


LIST_SERVERS = Method("servers.list", Nothing, ServerViews, Role.PANEL)
ADD_SERVER = Method("servers.add", TypedServer, Nothing, Role.PANEL)
IMPORT_SERVERS = Method("servers.import", ServerImport, Nothing, Role.PANEL)
ACT_ON_SERVER = Method("servers.act", ServerAction, Nothing, Role.PANEL)
SERVERS_CHANGED = Notice("servers.changed", ServerViews, Role.HOST)
