"""Which addresses the page tools may touch at all, whatever the user has allowed."""

import re

from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import FILES, origin_of
from tabhand_core.tools.tool import Guard

_APP_ORIGIN = re.compile(r"https?://tabhand-[^.]*\.localhost\.?(:\d+)?")
_BLANK = re.compile(r"|about:(blank|newtab|home)|(chrome|edge|brave|vivaldi)://(newtab|new-tab-page|startpage)/?")


def is_blank(url: str) -> bool:
    return bool(_BLANK.fullmatch(url))


def is_reachable(origin: str | None, guard: Guard) -> bool:
    if origin == FILES:
        return guard.allows(FILES)
    return bool(origin and origin_of(origin) and not _APP_ORIGIN.fullmatch(origin))


def is_readable(origin: str, guard: Guard) -> bool:
    """Never asks."""
    return is_reachable(origin, guard) and guard.allows(origin)


def check_reachable(origin: str | None, guard: Guard) -> str:
    if origin and is_reachable(origin, guard):
        return origin
    if origin == FILES:
        raise Failure("not_allowed", "Local files are off. The user can turn file: pages on in Tabhand's settings.")
    raise Failure("unreachable_page", "Only http and https sites can be used, and never Tabhand's own pages or apps.")
