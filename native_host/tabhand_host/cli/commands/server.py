import webbrowser
from pathlib import Path
from typing import BinaryIO

import click
import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.sites import Grant
from tabhand_host.cli.output import json_option, print_json, print_rows
from tabhand_host.cli.terminal import is_interactive, note
from tabhand_host.mcp.check import check_server, count_tools
from tabhand_host.mcp.settings import Address, Listing, NewServer, ServerSettings
from tabhand_host.mcp.typed import MOST_IMPORT_BYTES, read_import, read_pairs
from tabhand_host.site_settings import open_ledger
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault


@click.group()
def command() -> None:
    """MCP servers. Adding one turns its tools on."""


@command.command()
@click.argument("name")
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--url", default="", help="A streamable HTTP server, in place of a command.")
@click.option("--env", multiple=True, metavar="NAME=VALUE", help="A variable for the command.")
@click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="A header for the URL.")
@click.option("--client-id", default="", help="Of an OAuth application that you registered by hand.")
@click.option("--client-secret", default="", envvar="TABHAND_CLIENT_SECRET", show_envvar=True, help="Its secret.")
@click.option("--issuer", default="", metavar="URL", help="Where it is registered, if the server does not say.")
def add(
    name: str, words: tuple[str, ...], url: str, env: tuple[str, ...], header: tuple[str, ...], **oauth: str
) -> None:
    """Add a server, and connect once to see its tools."""
    if bool(words) == bool(url):
        raise click.UsageError("Give either a command after -- or --url.")
    if (env and url) or (header and words):
        raise click.UsageError("--env goes with a command, and --header with --url.")
    pairs = {"env": read_pairs(env, "="), "headers": read_pairs(header, ":")}
    _add([NewServer(name, Address.model_validate({"command": words, "url": url, **pairs, **oauth}))])


@command.command("import")
@click.argument("file", type=click.File("rb"))
def import_file(file: BinaryIO) -> None:
    """Add the servers of an `mcpServers` JSON FILE: all of them, or on a fault none."""
    servers, settings = read_import(file.read(MOST_IMPORT_BYTES + 1), Path(file.name).resolve().parent), _settings()
    for new in servers[:]:
        held = settings.shelf.get(new.name)
        if held and trio.run(settings.address, held).model_copy(update={"token_key": ""}) == new.address:
            note(f"{new.name} is there already.")
            servers.remove(new)
    _add(servers)


@command.command("list")
@json_option
def list_servers(as_json: bool) -> None:
    """Show the servers, with the tools that each had when it last ran."""
    settings = _settings()
    servers = [
        (server, [tool["name"] for tool in (settings.listings.get(server.id) or Listing()).tools])
        for server in settings.shelf.items().values()
    ]
    if as_json:
        print_json(
            [held.model_dump(include={"name", "where", "enabled"}) | {"tools": tools} for held, tools in servers]
        )
    else:
        rows = ((held.name, held.where, count_tools(len(tools)) if held.enabled else "off") for held, tools in servers)
        print_rows(rows, "There are no servers.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a server, with its credentials and permissions."""
    trio.run(_settings().remove, name)


@command.command()
@click.argument("name")
def login(name: str) -> None:
    """Connect to a server, and sign in if it asks for that."""
    settings = _settings()
    click.echo(f"{name}: {trio.run(check_server, settings, settings.get(name), _open_page)}")


@command.command()
@click.argument("name")
@click.argument("tool")
def allow(name: str, tool: str) -> None:
    """Let a server's TOOL run without asking."""
    settings = _settings()
    open_ledger(settings.storage).set_rule(Grant(kind="tool", subject=settings.get(name).name, detail=tool))


def _settings() -> ServerSettings:
    storage = Storage.open()
    return ServerSettings(storage, Vault(storage.home))


def _add(servers: list[NewServer]) -> None:
    settings = _settings()

    async def add_one(new: NewServer) -> None:
        server, open_page = await settings.add(new), _open_page if is_interactive() else None
        try:
            click.echo(f"{server.name}: {await check_server(settings, server, open_page) if server.enabled else 'off'}")
        except Failure as failure:
            note(f"{server.name} is added, but cannot be used yet. {failure.message}")

    async def add_all() -> None:
        async with trio.open_nursery() as nursery:
            for new in servers:
                nursery.start_soon(add_one, new)

    for new in servers:
        settings.check(new)
    trio.run(add_all)


async def _open_page(url: str) -> None:
    note(f"Sign in at {url}")
    # Some browsers do not return until they are closed.
    trio.lowlevel.start_thread_soon(lambda: webbrowser.open(url), lambda outcome: None)
