import sys
from pathlib import Path

import click
import trio
from pydantic import ValidationError

from tabhand_core.failure import Failure
from tabhand_core.protocol.chat import ASK, ASK_BEGUN, ASK_PROGRESS, Ask, Outcome
from tabhand_core.sessions.closing import INTERRUPTED
from tabhand_host.cli.output import json_option, print_json, print_text
from tabhand_host.cli.terminal import browser_options, is_interactive, note, reach, terminal_router


@click.command()
@click.argument("task")
@click.option("--url", default="", help="Start on this page. Its site may be read in this chat.")
@click.option("--session", metavar="ID", help="Go on in this chat.")
@click.option(
    "--attach",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Give the assistant a file. Repeat for more.",
)
@json_option
@browser_options
def command(
    task: str, url: str, session: str | None, files: tuple[Path, ...], as_json: bool, launch: bool, browser: str
) -> None:
    """Run one task, with progress on stderr and the answer on stdout. Exits 0 only if the run was completed."""
    try:
        paths = [str(file.absolute()) for file in files]
        ask = Ask(text=task, session=session, url=url, files=paths, interactive=is_interactive())
    except ValidationError:
        raise Failure("no_session", f"There is no chat {session!r}. `tabhand session list` shows them.") from None

    async def run() -> Outcome:
        router, begun = terminal_router(), list[str]()
        router.listen(ASK_PROGRESS, lambda progress, host: note(progress.text))
        router.listen(ASK_BEGUN, lambda chat, host: begun.append(chat.session))
        async with reach(router, launch=launch, browser=browser) as host:
            try:
                return await host.call(ASK, ask)
            except Failure as failure:
                if failure.code != "disconnected" or not begun:
                    raise
                return Outcome.model_validate({"session": begun[0], "answer": "", **INTERRUPTED})

    outcome = trio.run(run)
    if as_json:
        print_json(outcome)
    elif outcome.answer:
        print_text(outcome.answer)
    if outcome.status != "completed":
        note(" ".join(filter(None, [f"The run ended as {outcome.status}.", outcome.reason])))
        note(f'To go on: tabhand ask --session {outcome.session} "Continue"')
    sys.exit(0 if outcome.status == "completed" else 1)
