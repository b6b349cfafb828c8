"""A model server's address and key, as people type and paste them."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tabhand_core.failure import Failure
from tabhand_core.protocol.models import Api

MOST_URL_CHARACTERS = 2000
MOST_KEY_CHARACTERS = 8000

# What people paste after the base that the provider's SDK takes.
_SURPLUS: dict[Api, str] = {
    "openai-chat": r"/chat/completions$",
    "openai-responses": r"/responses$",
    "anthropic": r"/v1(/messages)?$",
    "gemini": r"/v1beta(/models.*)?$|(?<=/v1)/models.*$",
    "ollama": r"/(v1|api|api/chat)$",
}
_PRIVATE_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")
_PASTED_AROUND = " \t\r\n\"'\u00a0\u200b\ufeff"


@dataclass(frozen=True)
class Endpoint:
    api: Api
    url: str
    key: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.key and self.url.startswith("http:") and not _is_private(self.host):
            raise Failure("bad_url", f"The key would cross the internet unencrypted. Use https:// for {self.host}.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def server(self) -> str:
        return server_of(self.url)

    @property
    def is_local(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host.rpartition(".")[2] == "localhost"
        return address.is_loopback or address.is_unspecified


def server_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def clean_url(api: Api, typed: str) -> str:
    # These messages never repeat the address: it may be a key pasted into the wrong field.
    typed = typed.strip(_PASTED_AROUND)
    invalid = Failure("bad_url", "The model's address must be a web address, such as http://127.0.0.1:8080/v1.")
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        raise invalid from None
    readable = typed.isprintable() and " " not in typed and len(typed) <= MOST_URL_CHARACTERS
    named = parts.scheme or port or "." in host or host == "localhost"
    if not (readable and named and re.fullmatch(r"[\w.:-]+", host)) or parts.scheme not in ("", "http", "https"):
        raise invalid
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise Failure("bad_url", "The model's address must not hold a password, a ? or a #. Give the key by itself.")
    scheme = parts.scheme or ("http" if _is_private(host) else "https")
    return f"{scheme}://{parts.netloc.lower()}{re.sub(_SURPLUS[api], '', parts.path.rstrip('/'))}"


def clean_key(pasted: str) -> str:
    key = pasted.strip(_PASTED_AROUND).removeprefix("Bearer ")
    if len(key) > MOST_KEY_CHARACTERS or not re.fullmatch(r"[!-~]*", key):
        raise Failure("bad_key", "The key is too long, or holds a space or a character that no key has. Copy it again.")
    return key


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_SUFFIXES)
