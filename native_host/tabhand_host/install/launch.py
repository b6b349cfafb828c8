"""The browser of `tabhand start`: a profile of Tabhand's own, with the extension loaded and the host registered."""

import hashlib
import json
import math
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import click
import psutil
import trio
from filelock import FileLock, Timeout

from tabhand_core.failure import Failure
from tabhand_host.cli.connect import open_doors
from tabhand_host.home import Home
from tabhand_host.install.browsers import BROWSERS, BY_NAME, Browser, program_of, sandbox_advice
from tabhand_host.install.extension import extension_folder, loading_steps, refresh_extension
from tabhand_host.install.launcher import ensure_launcher
from tabhand_host.install.machine import Machine
from tabhand_host.install.processes import last_line, open_child, scratch_file
from tabhand_host.install.registration import Registrar
from tabhand_host.local_agents import OWN_BROWSER_VARIABLE
from tabhand_host.transport.websocket import Door

START_SECONDS = 60
_LOOK_SECONDS = 0.03
_FLAGS = ("--no-first-run", "--no-default-browser-check", "--disable-sync")
# A browser with a window is one that people browse in, so it keeps its updates of revocation and malware lists.
_HEADLESS = ("--headless", "--window-size=1280,943", "--disable-background-networking", "--disable-component-update")
# Chromium quits when its debugging pipe, descriptor 3, closes. Made from our end of its stdin, that happens even if
# this process is killed, so no browser without a window is left behind. Nothing is ever sent on it.
_TIED, _PIPE = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>/dev/null </dev/null', "sh"), ("--remote-debugging-pipe",)


@dataclass(frozen=True)
class OwnBrowser:
    door: Door
    process: trio.Process | None  # none if it was running already

    @property
    def is_headless(self) -> bool:
        with suppress(psutil.Error):
            for parent in psutil.Process(self.door.pid).parents():
                if "--user-data-dir=" in (command := " ".join(parent.cmdline())):  # Chromium joins its arguments
                    return " --headless " in command
        return False


@dataclass(frozen=True)
class Launch:
    home: Home
    machine: Machine
    browser: Browser
    program: Path

    @classmethod
    def choose(cls, home: Home, machine: Machine) -> "Launch":
        return cls(home, machine, *choose_browser(machine))

    @property
    def profile(self) -> Path:
        return self.home.root / "browser" / self.browser.name

    @property
    def connected_before(self) -> Path:
        """A mark in the profile, which remembers an extension that was loaded by hand."""
        return self.profile / "Tabhand Connected"

    @property
    def needs_loading(self) -> bool:
        return not (self.browser.loads_by_flag or self.connected_before.exists())

    @property
    def environment(self) -> dict[str, str]:
        return {**self.machine.environment, OWN_BROWSER_VARIABLE: "1"}

    def prepare(self) -> None:
        self._forget_other_worker(refresh_extension(self.home, "chromium") / "background.js")
        ensure_launcher(self.home, self.machine)
        registrar = Registrar(self.home, self.machine)
        registrar.register(self.browser, self.profile)
        if not (preferences := self.profile / "Default/Preferences").exists():
            ids = [urlsplit(origin).netloc for origin in registrar.manifest("chromium")["allowed_origins"]]
            preferences.parent.mkdir(parents=True, exist_ok=True)
            preferences.write_text(json.dumps({"extensions": {"pinned_extensions": ids}}))  # a button on the toolbar

    def _forget_other_worker(self, worker: Path) -> None:
        """Chromium goes on running its cached copy of a service worker, even if the extension's version changes."""
        mark, digest = self.profile / "Tabhand Worker", hashlib.sha256(worker.read_bytes()).digest()
        if not (mark.exists() and mark.read_bytes() == digest):
            for cache in ("Database", "ScriptCache"):
                shutil.rmtree(self.profile / "Default/Service Worker" / cache, ignore_errors=True)
            self.profile.mkdir(exist_ok=True)
            mark.write_bytes(digest)

    def is_tied(self, headless: bool) -> bool:
        """Whether its input is its DevTools pipe."""
        return headless and self.machine.system != "windows"

    def command(self, url: str | None, headless: bool) -> list[str]:
        flags = [*_FLAGS, f"--user-data-dir={self.profile}"]
        if self.browser.loads_by_flag:
            flags.append(f"--load-extension={extension_folder(self.home, 'chromium')}")
        if headless:
            flags += _HEADLESS
        if sys.platform == "linux" and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium refuses to start as root without it
        tied = self.is_tied(headless)
        return [*_TIED * tied, str(self.program), *flags, *_PIPE * tied, "--", url or "about:blank"]


