import json
import os
import shlex
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar, get_args

import click
import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.models import Api, ModelConnection, ModelDraft
from tabhand_host.providers import setup
from tabhand_host.providers.connections import Connections
from tabhand_host.providers.endpoint import MOST_KEY_CHARACTERS
from tabhand_host.providers.http import Http
from tabhand_host.providers.presets import PRESETS, local_presets
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault

T = TypeVar("T")


@click.group()
def command() -> None:
    """Connect models, and choose the one in use."""


@command.command()
@click.argument("name")
@click.option("--api", type=click.Choice(get_args(Api)), help="The dialect that the server speaks.")
@click.option("--url", help="The base that the provider's SDK takes, such as http://127.0.0.1:8080/v1.")
@click.option("--model", metavar="ID", help="The provider's id of the model.")
@click.option("--context", type=int, metavar="N", help="The window in tokens. By default the server is asked.")
@click.option("--reply", type=int, metavar="N", help="The most tokens in one reply.")
@click.option("--images/--no-images", default=None, help="Whether the model accepts images.")
@click.option("--key-env", metavar="VAR", help="The variable that holds the key. It is read now, and the key stored.")
@click.option("--key-stdin", is_flag=True, help="Read the key from a prompt or from standard input.")
def add(
    name: str,
    api: Api | None,
    url: str | None,
    model: str | None,
    context: int | None,
    reply: int | None,
    images: bool | None,
    key_env: str | None,
    key_stdin: bool,
) -> None:
    """Add a connection, or replace the one of that name. The first one added is used.

    A NAME from `tabhand model presets` needs no --api or --url.
    """
    if preset := next((preset for preset in PRESETS if preset.name == name), None):
        api, url = api or preset.api, preset.url if url is None else url
        model = model or (preset.model if url == preset.url else None)
    if api is None or url is None or not model:
        missing = [flag for flag, given in (("--api", api), ("--url", url), ("--model", model)) if not given]
        raise click.UsageError(f"Give {' and '.join(missing)}.")
    connections, key = _open(), _read_key(key_env, key_stdin)
    editing = name.strip() if name.isprintable() and connections.has(name.strip()) else ""
    draft = ModelDraft(
        name=name, api=api, url=url, model=model, context=context, reply=reply, images=images, key=key, editing=editing
    )

    connection = _over_http(lambda http: setup.save(http, connections, draft))
    click.echo(f"{'Replaced' if editing else 'Added'} {_describe(connection)}")
    if connections.list().in_use != connection.name:
        click.echo("It is not in use. `tabhand model use` chooses it.")


@command.command()
@click.argument("name", required=False)
def test(name: str | None) -> None:
    """Send one short completion to a connection, by default the one in use."""
    connections = _open()
    stored = connections.find(name)

    endpoint = trio.run(connections.endpoint_of, stored)
    trial = _over_http(lambda http: setup.try_out(http, stored.connection, endpoint))
    tools = "called the test's tool" if trial.calls_tools else f"did not call the test's tool. It said {trial.answer!r}"
    click.echo(f"{stored.connection.name} answered in {trial.seconds:.1f} s, and {tools}.")


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a list of objects.")
def list_connections(as_json: bool) -> None:
    """List the connections. A * marks the one in use."""
    listed = _open().list()
    if as_json:
        rows = [entry.model_dump() | {"in_use": entry.name == listed.in_use} for entry in listed.connections]
        click.echo(json.dumps(rows, indent=2))
        return
    for connection in listed.connections:
        click.echo(f"{'*' if connection.name == listed.in_use else ' '} {_describe(connection)}")
    if not listed.in_use:
        remedy = "`tabhand model use` chooses one" if listed.connections else "`tabhand model add` connects one"
        click.echo(f"No model is in use. {remedy}.", err=True)


@command.command()
@click.argument("name")
def use(name: str) -> None:
    """Choose the connection for new runs."""
    _open().use(name)
    click.echo(f"Using {name}.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a connection and its key."""
    connections = _open()
    trio.run(connections.remove, name)
    listed = connections.list()
    advice = " Choose another with `tabhand model use`." if listed.connections and not listed.in_use else ""
    click.echo(f"Removed {name}.{advice}")


@command.command()
def presets() -> None:
    """List the providers whose address is known."""
    for preset in PRESETS:
        click.echo(f"{preset.name:12}{preset.api:18}{preset.url}  {preset.model}".rstrip())


@command.command()
def find() -> None:
    """Look for model servers on this machine, and print the commands that connect them."""
    places = local_presets()
    servers = _over_http(lambda http: setup.find_local(http, places))
    if not servers:
        looked = ", ".join(preset.url for preset in places) or "no address"
        raise Failure("unreachable", f"No model server was found (looked at {looked}). Start one, and try again.")
    for server in servers:
        preset, models = server.preset, [model for model in server.models if model.id.isprintable()]
        click.echo(f"{preset.label}:" if models else f"{preset.label} runs at {preset.url}, but has no model yet.")
        for model in models:
            add_it = shlex.join(["tabhand", "model", "add", preset.name, "--url", preset.url, "--model", model.id])
            click.echo(f"  {add_it}{'  # cannot call tools' if model.tools is False else ''}")


def _over_http(job: Callable[[Http], Awaitable[T]]) -> T:
    async def run() -> T:
        async with Http() as http:
            return await job(http)

    return trio.run(run)


def _open() -> Connections:
    storage = Storage.open()
    return Connections(storage, Vault(storage.home))


def _read_key(variable: str | None, from_stdin: bool) -> str | None:
    if variable is not None and from_stdin:
        raise click.UsageError("Give --key-env or --key-stdin, not both.")
    if from_stdin:
        if sys.stdin.isatty():
            return str(click.prompt("Key", hide_input=True, err=True))
        return sys.stdin.readline(2 * MOST_KEY_CHARACTERS)
    if variable is None:
        return None
    if key := os.environ.get(variable, "").strip():
        return key
    # What was given may be the key itself, by way of `--key-env $VAR`.
    which = variable if variable.isidentifier() and variable.isupper() and "_" in variable else "that --key-env names"
    raise Failure("bad_key", f"The variable {which} is not set. Export the key in it, and give its name without a $.")


def _describe(connection: ModelConnection) -> str:
    facts = [f"window {connection.context:,}", f"reply {connection.reply:,}"]
    facts += ["images"] * connection.images + ["key stored"] * connection.has_key
    return f"{connection.name}: {connection.model} at {connection.url} ({connection.api}; {', '.join(facts)})"
