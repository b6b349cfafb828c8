"""The official `everything` server, over both transports."""

import contextlib
import json
import os
import socket
import subprocess

import pytest

from rig.servers import TESTS, open_desk
from rig.site import until

PROGRAM = str(TESTS / "app_servers/node_modules/@modelcontextprotocol/server-everything/dist/index.js")


@pytest.fixture(params=["stdio", "http"])
def address(request):
    if request.param == "stdio":
        yield {"command": ["node", PROGRAM, "stdio"]}
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_listening():
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = ["node", "-r", TESTS / "servers/loopback.cjs", PROGRAM, "streamableHttp"]
    with subprocess.Popen(command, env=os.environ | {"PORT": str(port)}, stdout=subprocess.DEVNULL) as server:
        try:
            until(is_listening, 60)
            yield {"url": f"http://127.0.0.1:{port}/mcp"}
        finally:
            server.kill()


@pytest.mark.filterwarnings("ignore:resources/.*subscribe")
async def test_tools_progress_resources_and_elicitation(tmp_path, address):
    opened = []

    async def open_page(url):
        opened.append(url)

    async with open_desk(tmp_path, open_page) as desk:
        await desk.add("all", **address)
        await desk.until(lambda: desk.servers.find_tool("all__trigger-elicitation-request"))
        desk.start_run()
        assert await desk.call("all__echo", message="Køge 北京") == "Echo: Køge 北京"
        assert "is 5" in await desk.call("all__get-sum", a=2, b=3)
        assert (await desk.attempt("all__get-sum", a="two")).error == "tool_failed"
        assert [image.media_type for image in (await desk.attempt("all__get-tiny-image")).images] == ["image/png"]
        assert "temperature" in await desk.call("all__get-structured-content", location="Chicago")
        assert "demo://resource/" in await desk.call("all__get-resource-links", count=2)
        saved = await desk.call("all__get-resource-reference", resourceType="Blob", resourceId=2)
        assert b"Resource 2" in (desk.job.folder / saved.rpartition("file: ")[2]).read_bytes()
        await desk.call("all__trigger-long-running-operation", duration=0.2, steps=2)
        assert desk.progress[0] == "1 of 2"

        listing = await desk.call("server_call_tool", name="all__list_resources")
        uri = listing.split()[0]
        assert "{resourceId}" in listing
        assert "# " in await desk.call("server_call_tool", name="all__read_resource", arguments={"uri": uri})
        assert (await desk.servers.request("all", "prompts/list", {}))["prompts"]
        await desk.servers.subscribe("all", uri)
        await desk.call("all__toggle-subscriber-updates")
        await desk.until(lambda: ("updated", uri) in desk.heard)
        await desk.servers.unsubscribe("all", uri)

        answers = iter(["Ada", "Change Integer", "many", "7", "Send"])
        desk.answer = lambda asked: "once" if asked.kind == "approval" else next(answers)
        sent = json.loads((await desk.call("all__trigger-elicitation-request")).rpartition("Raw result: ")[2])
        assert (sent["action"], sent["content"]["name"], sent["content"]["integer"]) == ("accept", "Ada", 7)
        assert "That must be a whole number." in desk.asked[-2].text
        desk.answer = lambda asked: "once" if asked.kind == "approval" else "Decline"
        assert "declined" in await desk.call("all__trigger-elicitation-request")
        await desk.attempt("all__trigger-url-elicitation", url="http://pay.test/1")
        desk.answer = lambda asked: "once" if asked.kind == "approval" else "Open the page"
        await desk.attempt("all__trigger-url-elicitation", url="http://pay.test/2")
        assert opened == ["http://pay.test/2"]
