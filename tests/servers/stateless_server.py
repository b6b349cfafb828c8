"""A server of the stateless revision, on the official SDK."""

import trio
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("stateless")


@server.resource("note://one")
def note() -> str:
    return "Buy seeds"


@server.tool()
async def change(context: Context) -> str:
    server.add_tool(lambda: "new", name="fresh")
    await context.notify_tools_changed()
    await context.notify_resource_updated("note://one")
    return "changed"


trio.run(server.run_stdio_async)
