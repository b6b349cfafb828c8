from contextlib import ExitStack
from functools import partial

import click
import psutil
import trio

from tabhand_core.permissions.cards import visible
from tabhand_host.install.launch import OwnBrowser, hand_over, own_browser
from tabhand_host.install.machine import Machine
from tabhand_host.practice.garden import Entry
from tabhand_host.practice.server import practice_site


@click.command()
@click.argument("url", required=False)
@click.option("--headless", is_flag=True, help="With no window, for `ask`, `call` and `mcp`.")
@click.option("--practice", is_flag=True, help="Serve the practice site, and open it.")
def command(url: str | None, headless: bool, practice: bool) -> None:
    """Open a browser on a profile of its own, with the extension loaded and the host registered."""
    if url and practice:
        raise click.UsageError("Give a URL or --practice, not both.")
    in_terminal = not headless and not Machine.here().has_display
    if in_terminal:
        click.echo("There is no display, so the browser runs headless.")
    with ExitStack() as stack:
        if practice:
            url = f"{stack.enter_context(practice_site(_confirm)).origin}/"
            click.echo(f"Practice site: {url}")
        try:
            trio.run(partial(_run, url, headless=headless, practice=practice, in_terminal=in_terminal))
        except* KeyboardInterrupt:
            click.echo()


async def _run(url: str | None, *, headless: bool, practice: bool, in_terminal: bool) -> None:
    hidden = headless or in_terminal
    page = None if practice else url  # the tour opens the practice site in the blank tab
    # A window's first page can hang if the extension loads meanwhile, so it is opened once that is done.
    async with own_browser(page if hidden else None, hidden) as running:
        unshown = (page and not hidden) if running.process else (page or not hidden)
        if unshown:
            await hand_over(running, url)
        state = "is running" if running.process else "was running already"
        click.echo(f"{running.door.browser} {state}, with Tabhand connected.")
        if url and practice:
            from tabhand_host.practice.tour import give_tour

            await give_tour(url, running.door, hidden=hidden, converse=in_terminal)
            if in_terminal:
                return
        if running.process or practice:
            click.echo("Press Ctrl-C to stop.")
            await _until_closed(running)


async def _until_closed(running: OwnBrowser) -> None:
    if running.process:
        await running.process.wait()
        return
    while psutil.pid_exists(running.door.pid):  # noqa: ASYNC110 - only a parent can wait on a process
        await trio.sleep(1)


def _confirm(entry: Entry) -> None:
    click.echo(visible(f"The practice site received: name {entry.name!r}, email {entry.email!r}, size {entry.size}."))
