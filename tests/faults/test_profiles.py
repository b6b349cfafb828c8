"""Two real browser profiles at once, on one store."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
import trio
from mcp import Client, StdioServerParameters

from rig.browser import Browser, User
from rig.faults import stop_worker
from rig.model import Hold, call
from rig.pages import in_worker, name_of, open_as_user
from rig.site import Site


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Each shows a page with its name. The second is the newer."""
    user, browsers = User(tmp_path_factory.mktemp("pair")), []
    user.allow("http://127.0.0.1:*")
    with closing(Site()) as site:
        try:
            for name in ("work", "home"):
                browsers.append(Browser(user, profile=name).register().start(site.page(name, f"/{name}")))
                browsers[-1].door()
            yield user, *browsers
        finally:
            for browser in browsers:
                browser.kill()


def test_a_command_says_which_browser_it_reached_and_takes_a_choice(pair):
    user, work, home = pair
    listing = ["call", "app_tabs", '{"action": "list"}']
    newest = user.cli(*listing)
    assert "/home" in newest.stdout
    assert newest.stderr == f"Using {home.door().name}. Also open: {work.door().name}; choose with --browser.\n"
    chosen = user.cli(*listing, "--browser", work.door().name.upper()[:-4])
    assert "/work" in chosen.stdout
    assert chosen.stderr.startswith(f"Using {work.door().name}.")


def test_both_run_at_once_and_lose_nothing(pair, model):
    user, *browsers = pair
    model.connect(user)
    write = call("workspace_write_file", path="work/a.txt", content="A")
    holds = [Hold(), Hold()]
    model.script(*([hold, write] for hold in holds))
    model.otherwise = lambda asked: "Done." if len(asked.results) == 30 else write

    def ask(browser):
        with closing(browser.client()) as command:
            return command.request("chat.ask", text="Write")

    with ThreadPoolExecutor() as threads:
        outcomes = threads.map(ask, browsers)
        for step in (Hold.wait, Hold.release):
            list(map(step, holds))
        assert [outcome["status"] for outcome in outcomes] == ["completed"] * 2
    assert [chat["last_seq"] for chat in json.loads(user.cli("session", "list", "--json").stdout)] == [62, 62]


def test_ask_names_its_chat_when_the_host_is_killed(pair, model):
    user, _, home = pair
    model.script(hold := Hold()).connect(user)
    door = home.door()
    command = [user.command, "ask", "Wait", "--json", "--browser", door.profile]
    with subprocess.Popen(command, env=user.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as asking:
        hold.wait()
        psutil.Process(door.pid).kill()
        outcome = json.load(asking.stdout)
    assert (asking.returncode, outcome["status"]) == (1, "interrupted")
    home.door(after=door.pid)
    assert "interrupted" in user.cli("session", "show", outcome["session"]).stdout


async def test_an_agent_stays_with_its_profile_when_that_host_restarts(pair):
    user, _, home = pair
    door = home.door()
    async with Client(StdioServerParameters(command=str(user.command), args=["mcp"], env=user.env)) as agent:

        async def tabs():
            return (await agent.call_tool("app_tabs", {"action": "list"})).content[0].text

        assert "/home" in await tabs()
        psutil.Process(door.pid).kill()
        with trio.fail_after(60):
            while (listed := await tabs()).startswith(("disconnected", "no_browser")):
                pass
        assert "/home" in listed


def test_a_worker_stopped_with_no_panel_open_comes_back_and_has_the_debugger_again(pair, site):
    _, work, _ = pair
    in_worker(work, "await chrome.alarms.clearAll()")  # which would wake it too, in its own time
    open_as_user(
        work, url := site.page("<button onclick='this.textContent = `Trusted ${event.isTrusted}`'>Go</button>")
    )
    door = work.door()
    with closing(work.client()) as agent:
        agent.call("app_evaluate", code="return 1", tab=name_of(agent, url))
        stop_worker(work, url)
        work.door(after=door.pid)
    with closing(work.client()) as agent:
        steps = [{"action": "click", "selector": "button"}]
        assert "Trusted true" in agent.call("app_interact", steps=steps, tab=name_of(agent, url))
