"""A browser started from the desktop, with a bare PATH and none of the shell's variables."""

import os
from pathlib import Path

import pytest

from rig.browser import TABHAND, Browser, User
from rig.model import call
from tabhand_host.practice.garden import Entry
from tabhand_host.practice.server import practice_site


@pytest.fixture
def shell(user):
    return User(user.folder, Path(os.environ.get("TABHAND_UNDER_TEST", TABHAND)))


@pytest.fixture
def desktop_browser(shell):
    desktop = User(shell.folder)
    desktop.env = {"PATH": "/usr/bin:/bin", "HOME": str(shell.folder), "LANG": "C.UTF-8"}
    browser = Browser(desktop)
    shell.cli("install", "--user-data-dir", browser.profile, "--local-agents")
    browser.extension = shell.cli("path").stdout.removesuffix("\n")
    yield browser.start()
    browser.kill()


def join(asked):
    steps = [
        {"action": "fill", "ref": asked.ref("Name"), "value": "Tést"},
        {"action": "fill", "ref": asked.ref("Email"), "value": "test@example.com"},
        {"action": "select", "ref": asked.ref("Plot size"), "value": "Small"},
        {"action": "click", "ref": asked.ref("Join the waiting list")},
    ]
    return call("app_interact", steps=steps)


def test_the_host_finds_its_home_and_the_shells_key_and_does_the_job(shell, desktop_browser, model):
    shell.env["MY_KEY"] = "key-from-the-shell"
    connection = ["--api", "openai-chat", "--url", model.url, "--model", "x", "--context", "32000"]
    shell.cli("model", "add", "m", *connection, "--key-env", "MY_KEY")
    del shell.env["MY_KEY"]
    model.script(join, lambda asked: "Joined." if "You are number 1" in asked.last else asked.last)
    desktop_browser.door()
    with practice_site(port=0) as site:
        shell.cli("site", "allow", site.origin, "--level", "act")
        assert shell.cli("ask", "Put me on this waiting list.", "--url", site.origin).stdout.strip() == "Joined."
    assert site.entries == [Entry("Tést", "test@example.com", "Small")]
    assert [asked.headers["authorization"] for asked in model.requests] == ["Bearer key-from-the-shell"] * 2
