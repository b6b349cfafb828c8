import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import trio
from pydantic import ValidationError

from tabhand_core.failure import Failure
from tabhand_core.protocol import workflows as wire
from tabhand_core.protocol.base import Method, P, R
from tabhand_core.protocol.chat import ASK_PROGRESS, Outcome
from tabhand_host.cli.output import json_option, print_json, print_rows, print_text
from tabhand_host.cli.terminal import browser_options, is_interactive, note, reach, terminal_router
from tabhand_host.storage import Storage

if TYPE_CHECKING:
    from tabhand_host.workflows.library import Library

_VERDICT = click.Choice(["skip", "send"])


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in given]
    if not all(equals for _, equals, _ in pairs) or len({key for key, _, _ in pairs}) < len(pairs):
        raise click.BadParameter(f"write it as {option.metavar}, once for each.")
    try:
        "".join(given).encode()
    except UnicodeEncodeError:
        raise click.BadParameter("it must be UTF-8.") from None
    return {key: value for key, _, value in pairs}


set_option = click.option(
    "--set", "values", multiple=True, metavar="KEY=VALUE", callback=_pairs, help="A parameter's value. Repeat for more."
)
session_option = click.option("--session", required=True, metavar="ID", help="As `tabhand session list` shows it.")


@click.group()
def command() -> None:
    """Save a run as a workflow, and replay it with no model."""


@command.command()
@click.argument("name")
@session_option
@click.option("--replace", is_flag=True, help="Replace a workflow of that name.")
def save(name: str, session: str, replace: bool) -> None:
    """Turn a chat's last run into a workflow, and print the path of its file."""
    saved = _library().save(_in_session(wire.SaveWorkflow, session, name=name, replace=replace))
    parameters = ", ".join(saved.workflow.parameters) or "none"
    for line in [f"Saved {name}. Steps: {saved.workflow.steps}. Parameters: {parameters}.", *saved.notes]:
        note(line)
    print_text(saved.workflow.file)


@command.command()
@click.argument("name")
@set_option
@click.option("--rows", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Run once for each row.")
@click.option("--column", "columns", multiple=True, metavar="KEY=COLUMN", callback=_pairs, help="A parameter's column.")
@click.option("--unknown", type=_VERDICT, help="For rows that were begun and not seen to end.")
@click.option("--repeated", type=_VERDICT, help="For rows that a finished run has sent.")
@json_option
@browser_options
def run(name: str, rows: Path | None, as_json: bool, launch: bool, browser: str, **wishes: Any) -> None:
    """Replay a workflow. Exits 0 only if every step held."""
    _library().open(name)  # a bad file is named with no browser
    if rows:
        from tabhand_host.tables.reading import read_table

        for line in read_table(rows).notes:
            note(line)
    wish = wire.RunReplay(name=name, rows=str(rows.absolute()) if rows else "", interactive=is_interactive(), **wishes)
    _report(_call(wire.RUN_REPLAY, wish, launch, browser), as_json)


@command.command()
@session_option
@click.option("--keep", is_flag=True, help="Write what the assistant did into the workflow, and go on with the replay.")
@json_option
@browser_options
def repair(session: str, keep: bool, as_json: bool, launch: bool, browser: str) -> None:
    """Hand the step at which a replay stopped to the assistant. Run it again with --keep if it did well."""
    wish = _in_session(wire.Mending, session, interactive=is_interactive())
    outcome = _call(wire.KEEP_REPAIR if keep else wire.REPAIR, wish, launch, browser)
    if outcome.status == "completed" and not keep:
        note(f"To keep that and go on: tabhand workflow repair --session {session} --keep")
    _report(outcome, as_json)


@command.command()
@click.argument("name")
@click.argument("cron")
@set_option
@browser_options
def schedule(name: str, cron: str, values: dict[str, str], launch: bool, browser: str) -> None:
    """Replay a workflow at the times of CRON, such as '30 9 * * mon-fri', in this browser. 'off' ends that."""
    from tabhand_host.workflows.timetable import Timetable

    library = _library()
    if cron == "off":
        if not Timetable(library.storage).remove(name):
            raise Failure("no_schedule", f"{name} has no schedule.")
        return
    library.open(name)
    wish = wire.NewSchedule(name=name, cron=cron, values=values, interactive=is_interactive())
    print_text(_times(_call(wire.SCHEDULE, wish, launch, browser)))


@command.command("list")
@json_option
def list_workflows(as_json: bool) -> None:
    """Show the workflows, their parameters and their schedules."""
    views = _library().views()
    if as_json:
        return print_json(views)
    rows = (
        [view.name, " ".join(view.parameters), view.fault or view.description, " ".join(map(_times, view.schedules))]
        for view in views
    )
    return print_rows(rows, "There are no workflows.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a workflow, with its schedules and its memory of the rows that it has sent."""
    _library().remove(name)


def _library() -> "Library":
    from tabhand_host.workflows.library import Library

    return Library(Storage.open())


def _in_session(kind: Callable[..., P], session: str, **fields: object) -> P:
    try:
        return kind(session=session, **fields)
    except ValidationError:
        raise Failure("no_session", f"There is no chat {session!r}. `tabhand session list` shows them.") from None


def _call(method: Method[P, R], params: P, launch: bool, browser: str) -> R:
    async def call() -> R:
        router = terminal_router()
        router.listen(ASK_PROGRESS, lambda progress, host: note(progress.text))
        async with reach(router, launch=launch, browser=browser) as host:
            return await host.call(method, params)

    return trio.run(call)


def _times(schedule: wire.ScheduleView) -> str:
    return f"{schedule.meaning}; next on {datetime.fromtimestamp(schedule.due):%Y-%m-%d at %H:%M}."


def _report(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        print_json(outcome)
    elif outcome.answer:
        print_text(outcome.answer)
    if outcome.status != "completed":
        note(outcome.reason or f"The run ended as {outcome.status}.")
    if outcome.code in ("not_found", "ambiguous", "check_failed", "covered", "disabled"):
        note(f"To hand that step to the assistant: tabhand workflow repair --session {outcome.session}")
    sys.exit(0 if outcome.status == "completed" else 1)
