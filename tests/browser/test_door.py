import json
import stat

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rig.client import Refused
from rig.site import until
from tabhand_host.cli.connect import open_doors
from tabhand_host.local_agents import door_file, set_open


@pytest.mark.parametrize(
    ("token", "origin", "status"), [("", None, 401), ("wrong", None, 401), (None, "http://127.0.0.1", 403)]
)
def test_the_door_needs_the_token_and_refuses_pages(browser, token, origin, status):
    door = browser.door()
    headers = {"Authorization": f"Bearer {door.token if token is None else token}"}
    with pytest.raises(InvalidStatus) as refusal:
        connect(f"ws://127.0.0.1:{door.port}", additional_headers=headers, origin=origin, proxy=None)
    assert refusal.value.response.status_code == status


def test_only_the_user_can_read_the_token(browser):
    assert stat.S_IMODE(door_file(browser.user.home, browser.door().pid).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("waiting.reply", {"id": "x", "answer": "always"}, "forbidden"),
        ("local_agents.set", {"open": True}, "forbidden"),
        ("no.such", {}, "unknown_method"),
        ("tools.call", {"name": 7}, "bad_params"),
        ("hello", {"protocol": 999}, "host_too_old"),
        ("hello", {"protocol": 0}, "client_too_old"),
    ],
)
def test_a_refused_request_leaves_the_connection_working(agent, method, params, code):
    with pytest.raises(Refused) as refusal:
        agent.request(method, **params)
    assert refusal.value.code == code
    assert agent.attempt("no_such_tool").error == "unknown_tool"


@pytest.mark.parametrize(
    "text", ["{not json", "[1]", "[" * 100_000, json.dumps({"id": {}, "method": "hello"})], ids=len
)
def test_a_malformed_message_is_named(agent, text):
    agent.socket.send(text)
    assert agent.receive()["error"]["data"] == "bad_message"


def test_the_door_follows_the_setting_and_the_host_comes_back(make_browser, user):
    browser = make_browser()
    first = psutil.Process(browser.door().pid)
    first.kill()
    until(lambda: browser.door().pid != first.pid)
    with user.storage() as storage:
        set_open(storage, False)
        until(lambda: not open_doors(user.home))
        set_open(storage, True)
    second = psutil.Process(browser.door().pid)
    browser.quit()
    until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE, 5)
