import click

from tabhand_core.failure import Failure
from tabhand_host.home import Home
from tabhand_host.install.launcher import running_hosts
from tabhand_host.install.machine import Machine
from tabhand_host.install.purge import purge
from tabhand_host.install.registration import Registrar


@click.command()
@click.option("--purge", "purging", is_flag=True, help="Also delete chats, settings, keys and secrets.")
def command(purging: bool) -> None:
    """Remove the native host's registration from every browser."""
    home = Home.open()
    if purging and running_hosts(home):
        raise Failure("in_use", "A browser is using the data. Quit it, or remove the extension, and try again.")
    removed = Registrar(home, Machine.here()).unregister()
    click.echo("\n".join(f"Removed {place.key or place.file}" for place in removed) or "Nothing was registered.")
    if not purging:
        click.echo(f"Your data stays in {home.root}. `tabhand uninstall --purge` deletes it.")
    elif left := purge(home):
        names = ", ".join(path.name for path in left[:8]) + "…" * (len(left) > 8)
        click.echo(f"Deleted what Tabhand made in {home.root}. Left what it did not make: {names}")
    else:
        click.echo(f"Deleted {home.root}.")
    click.echo("Remove the extension on your browser's extensions page.")
