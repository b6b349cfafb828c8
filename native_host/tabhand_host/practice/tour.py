"""A first visit to the practice site, told in the terminal."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

import click
import trio

from tabhand_core.failure import Failure
from tabhand_core.permissions.cards import visible
from tabhand_core.protocol.chat import ASK_PROGRESS
from tabhand_core.protocol.peer import Peer, Router
from tabhand_core.protocol.sites import Grant
from tabhand_core.protocol.tools import CALL_TOOL, AgentCall
from tabhand_core.protocol.workflows import RUN_REPLAY, RunReplay
from tabhand_host.cli.connect import connect
from tabhand_host.cli.terminal import is_interactive
from tabhand_host.providers.connections import Connections
from tabhand_host.providers.presets import KEY_VARIABLES
from tabhand_host.providers.setup import add_from_environment
from tabhand_host.site_settings import open_ledger
from tabhand_host.storage import Storage
from tabhand_host.transport.websocket import Door
from tabhand_host.vault import Vault

_QUESTION = "How long is the wait for a plot, and what do I have to fill in?"
_IDEAS = """Things to try:
  Put me on the waiting list for a small plot.
  Which plot in full sun has the lowest rent?
  Sum up the compost guide in three lines."""


async def give_tour(url: str, door: Door, *, hidden: bool, converse: bool) -> None:
    storage = Storage.open()
    model = await _find_model(storage)
    if model and not hidden:
        await _visit(storage, url, door, _look)
    if not model:
        click.echo("\nNo model is connected, so there is no assistant yet. This is a replay of a saved workflow:\n")
        await _visit(storage, url, door, _replay)
        click.echo(f"\n{_how_to_connect(hidden)}")
    elif converse:
        await _converse(url, door)
    elif hidden:
        click.echo(f"\nIn another terminal: tabhand ask --url {url} TASK\n{_IDEAS}")
    else:
        click.echo(f"\nPress Tabhand's toolbar button to open the panel.\n{_IDEAS}")


async def _find_model(storage: Storage) -> str | None:
    connections = Connections(storage, Vault(storage.home))
    try:
        if added := await add_from_environment(connections):
            click.echo(f"Connected {added.model} with the key in this shell's environment.")
    except Failure as failure:
        click.echo(f"The key in this shell's environment gave no model: {failure.message}", err=True)
    if name := connections.list().in_use:
        click.echo(f"Model: {name}")
    return name


async def _visit(storage: Storage, url: str, door: Door, work: Callable[[Peer, str], Awaitable[None]]) -> None:
    """Through the same tools and guard as a model. The port may be another program's later, so the grant goes again."""
    ledger, router = open_ledger(storage), Router()
    grant = Grant(kind="site", subject=url.rstrip("/"), detail="act", profile=door.profile)
    held = [e.grant for e in ledger.entries() if e.grant.model_copy(update={"detail": "act"}) == grant]
    router.listen(ASK_PROGRESS, lambda progress, host: click.echo(f"  {visible(progress.text)}"))
    ledger.add(grant)
    try:
        async with connect(router, choice=door.profile) as reached:
            await work(reached.host, url)
    finally:
        ledger.revoke(lambda entry: entry.grant == grant)
        for earlier in held:
            ledger.add(earlier)


async def _look(host: Peer, url: str) -> None:
    seen = await host.call(CALL_TOOL, AgentCall(name="app_tabs", arguments={"action": "go", "url": url}))
    if seen.error:
        raise Failure(seen.error, seen.text.removeprefix(f"{seen.error}: "))


async def _replay(host: Peer, url: str) -> None:
    outcome = await host.call(RUN_REPLAY, RunReplay(name="practice", values={"site": url.rstrip("/")}))
    if outcome.status != "completed":
        raise Failure(outcome.code, outcome.reason)
    click.echo(f"\n{visible(outcome.answer)}")


def _how_to_connect(hidden: bool) -> str:
    tabhand = "tabhand" if shutil.which("tabhand") else shlex.quote(str(Path(sys.executable).with_name("tabhand")))
    ways = [
        *([] if hidden else ["Press Tabhand's toolbar button, and choose one there."]),
        f"Set one of these and run this again: {', '.join(KEY_VARIABLES)}",
        f"{tabhand} model add local --api ollama --url http://127.0.0.1:11434 --model MODEL",
    ]
    return "\n  - ".join(["To connect a model, do one of these:", *ways])


async def _converse(url: str, door: Door) -> None:
    if not is_interactive():
        click.echo(f"\n> {_QUESTION}")
        _, status = await _ask(_QUESTION, ["--url", url], door)
        if status != "completed":
            raise Failure("not_completed", f"The run ended as {status}. `tabhand doctor` checks the model.")
        return
    click.echo(f"\n{_IDEAS}\nAn empty line ends.")
    session = ""
    while True:
        click.echo("\n> ", nl=False)
        if not (task := (await trio.to_thread.run_sync(sys.stdin.readline, abandon_on_cancel=True)).strip()):
            return
        session, _ = await _ask(task, ["--url", url, *(["--session", session] if session else [])], door)


async def _ask(task: str, options: list[str], door: Door) -> tuple[str, str]:
    """`tabhand ask`, with this terminal for its progress and approvals. Gives the session and the run's status."""
    command = [sys.executable, "-P", "-m", "tabhand_host.cli", "ask", "--json", *options, "--", task]
    environment = os.environ | {"TABHAND_PROFILE": door.profile}
    done = await trio.run_process(command, stdin=None, capture_stdout=True, check=False, env=environment)
    if not done.stdout:
        return "", "failed"  # it has said why
    result = json.loads(done.stdout)
    click.echo(visible(result["answer"]))
    return result["session"], result["status"]
