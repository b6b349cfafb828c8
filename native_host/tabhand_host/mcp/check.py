"""Connects to a server from a command."""

import trio

from tabhand_core.failure import Failure
from tabhand_host.mcp.faults import OpenUrl
from tabhand_host.mcp.settings import Server, ServerSettings
from tabhand_host.mcp.supervised import Supervised


async def check_server(settings: ServerSettings, server: Server, open_url: OpenUrl | None = None) -> str:
    """Also stores what the server offers, so that the next run can list its tools at once."""
    try:
        async with trio.open_nursery() as nursery:
            listing = await Supervised(settings, server, nursery).connect(open_url)
            nursery.cancel_scope.cancel()
    except* Failure as group:
        raise Failure.first_in(group) from None
    return count_tools(len(listing.tools))


def count_tools(count: int) -> str:
    return f"{count} tool{'' if count == 1 else 's'}"
