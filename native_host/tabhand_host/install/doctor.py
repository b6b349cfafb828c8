"""Follows the chain from browser to model, and names each layer that fails with its remedy."""

import json
import os
import shlex
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from peewee import DatabaseError

from tabhand_core.failure import Failure
from tabhand_host import VERSION
from tabhand_host.home import Home
from tabhand_host.install.browsers import BROWSERS, Browser, is_usable, sandbox_advice
from tabhand_host.install.extension import extension_folder, is_current
from tabhand_host.install.launcher import launcher_file, running_hosts
from tabhand_host.install.machine import Machine
from tabhand_host.install.probe import greet_host
from tabhand_host.install.registration import Place, Registrar
from tabhand_host.local_agents import is_open
from tabhand_host.mcp.check import check_server
from tabhand_host.mcp.settings import ServerSettings
from tabhand_host.providers.connections import Connections
from tabhand_host.providers.setup import check
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault

Layer = Literal[
    "browser", "sandbox", "registration", "manifest", "extension", "store", "launcher", "host", "version",
    "connection", "model", "server",
]  # fmt: skip
_INSTALL = "Run `tabhand install`."


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "note", "fault"]
    layer: Layer
    text: str


async def examine(home: Home, machine: Machine) -> AsyncIterator[Finding]:
    """A layer that rests on a broken one is not tried, so the faults that are named are causes."""
    registrar = Registrar(home, machine)
    for finding in check_browsers(registrar):
        yield finding
    try:
        storage = Storage.open(home)
        agents_allowed = is_open(storage)
    except (Failure, DatabaseError) as error:
        remedy = f"Cannot read the store in {home.root} ({error}). Move tabhand.db aside to start afresh."
        yield Finding("fault", "store", error.message if isinstance(error, Failure) else remedy)
        return
    yield Finding("ok", "store", str(home.root))
    if registrar.remembered():
        yield _check_extension(registrar)
        yield await _check_host(home, machine)
        yield _check_connection(home, agents_allowed)
    for check_settings in (_check_models, _check_servers):
        async for finding in check_settings(storage):
            yield finding


def check_browsers(registrar: Registrar) -> Iterator[Finding]:
    machine, registered = registrar.machine, registrar.remembered()
    usable = [browser for browser in BROWSERS if is_usable(browser, machine)]
    stranded = not usable and not any(profile for _, profile in registered)
    advice = [line for browser in BROWSERS for line in sandbox_advice(browser, machine)]
    for line in advice:
        yield Finding("fault" if stranded else "note", "sandbox", line)
    if stranded and not advice:
        # One that was registered by name may well live in an unusual place.
        remedy = "Install Chrome, Chromium, Edge, Brave or Firefox, then run `tabhand install`."
        yield Finding("note" if registered else "fault", "browser", f"Found no browser in the usual places. {remedy}")
    for browser, profile in registered:
        yield _check_registration(registrar, browser, profile)
    for browser in usable:
        if (browser, None) not in registered:
            text = f"The host is not registered with {browser.title}. {_INSTALL}"
            yield Finding("note" if registered else "fault", "registration", text)


def _check_registration(registrar: Registrar, browser: Browser, profile: Path | None) -> Finding:
    who = f"{browser.title} in {profile}" if profile else browser.title
    option = f" --user-data-dir {shlex.quote(str(profile))}" if profile else ""
    remedy = f"Run `tabhand install --browser {browser.name}{option}`."
    for place in registrar.places(browser, profile):
        if not (file := registrar.registered_file(place)):
            return Finding("fault", "registration", f"{who} finds no manifest at {place.key or place.file}. {remedy}")
        if problem := _manifest_problem(registrar, place, file):
            return Finding("fault", "manifest", f"{file} {problem}. {remedy}")
    return Finding("ok", "registration", who)


def _manifest_problem(registrar: Registrar, place: Place, file: Path) -> str:
    try:
        found = dict(json.loads(file.read_bytes()))
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    except (ValueError, TypeError):
        return "is not a JSON object"
    for key, wanted in registrar.manifest(place.family).items():
        value = found.get(key)
        if isinstance(wanted, list):
            if not (isinstance(value, list) and all(extension in value for extension in wanted)):
                return f"does not let Tabhand's extension connect ({key})"
        elif value != wanted:
            return f"has the {key} {value!r}, where this Tabhand needs {wanted!r}"
    return ""


def _check_extension(registrar: Registrar) -> Finding:
    families = sorted({browser.family for browser, _ in registrar.remembered()})
    for family in families:
        if not is_current(registrar.home, family):
            cause = f"{extension_folder(registrar.home, family)} does not hold this version's extension."
            return Finding("fault", "extension", f"{cause} Run `tabhand install`, then reload it in the browser.")
    return Finding("ok", "extension", ", ".join(str(extension_folder(registrar.home, family)) for family in families))


async def _check_host(home: Home, machine: Machine) -> Finding:
    launcher = launcher_file(home, machine)
    if not os.access(launcher, os.X_OK):
        return Finding("fault", "launcher", f"{launcher} is missing or may not be run. {_INSTALL}")
    try:
        welcome = await greet_host(launcher, machine)
    except Failure as failure:
        if failure.code == "cannot_start":
            return Finding("fault", "launcher", f"{failure.message} {_INSTALL}")
        if failure.code in ("host_too_old", "client_too_old"):
            return Finding("fault", "version", f"The registered host speaks another protocol version. {_INSTALL}")
        return Finding("fault", "host", f"{failure.message} The log is in {home.root / 'logs'}.")
    if welcome.version != VERSION:
        return Finding("fault", "version", f"The registered host is {welcome.version}, not {VERSION}. {_INSTALL}")
    return Finding("ok", "host", f"Version {welcome.version} started and answered.")


def _check_connection(home: Home, agents_allowed: bool) -> Finding:
    commands = "" if agents_allowed else " For `ask`, `call` and `mcp`, run `tabhand install --local-agents`."
    if running_hosts(home):
        return Finding("ok", "connection", f"A browser is connected.{commands}")
    remedy = "If one is open, load the extension from the folder above, or turn it on."
    return Finding("note", "connection", f"No browser is connected now. {remedy}{commands}")


async def _check_models(storage: Storage) -> AsyncIterator[Finding]:
    connections = Connections(storage, Vault(storage.home))
    names = [connection.name for connection in connections.list().connections]
    if not names:
        yield Finding("note", "model", "None is set up. Connect one in the panel, or with `tabhand model add`.")
    for name in names:
        try:
            yield Finding("ok", "model", f"{name}: {await check(connections, name)}")
        except Failure as failure:
            yield Finding("fault", "model", f"{name}: {failure.message}")


async def _check_servers(storage: Storage) -> AsyncIterator[Finding]:
    settings = ServerSettings(storage, Vault(storage.home))
    for server in settings.shelf.items().values():
        try:
            state = await check_server(settings, server) if server.enabled else "turned off"
            yield Finding("ok", "server", f"{server.name}: {state}")
        except Failure as failure:
            yield Finding("fault", "server", f"{server.name}: {failure.message}")
