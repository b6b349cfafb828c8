import importlib
import os
import pkgutil
import sys

import click

from tabhand_core.failure import Failure
from tabhand_host import VERSION
from tabhand_host.cli import commands


class Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        command.name = cmd_name
        return command


@click.group("tabhand", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def tabhand() -> None:
    """An assistant that reads and works the pages in your browser."""


def _check_text(arguments: list[str]) -> None:
    try:
        "".join(arguments).encode()
    except UnicodeEncodeError:
        raise Failure("bad_params", "An argument is not UTF-8. Set the terminal to it, or rename the file.") from None


def main() -> None:
    os.umask(0o077)
    try:
        _check_text(sys.argv[1:])
        tabhand()
    except* Failure as group:
        click.echo(f"tabhand: {Failure.first_in(group)}", err=True)
    sys.exit(1)  # click exits by itself in every other case
