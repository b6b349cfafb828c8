"""A server's tools and resources as Tabhand's own tools."""

import hashlib
import json
import re
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from pydantic import JsonValue, RootModel

from tabhand_core.apps.declared import object_at, title_of
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import UseServerTool
from tabhand_core.servers.results import result_of
from tabhand_core.tools.tool import Arguments, Call, Result, Tool, Untrusted

MOST_NAME_CHARS = 64  # every provider takes this many of [A-Za-z0-9_-]
MOST_DESCRIPTION_CHARS = 2_000

ServerArguments = RootModel[dict[str, JsonValue]]  # the server checks them against its own schema
CallServer = Callable[[str, Json, Json, Call], Awaitable[Json]]  # server, its entry for the tool, arguments
AskServer = Callable[[str, str, Json], Awaitable[Json]]  # server, method, params


class ListResources(Arguments):
    cursor: str | None = None


class ReadResource(Arguments):
    uri: str


def public_name(server: str, tool: str) -> str:
    """A name that had to be changed ends in a digest of the real one, so that two tools never share a name."""
    name = f"{server}__{tool}"
    usable = re.sub(r"[^A-Za-z0-9_-]|^(?=\d)", "_", name)
    if usable == name and len(name) <= MOST_NAME_CHARS:
        return name
    return f"{usable[: MOST_NAME_CHARS - 7]}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def need_of(server: str, entry: Json, arguments: Json, *, by_model: bool) -> UseServerTool:
    return UseServerTool(
        server,
        entry["name"],
        json.dumps(arguments, ensure_ascii=False),
        read_only=object_at(entry, "annotations").get("readOnlyHint") is True,
        schema_words=frozenset(_fixed_words(entry.get("inputSchema")) if by_model else ()),
        by_model=by_model,
    )


def server_tool(server: str, entry: Json, send: CallServer, is_on: Callable[[], bool]) -> Tool[Any]:
    async def run(arguments: ServerArguments, call: Call) -> Result:
        if not is_on():
            raise Failure("no_server", f"The server {server} has been removed, changed or turned off.")
        await call.guard.require(need_of(server, entry, arguments.root, by_model=True))
        call.guard.note_read(f"server:{server}")
        answer = await send(server, entry, arguments.root, call)
        return result_of(answer, call, f"Used {title_of(entry)} of {server}")

    return Tool(
        public_name(server, entry["name"]),
        str(entry.get("description") or title_of(entry))[:MOST_DESCRIPTION_CHARS],
        ServerArguments,
        run,
        source=server,
        schema={"type": "object", "properties": {}, **object_at(entry, "inputSchema")},
    )


def resource_tools(server: str, ask: AskServer) -> list[Tool[Any]]:
    async def request(method: str, params: Json, call: Call) -> Json:
        words = frozenset({"uri", "cursor"})
        await call.guard.require(UseServerTool(server, method, json.dumps(params, ensure_ascii=False), True, words))
        call.guard.note_read(f"server:{server}")
        return await ask(server, method, params)

    async def listing(arguments: ListResources, call: Call) -> Result:
        page = await request("resources/list", arguments.model_dump(exclude_none=True), call)
        templates = {} if arguments.cursor else await request("resources/templates/list", {}, call)
        lines = [
            f"{entry.get('uri') or entry['uriTemplate']} {entry.get('description') or entry['name']}"
            for entry in (*page["resources"], *templates.get("resourceTemplates", ()))
        ]
        lines += [f"cursor: {page['nextCursor']}"] if page.get("nextCursor") else []
        return Result([Untrusted("\n".join(lines)) if lines else "It has none."], f"Listed the resources of {server}")

    async def read(arguments: ReadResource, call: Call) -> Result:
        contents = (await request("resources/read", {"uri": arguments.uri}, call))["contents"]
        blocks = [{"type": "resource", "resource": content} for content in contents]
        return result_of({"content": blocks}, call, f"Read a resource of {server}")

    list_name, read_name = public_name(server, "list_resources"), public_name(server, "read_resource")
    return [
        Tool(list_name, f"List the resources of {server}.", ListResources, listing, source=server),
        Tool(read_name, f"Read a resource of {server} by its URI.", ReadResource, read, source=server),
    ]


def _fixed_words(schema: Any) -> Iterator[str]:
    """Its property names, and the values that it offers."""
    if isinstance(schema, dict):
        yield from object_at(schema, "properties")
        offered = schema.get("enum")
        yield from map(str, offered if isinstance(offered, list) else ())
        yield from (str(schema[key]) for key in ("const", "default") if key in schema)
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from _fixed_words(part)
