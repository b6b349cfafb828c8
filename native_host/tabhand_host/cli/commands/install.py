from pathlib import Path

import click

from tabhand_core.failure import Failure
from tabhand_host.home import Home
from tabhand_host.install.browsers import BROWSERS, BY_NAME, FAMILIES, Browser, is_usable, sandbox_advice
from tabhand_host.install.extension import extension_folder, loading_steps, refresh_extension
from tabhand_host.install.launcher import carried_variables, write_launcher
from tabhand_host.install.machine import Machine
from tabhand_host.install.registration import Registrar
from tabhand_host.local_agents import set_open
from tabhand_host.storage import Storage


@click.command()
@click.option("--browser", "name", type=click.Choice(BY_NAME, case_sensitive=False), help="Only this browser.")
@click.option(
    "--user-data-dir",
    "profile",
    type=click.Path(file_okay=False, path_type=Path),
    help="Only the browser that is started with this --user-data-dir.",
)
@click.option("--local-agents", is_flag=True, help="Let `ask`, `call`, `mcp` and `workflow run` reach the browser.")
def command(name: str | None, profile: Path | None, local_agents: bool) -> None:
    """Register the native host with your browsers, and say how to load the extension."""
    home, machine = Home.open(), Machine.here()
    profile = profile and profile.expanduser().resolve()
    browsers = _choose(machine, name, profile)
    for family in FAMILIES:
        refresh_extension(home, family)
    write_launcher(home, machine)
    if local_agents:
        set_open(Storage.open(home), True)

    refusals = []
    for browser in browsers:
        try:
            places = Registrar(home, machine).register(browser, profile)
        except Failure as refusal:  # one browser's folder must not keep the others from working
            refusals.append(refusal.message)
        else:
            click.echo(f"Registered with {browser.title}: {places[0].key or places[0].file}")
    if refusals:
        raise Failure("cannot_register", "\n".join(refusals))

    for browser in browsers if name or profile else BROWSERS:
        for advice in sandbox_advice(browser, machine):
            click.echo(advice)
    if carried := carried_variables(machine):
        click.echo(f"The host keeps this shell's {', '.join(carried)}. Install again when that changes.")
    if local_agents:
        click.echo("Programs that you run on this computer may now reach the host.")
    for family in FAMILIES:
        if kin := [browser for browser in browsers if browser.family == family]:
            click.echo(f"\nLoad the extension in {' or '.join(browser.title for browser in kin)}:")
            click.echo(loading_steps(kin[0], extension_folder(home, family)))
    click.echo("\nThen press Tabhand's toolbar button. If the panel cannot connect, run `tabhand doctor`.")


def _choose(machine: Machine, name: str | None, profile: Path | None) -> list[Browser]:
    if name:
        browser = BY_NAME[name]
        if not browser.on(machine):
            raise Failure("no_browser", f"Tabhand does not know where {browser.title} looks for hosts on this system.")
        if profile and browser.family == "firefox":
            raise Failure("bad_arguments", "One registration serves all Firefox profiles. Leave out --user-data-dir.")
        if not is_usable(browser, machine) and (advice := sandbox_advice(browser, machine)):
            raise Failure("sandboxed", advice[0])
        return [browser]
    found = [browser for browser in BROWSERS if is_usable(browser, machine)]
    if profile:
        return [browser for browser in found if browser.family == "chromium"][:1] or [BY_NAME["chromium"]]
    if not found:
        advice = [line for browser in BROWSERS for line in sandbox_advice(browser, machine)]
        remedy = " ".join(advice) or "Install Chrome, Chromium, Edge, Brave or Firefox, or name yours with --browser."
        raise Failure("no_browser", f"Found no browser that can start the host. {remedy}")
    return found
