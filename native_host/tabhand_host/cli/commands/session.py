from datetime import datetime

import click

from tabhand_core.protocol.chat import SessionQuery
from tabhand_core.sessions.export import FORMATS
from tabhand_host.cli.output import json_option, print_json, print_rows, print_text
from tabhand_host.storage import Storage
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore


@click.group()
def command() -> None:
    """Stored chats."""


@command.command("list")
@click.option("--search", default="", metavar="WORDS", help="Only the chats that hold these words.")
@json_option
def list_sessions(search: str, as_json: bool) -> None:
    """Show the chats, the newest first."""
    listed = _open()[0].listing(SessionQuery.model_construct(search=search, limit=1 << 31)).sessions
    if as_json:
        print_json([entry.session.model_dump() | {"excerpt": entry.excerpt} for entry in listed])
        return
    rows = (
        (e.session.id, f"{datetime.fromtimestamp(e.session.updated):%Y-%m-%d %H:%M}", e.session.title, e.excerpt)
        for e in listed
    )
    print_rows(rows, "No chat matches." if search else "There are no chats yet.")


@command.command()
@click.argument("session", metavar="ID")
@json_option
def show(session: str, as_json: bool) -> None:
    """Print every record, and each run's status and usage."""
    _print(session, "json" if as_json else "markdown")


@command.command()
@click.argument("session", metavar="ID")
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="markdown", show_default=True)
@json_option
def export(session: str, form: str, as_json: bool) -> None:
    """Write a chat to stdout."""
    _print(session, "json" if as_json else form)


@command.command()
@click.argument("session", metavar="ID")
@click.argument("title")
def rename(session: str, title: str) -> None:
    """Give a chat another title."""
    sessions, _ = _open()
    sessions.change(sessions.existing(session).id, title=title)


@command.command()
@click.argument("session", metavar="ID")
def delete(session: str) -> None:
    """Remove a chat with its files, for good."""
    sessions, _ = _open()
    sessions.delete(sessions.existing(session).id)


def _open() -> tuple[SessionStore, RunStore]:
    storage = Storage.open()
    runs = RunStore(storage)
    runs.settle()
    return SessionStore(storage), runs


def _print(session: str, form: str) -> None:
    sessions, runs = _open()
    info = sessions.existing(session)
    records = list(sessions.records(session))  # before the runs, as another may start meanwhile
    print_text(FORMATS[form].write(info, runs.of_session(session), records).rstrip("\n"))
