"""`app_read_logs`."""

from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator, Field

from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.credentials import without_credentials
from tabhand_core.browser.reach import is_readable
from tabhand_core.browser.tab import Tab
from tabhand_core.failure import Failure
from tabhand_core.protocol import inspection as wire
from tabhand_core.protocol.browser import TabId
from tabhand_core.tools.tool import Arguments, Call, Guard, Result, Tool, Untrusted

DESCRIPTION = "Newest console messages and errors, or requests."
DEFAULT_LIMIT, MOST_LIMIT = 30, 1_000
SHOWN_CHARS = 1_000
_SAME_LEVEL = {"log": "info", "warning": "warn", "verbose": "debug"}

Level = Annotated[wire.LogLevel, BeforeValidator(lambda level: _SAME_LEVEL.get(str(level), level))]


class LogsArguments(Arguments):
    kind: wire.LogKind = "console"
    levels: list[Level] | None = None
    limit: int | None = Field(None, ge=1)
    tab: str | None = None


async def _read_logs(arguments: LogsArguments, call: Call, browsing: Browsing) -> Result:
    tab, guard = await browsing.tab(arguments.tab), call.guard
    await _permit(tab, guard)
    capturing = arguments.kind == "network" or await tab.attach()
    origins = (await tab.ask(wire.LIST_LOG_ORIGINS, TabId(tab=tab.id))).origins
    query = wire.LogQuery(
        tab=tab.id,
        sites={origin: guard.private_selectors(origin) for origin in origins if is_readable(origin, guard)},
        kind=arguments.kind,
        levels=arguments.levels or [],
        limit=min(arguments.limit or DEFAULT_LIMIT, MOST_LIMIT),
    )
    page = await tab.ask(wire.READ_LOGS, query)
    for origin in {origin for entry in page.entries for origin in entry.origins}:
        guard.note_read(origin)
    parts: list[str | Untrusted] = [f"{_state(page, capturing)} {_counts(page)}"]
    if page.entries:
        parts.append(Untrusted("\n".join(map(_line, page.entries))))
    return Result(parts, f"Read the {arguments.kind} log")


async def _permit(tab: Tab, guard: Guard) -> None:
    """A page that failed to load has no document, and its log tells why."""
    try:
        await (await tab.top()).permit(guard, "read", "Read the page's logs")
    except Failure as failure:
        if not (failure.code == "unreachable_page" and tab.load_error):
            raise


def _state(page: wire.LogPage, capturing: bool) -> str:
    if not capturing or page.since is None:
        return "Capture is off: the console needs the debugger, which this browser or tab does not give."
    pause = f", with a pause until {_clock(page.resumed)}" if page.resumed else ""
    return f"Capture is on since {_clock(page.since)}{pause}."


def _counts(page: wire.LogPage) -> str:
    shown = len(page.entries)
    counts = [f"The newest {shown} of {page.matching}." if shown < page.matching else f"Entries: {shown}."]
    if page.withheld:
        counts.append(f"Left out, from sites not allowed: {page.withheld}.")
    if page.dropped:
        counts.append(f"Too old to keep: {page.dropped}.")
    return " ".join(counts)


def _line(entry: wire.LogEntry) -> str:
    text = without_credentials(entry.text)
    text = text[:SHOWN_CHARS] + "…" * (len(text) > SHOWN_CHARS)
    # Further lines are indented, so that a message cannot pass for several entries.
    return f"{_clock(entry.at)} {entry.level} " + "\n  ".join(line.strip() for line in text.splitlines())


def _clock(milliseconds: float) -> str:
    return datetime.fromtimestamp(milliseconds / 1_000).astimezone().strftime("%H:%M:%S")


def logs_tool(browser: Browser) -> Tool[LogsArguments]:
    return Tool("app_read_logs", DESCRIPTION, LogsArguments, browser.serve(_read_logs))
