"""What tools, results and resources declare about a page. A malformed hint counts as absent."""

import base64
import binascii
import hashlib
from dataclasses import dataclass
from typing import Any

from tabhand_core.apps.ports import Json
from tabhand_core.apps.sandbox import Reach, sources
from tabhand_core.failure import Failure
from tabhand_core.protocol.apps import DisplayMode

MOST_HTML_BYTES = 16 << 20
MOST_ICON_CHARS = 20_000
MOST_TITLE_CHARS = 80
BOTH_MODES: tuple[DisplayMode, ...] = ("inline", "fullscreen")
PAGE_MEDIA_TYPE = "text/html;profile=mcp-app"
CSP_FIELDS = {
    "connect": "connectDomains",
    "resources": "resourceDomains",
    "frames": "frameDomains",
    "bases": "baseUriDomains",
}


@dataclass(frozen=True, slots=True)
class Declared:
    """A resource's `_meta.ui`. The defaults are those of a generated page."""

    reach: Reach = Reach()  # noqa: RUF009 (it is frozen)
    # A grant of the camera, microphone or location would go to the extension, and so to every app. None is passed on.
    clipboard: bool = False
    modes: tuple[DisplayMode, ...] | None = None
    prefers_pane: bool = False
    retained: bool = False
    border: bool = True

    @property
    def permissions(self) -> str:
        """Equal for two readings of a resource exactly if they are allowed the same."""
        return hashlib.sha256(repr((self.reach, self.clipboard)).encode()).hexdigest()[:16]


def object_at(value: Any, *path: str) -> Json:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def hint(name: str, *holders: Json) -> Any:
    """From the first tool or result that has it, under any of the spellings that servers use."""
    for holder in holders:
        meta = object_at(holder, "_meta")
        spellings = (f"ui/{name}", f"zcode/{name}", f"openai/{name}", name)
        for value in (object_at(meta, "ui").get(name), *map(meta.get, spellings)):
            if value is not None:
                return value
    return None


def text_hint(name: str, *holders: Json) -> str:
    value = hint(name, *holders)
    return value if isinstance(value, str) and len(value) <= 2_000 else ""


def resource_of(tool: Json) -> str | None:
    uri = text_hint("resourceUri", tool)
    return uri if uri.startswith("ui://") else None


def is_visible_to(audience: str, tool: Json) -> bool:
    visibility = object_at(tool, "_meta", "ui").get("visibility")
    return visibility is None or (isinstance(visibility, list) and audience in visibility)


def is_launchable(tool: Json) -> bool:
    """The host calls it with no arguments. Servers that declare no entry points are judged by the tool's schema."""
    if not resource_of(tool):
        return False
    if isinstance(entries := hint("entrypoints", tool), list):
        return any(object_at(entry).get("type") in ("global", "thread") for entry in entries)
    return is_visible_to("model", tool) and not object_at(tool, "inputSchema").get("required")


def title_of(tool: Json) -> str:
    title = tool.get("title") or object_at(tool, "annotations").get("title") or tool["name"]
    return " ".join(str(title).split())[:MOST_TITLE_CHARS]


def icon_of(tool: Json) -> str:
    """Only an icon that needs no request, since the panel makes none."""
    icons = (str(object_at(icon).get("src")) for icon in tool.get("icons") or ())
    return next((src for src in icons if src.startswith("data:image/") and len(src) <= MOST_ICON_CHARS), "")


def modes_in(declarer: Json) -> tuple[DisplayMode, ...] | None:
    listed = declarer.get("availableDisplayModes")
    return tuple(mode for mode in BOTH_MODES if mode in listed) if isinstance(listed, list) else None


def declared_in(ui: Json) -> Declared:
    return Declared(
        reach=Reach(**{name: sources(object_at(ui, "csp").get(field)) for name, field in CSP_FIELDS.items()}),
        clipboard=isinstance(object_at(ui, "permissions").get("clipboardWrite"), dict),
        modes=modes_in(ui),
        prefers_pane=ui.get("preferredDisplayMode") == "fullscreen",
        retained=ui.get("backgroundRetention") is True,
        border=ui.get("prefersBorder") is not False,
    )


def page_in(read: Json) -> Json:
    """The item of a `resources/read` result that holds the page."""
    for content in map(object_at, read.get("contents") or ()):
        if str(content.get("mimeType")).replace(" ", "").replace('"', "").lower().startswith(PAGE_MEDIA_TYPE):
            return content
    raise Failure("not_a_page", f"The server's resource is not of the type {PAGE_MEDIA_TYPE}.")


def bytes_of(content: Json) -> bytes:
    """Of a resource's contents, which are text or base64."""
    if isinstance(text := content.get("text"), str):
        return text.encode(errors="replace")
    try:
        return base64.b64decode(content["blob"])
    except (KeyError, TypeError, ValueError, binascii.Error):
        raise Failure("bad_resource", "The resource holds neither text nor base64.") from None


def check_html_size(size: int) -> None:
    if size > MOST_HTML_BYTES:
        raise Failure("too_large", f"A page can be {MOST_HTML_BYTES >> 20} MiB at most.")
