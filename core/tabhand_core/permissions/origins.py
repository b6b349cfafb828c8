"""Origins, and the patterns that grants name them by."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from tabhand_core.failure import Failure

FILES = "file://"  # stands for every local file
_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")


@lru_cache(maxsize=512)
def origin_of(url: str) -> str | None:
    """None for anything but a well-formed http, https or file URL."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))  # as browsers read a backslash
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if parts.scheme == "file":
        return FILES
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}")


def parse_pattern(typed: str) -> str:
    """An origin as a user types it: the scheme defaults to https, a path is dropped, and the port may be `*`."""
    typed = typed.strip()
    url, any_port = re.subn(r":\*(?=/|$)", "", typed if "://" in typed else f"https://{typed}", count=1)
    if not (origin := origin_of(url)):
        raise Failure(
            "bad_origin", f"{typed!r} is not a site. Write it like https://example.com or http://localhost:*."
        )
    return any_port_of(origin) if any_port else origin


def any_port_of(origin: str) -> str:
    return re.sub(r":\d+$", "", origin) + ":*"
