"""Origins, and the patterns that grants name them by."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from tabhand_core.failure import Failure

FILES = "file://"  # stands for every local file
_DEFAULT_PORTS = {"http": 80, "https": 443}
_PRIVATE_SUFFIXES = (
    ".localhost",
    ".local",
    ".localdomain",
    ".internal",
    ".intranet",
    ".lan",
    ".corp",
    ".home",
    ".arpa",
)
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
_INNER_URL = re.compile(r"(?:(https?):|=)[/\\]{2}([^/\\?#&\s]+)", re.IGNORECASE)


@lru_cache(maxsize=512)
def origin_of(url: str) -> str | None:
    """None for anything but a well-formed http, https or file URL."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))  # as browsers read a backslash
        host, port = (parts.hostname or "").encode("idna").decode().lower(), parts.port
    except ValueError:
        return None
    if parts.scheme == "file":
        return FILES
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}")


def origins_named_in(url: str) -> list[str]:
    """The URL's own, and those of the URLs inside it, to which a redirect or a link may pass it on."""
    inner = (f"{scheme or 'https'}://{host}" for scheme, host in _INNER_URL.findall(unquote(unquote(url))))
    return list(dict.fromkeys(filter(None, map(origin_of, (url, *inner)))))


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


def is_public(origin: str) -> bool:
    """Judged by its name alone: not this machine, a private address or a local network's name."""
    host = (urlsplit(origin).hostname or "").rstrip(".")
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        # Browsers read a host whose last label is a number, such as 0x7f.1, as an address.
        return "." in host and not host.endswith(_PRIVATE_SUFFIXES) and not host.rpartition(".")[2][:1].isdigit()
