"""Tabhand as the client of the official conformance suite. `make conformance` runs it."""

import json
import os
import sys
import tempfile
from pathlib import Path

import httpx2
import trio

from rig.servers import open_desk
from tabhand_core.failure import Failure
from tabhand_host.mcp.settings import Address, NewServer


async def main(folder):
    async def visit(url):
        async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
            await browser.get(url)

    async def open_page(url):
        desk.host.nursery.start_soon(visit, url)

    given = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    address = Address(url=sys.argv[-1], **{key: given.get(key, "") for key in ("client_id", "client_secret")})
    async with open_desk(folder, open_page) as desk:
        desk.answer = lambda asked: "once" if asked.kind == "approval" else asked.options[0]
        await desk.servers.settings.add(NewServer("judge", address))
        try:
            await desk.servers.reload()["judge"].connect(open_page)
        except Failure as failure:
            print(failure, file=sys.stderr)
        for name in desk.start_run():
            if name.startswith("judge"):
                print(await desk.attempt(name, **({"a": 2, "b": 3} if "add" in name else {})))


with tempfile.TemporaryDirectory() as folder:
    trio.run(main, Path(folder))
