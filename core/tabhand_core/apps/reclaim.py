"""Which hidden pages go, and when."""

from collections.abc import Collection, Iterable

from tabhand_core.apps.lifecycle import Phase
from tabhand_core.apps.page import Page

MOST_LIVE_PAGES = 64
MOST_SESSIONS = 30
HIDDEN_SECONDS = 5 * 60
RETAINED_FREELY = 4
RETAINED_IDLE_SECONDS = 30 * 60


def expiries(pages: Collection[Page]) -> dict[Page, float]:
    """The time at which each page goes, if nothing changes until then."""
    ordinary = {page: page.seen_at + HIDDEN_SECONDS for page in spare(pages)}
    retained = [page for page in pages if page.instance and page.retained]
    idle = sorted(filter(_is_idle, retained), key=lambda page: page.active_at)
    surplus = idle[: max(0, len(retained) - RETAINED_FREELY)]
    return ordinary | {page: page.active_at + RETAINED_IDLE_SECONDS for page in surplus}


def spare(pages: Iterable[Page]) -> list[Page]:
    """Those that may go early to make room, the longest hidden first."""
    return sorted((page for page in pages if _is_idle(page) and not page.retained), key=lambda page: page.seen_at)


def spare_session(pages: Collection[Page]) -> str | None:
    """The least recently used one among those whose pages can all go."""
    spared = set(spare(pages))
    needed = {page.key.session for page in pages if page.instance and page not in spared}
    used: dict[str, float] = {}
    for page in pages:
        if page.key.session not in needed:
            used[page.key.session] = max(page.seen_at, used.get(page.key.session, page.seen_at))
    return min(used, key=used.__getitem__, default=None)


def _is_idle(page: Page) -> bool:
    instance = page.instance
    return instance is not None and instance.phase is Phase.LIVE and not instance.busy and not page.shown
