import json
import os
import pty
import re
import subprocess

import psutil
from mcp import Client, StdioServerParameters

from rig.site import until


def test_calls_share_their_tab_and_refs(browser, site):
    url = site.page("<button onclick=\"fetch('/pressed')\">Press</button>")
    outline = browser.user.cli("call", "app_tabs", json.dumps({"action": "go", "url": url})).stdout
    steps = [{"action": "click", "ref": re.search(r'"Press" \[(e\d+)\]', outline)[1]}]
    browser.user.cli("call", "app_interact", "-", stdin=json.dumps({"steps": steps}))
    until(lambda: site.sent("/pressed"))
    done = browser.user.cli("call", "app_interact", "{steps", check=False)
    assert (done.returncode, done.stderr.split(":")[1]) == (1, " bad_arguments")


def test_a_card_goes_to_the_terminal_and_with_none_the_call_is_refused(browser, make_site):
    site = make_site("terminal.test")
    command = ["call", "app_tabs", json.dumps({"action": "go", "url": site.page("<h1>Inside</h1>")})]
    refused = browser.user.cli(*command, check=False)
    assert refused.returncode == 1
    assert re.match(f"not_allowed: .*tabhand site allow {site.origin} --level read", refused.stdout)
    assert not site.hits

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"1\n")
    done = subprocess.run(
        [browser.user.command, *command], env=browser.user.env, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE
    )
    assert b"1. Allow once" in os.read(keyboard, 10_000)
    assert b"Inside" in done.stdout
    os.close(keyboard)
    os.close(terminal)


async def test_the_official_client_works_the_page_and_outlives_the_host(make_browser, user, site):
    user.allow(site.origin, "read")
    browser, url = make_browser(), site.page("<h1>Hello</h1>")
    host = psutil.Process(browser.door().pid)
    async with Client(StdioServerParameters(command=str(user.command), args=["mcp"], env=user.env)) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert {"app_snapshot", "app_interact", "workspace_write_file"} <= names
        assert "ask_user" not in names
        assert (await client.call_tool("app_snapshot", {"budget": "lots"})).is_error
        host.kill()
        until(lambda: browser.door().pid != host.pid)
        await client.call_tool("workspace_list_files", {})  # it may be the call that learns of the loss
        assert "Hello" in (await client.call_tool("app_tabs", {"action": "go", "url": url})).content[0].text
        assert (await client.call_tool("app_capture", {})).content[-1].type == "image"
