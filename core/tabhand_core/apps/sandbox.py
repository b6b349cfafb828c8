"""The origin that a page runs on, and the response headers that fence it in."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass

_APP_HOST = r"tabhand-app-[0-9a-f]{32}\.localhost"
_APP_ORIGIN = re.compile(rf"(?:http|ws)s?://(?:[^/]*\.)?{_APP_HOST}\.?(?::[\d*]+)?")
_SOURCE = re.compile(
    r"(?:(?P<scheme>(?:http|ws)s?)://)?(?P<host>(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)"
    r"(?P<port>:(?:\d{1,5}|\*))?(?P<path>/[\w./~%@+-]*)?",
    re.ASCII | re.IGNORECASE,
)
MOST_SOURCES = 100  # of each kind


def new_app_host() -> str:
    """One label under `localhost` is a site of its own, so the browser gives it its own process and storage."""
    return f"tabhand-app-{secrets.token_hex(16)}.localhost"


def is_app_origin(origin: str) -> bool:
    return bool(_APP_ORIGIN.fullmatch(origin))


def sources(declared: object) -> tuple[str, ...]:
    """Those of a resource's declared domains that name hosts. A keyword, `*` or `*.com` widens nothing."""
    kept = set()
    for entry in declared[:MOST_SOURCES] if isinstance(declared, list) else ():
        if not (isinstance(entry, str) and len(entry) <= 300 and (match := _SOURCE.fullmatch(entry.strip()))):
            continue
        origin = f"{match['scheme'] or 'https'}://{match['host']}{match['port'] or ''}".lower()
        whole_top_level = match["host"].startswith("*.") and match["host"].count(".") < 2
        if not whole_top_level and not is_app_origin(origin):
            kept.add(origin + (match["path"] or ""))
    return tuple(sorted(kept))


@dataclass(frozen=True, slots=True)
class Reach:
    """All that a page may reach. With the defaults, that is nothing."""

    connect: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()
    frames: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()


def sandbox_flags(*, storage: bool) -> str:
    # Without `allow-forms` a form's submit event never fires. `form-action` keeps it from being sent.
    return "allow-scripts allow-forms" + (" allow-same-origin" if storage else "")


def headers(reach: Reach, *, storage: bool) -> dict[str, str]:
    own = ("data:", "blob:")
    directives = {
        "default-src": (),
        # Inline scripts are the page itself, so `eval` gives it nothing more.
        "script-src": ("'unsafe-inline'", "'unsafe-eval'", *own, *reach.resources),
        "style-src": ("'unsafe-inline'", *own, *reach.resources),
        "img-src": (*own, *reach.resources),
        "font-src": (*own, *reach.resources),
        "media-src": (*own, *reach.resources),
        "worker-src": ("blob:",),
        "connect-src": (*own, *reach.connect),
        "frame-src": reach.frames,
        "base-uri": ("'self'", *reach.bases),
        "form-action": (),
    }
    policy = [" ".join((name, *(allowed or ("'none'",)))) for name, allowed in directives.items()]
    return {
        "content-security-policy": "; ".join([*policy, f"sandbox {sandbox_flags(storage=storage)}"]),
        "connection-allowlist": _allowlist((*reach.connect, *reach.resources, *reach.frames)),
        "x-dns-prefetch-control": "off",
        "referrer-policy": "no-referrer",
    }


def _allowlist(allowed: Iterable[str]) -> str:
    """Covers what a CSP does not: WebRTC, preconnects and DNS prefetches. It names a WebSocket by its HTTP scheme."""
    origins = {re.sub(r"^ws", "http", "/".join(source.split("/")[:3])) for source in allowed}
    patterns = [f'"{origin}/*"' for origin in sorted(origins)]
    return f"({' '.join(['response-origin', *patterns])});redirects=allow;webrtc=block"  # the CSP judges redirects
