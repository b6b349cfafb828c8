"""Reads a page's HTML, from its server or from the session's files, and puts the host's scripts in front of it."""

import codecs
from contextlib import suppress
from functools import cache

import trio

from tabhand_core.apps.declared import Declared, bytes_of, check_html_size, declared_in, object_at, page_in
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.tools.tool import Job
from tabhand_core.workspace.paths import resolve_writable
from tabhand_host.features.servers import Servers
from tabhand_host.home import BUNDLE

MOST_LISTING_PAGES = 10


async def read_served(servers: Servers, server: str, uri: str) -> tuple[bytes, Declared]:
    content = page_in(await servers.request(server, "resources/read", {"uri": uri}))
    check_html_size(len(html := bytes_of(content)))
    ui = object_at(content, "_meta", "ui") or await _listed_ui(servers, server, uri)
    return _with_scripts(html, "app-prelude"), declared_in(ui)


async def read_generated(job: Job, path: str) -> tuple[bytes, Declared]:
    file = resolve_writable(job, path)
    try:
        check_html_size(file.stat().st_size)
        html = await trio.Path(file).read_bytes()
    except OSError:
        raise Failure("not_found", "The page's file is missing.") from None
    return _with_scripts(html, "app-prelude", "generated-page"), Declared()


async def _listed_ui(servers: Servers, server: str, uri: str) -> Json:
    """The specification's fallback for contents that declare nothing."""
    params: Json = {}
    with suppress(Failure):
        for _ in range(MOST_LISTING_PAGES):
            listed = await servers.request(server, "resources/list", params)
            if entry := next((entry for entry in listed.get("resources", ()) if entry["uri"] == uri), None):
                return object_at(entry, "_meta", "ui")
            if not listed.get("nextCursor"):
                break
            params = {"cursor": listed["nextCursor"]}
    return {}


def _with_scripts(html: bytes, *names: str) -> bytes:
    """The parser merges the page's own `<html>` and `<head>` into those that the scripts imply."""
    return b"".join([b"<!doctype html>", *map(_script, names), html.removeprefix(codecs.BOM_UTF8)])


@cache
def _script(name: str) -> bytes:
    return b"<script>%s</script>" % (BUNDLE / "chromium" / f"{name}.js").read_bytes()
