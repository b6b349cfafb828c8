import io
import sys

import click

from tabhand_core.permissions.secret_values import LONGEST
from tabhand_core.protocol.sites import NewSecret
from tabhand_host.cli.output import json_option, print_json, print_rows
from tabhand_host.site_settings import SecretIndex
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault


@click.group()
def command() -> None:
    """Secrets, which the model types as {{secret:NAME}} and never sees."""


@command.command("set")
@click.argument("name")
@click.option("--site", required=True, metavar="ORIGIN", help="The only site where it is filled in.")
def set_secret(name: str, site: str) -> None:
    """Store a secret, read from a prompt or stdin."""
    if sys.stdin.isatty():
        value = click.prompt("Secret", hide_input=True, err=True)
    else:
        value = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig").read(2 * LONGEST).rstrip("\r\n")
    storage = Storage.open()
    index, vault = SecretIndex(storage), Vault(storage.home)
    entry, secret = index.prepare(NewSecret(name=name, site=site, value=value))
    vault.put(entry, value)
    for replaced in index.add(entry, secret):
        vault.remove(replaced)


@command.command("list")
@json_option
def list_secrets(as_json: bool) -> None:
    """Show the secrets' names and sites."""
    secrets = list(SecretIndex(Storage.open()).shelf.items().values())
    if as_json:
        print_json(secrets)
    else:
        print_rows(((secret.name, secret.site) for secret in secrets), "There are no secrets.")


@command.command()
@click.argument("name")
@click.option("--site", metavar="ORIGIN", help="Only this site's secret of that name.")
def remove(name: str, site: str | None) -> None:
    """Remove a secret."""
    storage = Storage.open()
    for entry in SecretIndex(storage).remove(name, site):
        Vault(storage.home).remove(entry)
