import click

from tabhand_host.home import Home
from tabhand_host.install.browsers import BY_NAME
from tabhand_host.install.extension import refresh_extension


@click.command()
@click.option("--browser", "name", type=click.Choice(BY_NAME, case_sensitive=False), default="chromium", metavar="NAME")
def command(name: str) -> None:
    """Print the folder of the built extension. It stays the same across upgrades."""
    click.echo(refresh_extension(Home.open(), BY_NAME[name].family))
