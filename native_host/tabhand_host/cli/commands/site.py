import click

from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import FILES, parse_pattern
from tabhand_core.permissions.standing import LEVELS
from tabhand_core.protocol.sites import Grant
from tabhand_host.cli.output import json_option, print_json, print_rows
from tabhand_host.site_settings import open_ledger, set_selectors
from tabhand_host.storage import Storage


@click.group()
def command() -> None:
    """Lasting site permissions. The port of an ORIGIN may be `*`."""


@command.command()
@click.argument("origin")
@click.option("--level", type=click.Choice(LEVELS), help="Each level includes those before it.")
@click.option("--control", metavar="NAME", help="Press this control without a confirmation.")
@click.option("--from", "source", metavar="PLACE", help="Send data from an origin, server:NAME or file:NAME here.")
def allow(origin: str, level: str | None, control: str | None, source: str | None) -> None:
    """Allow something on a site for good."""
    place, rules = _place(origin), []
    if level:
        rules.append(Grant(kind="site", subject=parse_pattern(origin), detail=level))
    if control is not None:
        rules.append(Grant(kind="control", subject=place, detail=control))
    if source:
        rules.append(Grant(kind="carry", subject=place, detail=_place(source)))
    if not rules:
        raise click.UsageError("Say what to allow, such as --level read.")
    ledger = open_ledger(Storage.open())
    for rule in rules:
        ledger.set_rule(rule)
    print_rows(map(_row, rules), "")


@command.command()
@click.argument("origin")
def deny(origin: str) -> None:
    """Block a site: it is never read, and never asked about."""
    open_ledger(Storage.open()).set_rule(rule := Grant(kind="deny", subject=parse_pattern(origin)))
    print_rows([_row(rule)], "")


@command.command()
@click.argument("origin")
def forget(origin: str) -> None:
    """Remove every grant and block of a site."""
    if not open_ledger(Storage.open()).forget(_place(origin)):
        raise Failure("no_site", f"Nothing is stored for {_place(origin)}. `tabhand site list` shows what is.")


@command.command()
@click.argument("origin")
@click.argument("selectors", nargs=-1)
def hide(origin: str, selectors: tuple[str, ...]) -> None:
    """Treat what the CSS SELECTORS match as sensitive. They replace the site's earlier ones."""
    set_selectors(Storage.open(), origin, list(selectors))


@command.command("list")
@json_option
def list_grants(as_json: bool) -> None:
    """Show what is allowed and blocked."""
    grants = [entry.grant for entry in open_ledger(Storage.open()).entries()]
    if as_json:
        print_json(grants)
    else:
        print_rows(map(_row, grants), "Nothing is allowed yet.")


def _place(typed: str) -> str:
    return typed if typed.startswith(("server:", "file:")) and not typed.startswith(FILES) else parse_pattern(typed)


def _row(grant: Grant) -> tuple[str, str, str]:
    what = {
        "site": grant.detail,
        "deny": "blocked",
        "files": "read",
        "carry": f"data from {grant.detail or 'anywhere'}",
    }.get(grant.kind, f"{grant.kind} {grant.detail}")
    scope = f"session {grant.session}" if grant.session else f"profile {grant.profile}" if grant.profile else "always"
    return grant.subject or FILES, what, scope
