"""One fixed pair of tools reaches all the server tools that a request does not list, so its prefix never changes."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from pydantic import JsonValue

from tabhand_core.context.tokens import text_tokens
from tabhand_core.failure import Failure
from tabhand_core.tools.pipeline import run_tool
from tabhand_core.tools.schema import spec_of
from tabhand_core.tools.tool import Arguments, Call, Result, Tool, Untrusted

MOST_LISTED = 40  # models choose badly among more, and some providers refuse above 128
WINDOW_SHARE = 10
MOST_DESCRIBED, MOST_NAMED = 5, 200
Reachable = Callable[[str], Awaitable[Sequence[Tool[Any]]]]  # given a tool's name, it may leave out the others


class FindTools(Arguments):
    query: str = ""


class CallTool(Arguments):
    name: str
    arguments: dict[str, JsonValue] = {}


def fitting(tools: Sequence[Tool[Any]], window: int) -> list[Tool[Any]]:
    """Those to list in the request. A server goes in whole or not at all: a model takes a list for complete."""
    listed: list[Tool[Any]] = []
    room = window // WINDOW_SHARE
    for server in dict.fromkeys(tool.source for tool in tools):
        own = [tool for tool in tools if tool.source == server]
        cost = sum(text_tokens(spec_of(tool).model_dump_json()) for tool in own)
        if cost <= room and len(listed) + len(own) <= MOST_LISTED:
            listed, room = listed + own, room - cost
    return listed


def lookup_pair(servers: Sequence[str], reachable: Reachable) -> list[Tool[Any]]:
    async def find(arguments: FindTools, call: Call) -> Result:
        ranked = _ranked(await reachable(""), arguments.query)
        if not ranked:
            return Result(["No tool matches. With no query, all are named."], "Looked for a tool")
        described = ranked[: MOST_DESCRIBED if arguments.query.strip() else 0]
        lines = [spec_of(tool).model_dump_json() for tool in described]
        others = [tool.name for tool in ranked[len(described) :]]
        more = f", and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
        lines += [f"Find one by name for its arguments: {', '.join(others[:MOST_NAMED])}{more}"] if others else []
        return Result([Untrusted("\n".join(lines))], "Looked for a tool")

    async def forward(arguments: CallTool, call: Call) -> Result:
        tools = await reachable(arguments.name)
        if not (tool := next((tool for tool in tools if tool.name == arguments.name), None)):
            raise Failure("unknown_tool", "There is no such tool now. server_find_tools names those that there are.")
        return await run_tool(tool, arguments.arguments, call)

    about = f"Find tools and resources of the MCP servers {', '.join(servers)} and their open apps, by keywords."
    return [
        Tool("server_find_tools", about, FindTools, find),
        Tool("server_call_tool", "Call a tool that server_find_tools found.", CallTool, forward),
    ]


def _ranked(tools: Sequence[Tool[Any]], query: str) -> list[Tool[Any]]:
    words = re.findall(r"[^\W_]+", query.casefold())

    def score(tool: Tool[Any]) -> int:
        name, description = tool.name.casefold(), tool.description.casefold()
        return 100 * (name in query.casefold().split()) + sum(3 * (w in name) + (w in description) for w in words)

    return sorted((tool for tool in tools if score(tool) or not words), key=score, reverse=True)
