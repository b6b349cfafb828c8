"""What the commands that reach a browser share: their options, and answering approvals in a terminal."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar

import click
import trio

from tabhand_core.permissions.cards import visible
from tabhand_core.protocol.approvals import ASK_TERMINAL, Card, Question, Reply, Waiting
from tabhand_core.protocol.peer import Peer, Router
from tabhand_core.protocol.tools import TOOL_PROGRESS
from tabhand_host.cli.connect import connect, open_doors
from tabhand_host.home import Home

F = TypeVar("F", bound=Callable[..., Any])


def browser_options(command: F) -> F:
    """Adds `launch` and `browser`, the arguments of `reach`."""
    launch = click.option("--launch", is_flag=True, help="Use the browser of `tabhand start`, starting it if needed.")
    browser = click.option("--browser", default="", metavar="NAME", help="Choose a browser by its name or profile id.")
    return launch(browser(command))


@asynccontextmanager
async def reach(router: Router, *, launch: bool, browser: str) -> AsyncIterator[Peer]:
    async with AsyncExitStack() as stack:
        if launch:
            from tabhand_host.install.launch import own_browser

            await stack.enter_async_context(own_browser())
        reached = await stack.enter_async_context(connect(router, choice=browser, own=launch))
        if len(doors := open_doors(Home.open())) > 1 or sys.stderr.isatty():
            others = [door.name for door in doors if door != reached.door]
            choice = f" Also open: {', '.join(others)}; choose with --browser." if others else ""
            note(f"Using {reached.door.name}.{choice}")
        yield reached.host


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def terminal_router() -> Router:
    """Shows progress on stderr, and puts the host's questions to the user."""

    async def answer(waiting: Waiting, host: Peer) -> Reply:
        return Reply(id=waiting.id, answer=await trio.to_thread.run_sync(_prompt, waiting.ask, abandon_on_cancel=True))

    router = Router()
    router.handle(ASK_TERMINAL, answer)
    router.listen(TOOL_PROGRESS, lambda progress, host: note(progress.text))
    return router


def note(text: str) -> None:
    click.secho(visible(text), err=True, dim=True)


def _prompt(ask: Card | Question) -> str:
    if isinstance(ask, Question):
        typed = _choose(visible(ask.text), [visible(option) for option in ask.options], "Answer")
        return ask.options[typed] if isinstance(typed, int) else typed
    # Every line from a page is indented behind a bar, so that it cannot pass for one of the choices.
    lines = [f"{line.text}\n{line.quote}".strip().replace("\n", "\n  │   ") for line in ask.lines]
    labels = [f"{choice.label}. {choice.note}" if choice.note else choice.label for choice in ask.choices]
    typed = _choose("\n  │ ".join([click.style(ask.title, bold=True), *lines]), labels, "Number (Enter refuses)")
    return ask.choices[typed].answer if isinstance(typed, int) else "no"


def _choose(heading: str, options: list[str], prompt: str) -> int | str:
    numbered = {str(index + 1): index for index in range(len(options))}
    click.echo("\n".join([heading, *(f"  {number}. {options[index]}" for number, index in numbered.items())]), err=True)
    click.echo(f"{prompt}: ", err=True, nl=False)
    typed = sys.stdin.readline().strip()
    return numbered.get(typed, typed)