def choose_browser(machine: Machine) -> tuple[Browser, Path]:
    """The one that TABHAND_BROWSER names, by name or by program, or else the first that needs no help to load."""
    wanted = machine.environment.get("TABHAND_BROWSER", "")
    if wanted and wanted.lower() not in BY_NAME:
        if not (program := shutil.which(str(Path(wanted).expanduser()), path=machine.environment.get("PATH"))):
            raise Failure("no_browser", f"TABHAND_BROWSER is {wanted!r}, which is neither a browser nor a program.")
        found = [(_browser_of(Path(program), machine), Path(program))]
    else:
        candidates = [BY_NAME[wanted.lower()]] if wanted else BROWSERS
        found = [(browser, file) for browser in candidates if (file := program_of(browser, machine))]
    if startable := [pair for pair in found if pair[0].family == "chromium"]:
        return min(startable, key=lambda pair: not pair[0].loads_by_flag)
    advice = [line for browser in BROWSERS for line in sandbox_advice(browser, machine)]
    if found:
        advice.append("Tabhand cannot start Firefox: run `tabhand install` and use it as you always do.")
    missing = f"Cannot start {wanted}, which TABHAND_BROWSER names." if wanted else "Found no browser to start."
    remedy = "Install Chromium, Edge, Brave or Chrome, or put its program's path in TABHAND_BROWSER."
    raise Failure("no_browser", " ".join([missing, remedy, *advice]))


def _browser_of(program: Path, machine: Machine) -> Browser:
    for browser in BROWSERS:
        if (known := program_of(browser, machine)) and known.samefile(program):
            return browser
    return BY_NAME["chromium"]


@asynccontextmanager
async def own_browser(url: str | None = None, headless: bool = True) -> AsyncIterator[OwnBrowser]:
    """Enters once the browser's host is listening. Ends the browser afterwards, unless it was running already."""
    home = Home.open()
    async with AsyncExitStack() as stack:
        async with _turn_to_start(home):
            if door := _own_door(home):
                running = OwnBrowser(door, None)
            else:
                launch = Launch.choose(home, Machine.here())
                await stack.enter_async_context(_exit_on_signal())
                running = await _start(launch, url, headless, stack)
        yield running


async def hand_over(running: OwnBrowser, url: str | None) -> None:
    """Shows a page in the browser that is running: a second start on its profile passes the address on, and ends."""
    launch = Launch.choose(Home.open(), Machine.here())
    if running.is_headless or not launch.machine.has_display:
        remedy = "Stop the command that started it, or work on a page with `tabhand ask --url`."
        raise Failure("in_use", f"Tabhand's browser is running already, with no window here. {remedy}")
    command = launch.command(url, headless=False)
    async with open_child(
        command, env=launch.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        with trio.move_on_after(START_SECONDS):
            await child.wait()


async def _start(launch: Launch, url: str | None, headless: bool, stack: AsyncExitStack) -> OwnBrowser:
    title, by_hand = launch.browser.title, launch.needs_loading
    if by_hand and headless:
        remedy = "Run `tabhand start` once with a display and load it by hand, or install Chromium."
        raise Failure("not_loaded", f"{title} cannot be started with an extension. {remedy}")
    launch.prepare()
    errors = stack.enter_context(scratch_file())  # not a log, since a browser's complaints name pages
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": errors}
    # A first page can hang if the extension loads meanwhile, so where possible it is opened once that is done.
    later = url if launch.is_tied(headless) else None
    child = open_child(launch.command(None if later else url, headless), env=launch.environment, **pipes)
    process = await stack.enter_async_context(child)
    if by_hand:
        steps = loading_steps(launch.browser, extension_folder(launch.home, "chromium"))
        click.echo(f"{title} cannot be started with an extension. Load it once, in the new window:\n{steps}", err=True)
        click.echo("Waiting for the extension to connect…", err=True)
    with trio.move_on_after(math.inf if by_hand else START_SECONDS):
        while process.returncode is None:
            if door := _own_door(launch.home):
                launch.connected_before.touch()
                if later and process.stdin:
                    opening = {"id": 1, "method": "Target.createTarget", "params": {"url": later}}
                    await process.stdin.send_all(json.dumps(opening).encode() + b"\0")
                return OwnBrowser(door, process)
            await trio.sleep(_LOOK_SECONDS)
        ended = f"{title} ended with status {process.returncode} before it connected."
        raise Failure("browser_ended", f"{ended} {last_line(errors)}".strip())
    launch.connected_before.unlink(missing_ok=True)
    raise Failure("no_browser", f"{title} started, but did not connect in {START_SECONDS} s. Run `tabhand doctor`.")


def _own_door(home: Home) -> Door | None:
    return next((door for door in open_doors(home) if door.own), None)


@asynccontextmanager
async def _turn_to_start(home: Home) -> AsyncIterator[None]:
    """Two commands at once must not both start a browser on the one profile."""
    lock = FileLock(home.folder("browser") / "lock")
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await trio.sleep(_LOOK_SECONDS)
    try:
        yield
    finally:
        lock.release()


@asynccontextmanager
async def _exit_on_signal() -> AsyncIterator[None]:
    """Unwinds before exiting, so that a command that is told to end takes its browser with it."""
    received = 0

    async def watch(signals: AsyncIterator[int]) -> None:
        nonlocal received
        received = await anext(signals)
        nursery.cancel_scope.cancel()

    endings = [ending for ending in signal.Signals if ending.name in ("SIGTERM", "SIGHUP")]  # Windows has no SIGHUP
    with trio.open_signal_receiver(*endings) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch, signals)
            yield
            nursery.cancel_scope.cancel()
    if received:
        sys.exit(128 + received)
