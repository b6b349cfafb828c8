"""`tabhand start`, with real Chromium behind a script that keeps it on loopback."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from rig.browser import FLAGS
from rig.machine import put_program
from rig.site import until
from tabhand_host.home import BUNDLE
from tabhand_host.install.launcher import running_hosts
from tabhand_host.install.processes import is_alive


@pytest.fixture
def chromium(user):
    """Gives a function that makes it the only browser on PATH, under a name and with more flags."""
    stand_in, path = Path(user.env["PATH"], "chromium"), shlex.quote(os.environ["PATH"])

    def pose(name="chromium", *flags):
        stand_in.unlink()
        command = shlex.join([shutil.which("chromium"), *FLAGS, *flags])
        put_program(stand_in.with_name(name), f'PATH={path} exec {command} "$@"')

    return pose


@contextlib.contextmanager
def started(user, *arguments):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([user.command, "start", *arguments], env=user.env, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_until(process, words):
    said = ""
    while words not in said:
        line = process.stdout.readline()
        assert line, said
        said += line
    return said


def test_with_no_display_and_no_model_it_replays_the_practice_workflow(user, chromium):
    chromium()
    said = user.cli("start", "--practice").stdout
    assert "This is a replay" in said
    assert "The practice site received: name 'Test Gardener'" in said
    assert "All 8 steps held" in said
    assert "No model is connected" in said
    assert "model add" in said
    assert user.cli("site", "list", "--json").stdout.strip() == "[]"


def test_with_no_display_the_model_answers_a_question_about_the_page(user, chromium, model):
    chromium()
    model.connect(user)
    model.script(lambda asked: "Eight months." if "about eight months" in asked.text else "I cannot see the page.")
    assert "Eight months." in user.cli("start", "--practice").stdout


def test_it_opens_the_page_is_shared_and_leaves_no_process_when_told_to_end(user, chromium, site):
    chromium()
    with started(user, "--headless", f"{site.origin}/first") as process:
        read_until(process, "Ctrl-C")
        until(lambda: "/first" in {hit.path for hit in site.hits}, 60)
        assert "running already" in user.cli("start", "--headless").stdout
        user.env["DISPLAY"] = ":none"
        assert "no window" in user.cli("start", f"{site.origin}/second", check=False).stderr
        assert "A browser is connected" in user.cli("doctor").stdout
        assert "in_use" in user.cli("uninstall", "--purge", check=False).stderr
        family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert not any(map(is_alive, family))


def test_a_command_that_is_killed_takes_its_headless_browser_with_it(user, chromium):
    chromium()
    with started(user, "--headless") as process:
        read_until(process, "Ctrl-C")
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    until(lambda: not any(map(is_alive, family)), 30)


def test_launch_starts_a_browser_for_one_command(user, chromium, site):
    chromium()
    user.allow(site.origin)
    user.cli("call", "--launch", "app_tabs", json.dumps({"action": "go", "url": site.origin + "/page"}))
    assert "/page" in {hit.path for hit in site.hits}
    assert running_hosts(user.home) == []


def test_a_new_build_of_the_same_version_replaces_the_cached_worker(user, chromium, site, tmp_path):
    chromium()
    user.cli("call", "--launch", "app_tabs", '{"action": "list"}')
    worker = shutil.copytree(BUNDLE, tmp_path / "bundle") / "chromium/background.js"
    worker.write_text(f'chrome.tabs.create({{url: "{site.origin}/new"}});{worker.read_text()}')
    swap = f"import tabhand_host.home as home; home.BUNDLE = home.Path({str(worker.parents[1])!r})"
    program = shlex.quote(f"{swap}; from tabhand_host.cli.main import main; main()")
    user.command = put_program(tmp_path / "newer", f'exec {shlex.quote(sys.executable)} -c {program} "$@"')
    with started(user, "--headless"):
        until(lambda: "/new" in {hit.path for hit in site.hits}, 30)


def test_branded_chrome_gets_the_steps_and_is_waited_for(user, chromium):
    folder = user.cli("path").stdout.strip()
    chromium("google-chrome", f"--load-extension={folder}")  # the flag stands in for the user's clicks
    assert "cannot be started with an extension" in user.cli("start", "--headless", check=False).stderr
    user.env["DISPLAY"] = ":none"
    with started(user) as process:
        said = read_until(process, "Ctrl-C")
        assert said.index("Load unpacked") < said.index(folder) < said.index("with Tabhand connected")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_a_browser_that_cannot_start_is_reported_in_its_own_words(user):
    put_program(Path(user.env["PATH"], "chromium"), "echo 'libnss3.so is missing' >&2; exit 127")
    done = user.cli("start", "--headless", check=False)
    assert (done.returncode, "libnss3.so is missing" in done.stderr) == (1, True)
