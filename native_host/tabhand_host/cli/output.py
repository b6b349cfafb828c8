"""How `list` commands print."""

import sys
from collections.abc import Iterable, Sequence

import click
from pydantic_core import to_json

from tabhand_core.permissions.cards import visible

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(to_json(value, indent=2))


def print_text(text: str) -> None:
    """A terminal is shown control characters, which it would otherwise obey. A file gets UTF-8."""
    click.echo(visible(text) if sys.stdout.isatty() else text.encode())


def print_rows(rows: Iterable[Sequence[str]], empty: str) -> None:
    """Aligned columns on stdout. With no rows, `empty` goes to stderr."""
    table = [[visible(" ".join(cell.split())) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    if not table:
        click.echo(empty, err=True)
