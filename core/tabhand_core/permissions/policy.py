"""Decides what a call still lacks. Data in, data out."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tabhand_core.failure import Failure
from tabhand_core.permissions.carrying import composed_arguments, is_composed
from tabhand_core.permissions.needs import Confirm, Need, RunScript, Send, UseServerTool, UseSite
from tabhand_core.permissions.origins import FILES, is_public, origin_of
from tabhand_core.permissions.standing import Standing
from tabhand_core.protocol.approvals import CardLine
from tabhand_core.protocol.sites import Grant

_CONFIRM_REASONS = {
    "pay": "This looks like a payment.",
    "delete": "This looks like it deletes something.",
    "password": "This sends a password.",
}


@dataclass(frozen=True)
class Situation:
    standing: Standing
    sources: Sequence[str]  # the places that the session has read from
    user_words: Sequence[str]
    read_only: bool


@dataclass(frozen=True)
class Lack:
    line: CardLine
    grants: tuple[Grant, ...]  # what would settle it for good; none if it must be asked each time


def lacks(need: Need, situation: Situation) -> Iterator[Lack]:
    """Raises `not_allowed` for what no answer could allow."""
    _refuse_outright(need, situation)
    standing = situation.standing
    match need:
        case UseSite(origin, level, what):
            if not standing.allows(origin, level) and not reaches_by_link(need, standing):
                yield Lack(CardLine(text=f"{what} · {origin}"), (Grant(kind="site", subject=origin, detail=level),))
        case Confirm(origin, control, reason, row):
            if not standing.confirms(origin, control):
                text = f"{_CONFIRM_REASONS[reason]} It uses this control on {origin}:"
                line = CardLine(text=text, quote=f"{control} · {row}" if row else control)
                yield Lack(line, (Grant(kind="control", subject=origin, detail=control),))
        case Send(destination, text):
            if is_composed(text, situation.user_words):
                yield from _carrying(destination, text, situation)
        case RunScript(origin, code, near_secret):
            if near_secret:
                yield Lack(CardLine(text=f"Run a script on {origin}, where it could read your secret:", quote=code), ())
            elif not standing.allows(origin, "script"):
                line = CardLine(text=f"Run a script on {origin}:", quote=code)
                yield Lack(line, (Grant(kind="site", subject=origin, detail="script"),))
            yield from _carrying(origin, code, situation)
        case UseServerTool(server, tool, arguments):
            if not need.read_only and not standing.runs_tool(server, tool):
                line = CardLine(text=f"Use the tool {tool} of the server {server}:", quote=arguments)
                yield Lack(line, (Grant(kind="tool", subject=server, detail=tool),))
            if need.by_model and composed_arguments(arguments, need.schema_words, situation.user_words):
                yield from _carrying(f"server:{server}", arguments, situation)


def reaches_by_link(need: UseSite, standing: Standing) -> bool:
    return need.by_link and need.level == "read" and standing.follows_links() and is_public(need.origin)


def command_for(grant: Grant) -> str:
    """The command that gives this grant."""
    if grant.kind == "tool":
        return shlex.join(["tabhand", "server", "allow", grant.subject, grant.detail])
    option = {"site": "--level", "control": "--control", "carry": "--from"}[grant.kind]
    return shlex.join(["tabhand", "site", "allow", grant.subject, option, grant.detail])


def _carrying(destination: str, text: str, situation: Situation) -> Iterator[Lack]:
    if sources := [source for source in situation.sources if not situation.standing.carries(source, destination)]:
        line = CardLine(text=f"Send this to {destination}. It may hold data from {', '.join(sources)}:", quote=text)
        yield Lack(line, tuple(Grant(kind="carry", subject=destination, detail=source) for source in sources))


def _refuse_outright(need: Need, situation: Situation) -> None:
    if isinstance(need, UseSite | Confirm | RunScript):
        origin = need.origin
        if origin_of(origin) != origin:
            raise Failure("not_allowed", "Only http and https pages can be reached.")
        if situation.standing.denies(origin):
            raise Failure("not_allowed", f"The user has blocked {origin}. `tabhand site forget {origin}` lifts that.")
        if origin == FILES and not situation.standing.allows(FILES, "read"):
            raise Failure(
                "not_allowed", "Local files are off. `tabhand site allow file:// --level read` turns them on."
            )
    if situation.read_only and _changes_things(need):
        raise Failure("not_allowed", "This chat is read-only. The user can turn that off in the panel.")


def _changes_things(need: Need) -> bool:
    match need:
        case UseSite():
            return need.level != "read"
        case UseServerTool():
            return not need.read_only
    return not isinstance(need, Send)
