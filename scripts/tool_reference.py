"""Writes `docs/tools.md` from the tools that a host really offers."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import trio

from tabhand_core.protocol.base import PROTOCOL_VERSION, Role
from tabhand_core.protocol.connection import Hello
from tabhand_core.protocol.peer import Peer, Router
from tabhand_core.protocol.tools import ToolSpec
from tabhand_core.tools.schema import spec_of
from tabhand_host.features import attach_all
from tabhand_host.home import Home
from tabhand_host.host import Host
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault

PAGE = Path(__file__).resolve().parent.parent / "docs/tools.md"
HEAD = """# Tool reference

These are the built-in tools, in the words that a model gets. `make docs` generates this page. For how they behave, see
[Outlines](outline.md), [Actions](actions.md) and [Tabs, captures, scripts and logs](pages.md). A failure is an error
result that starts with its code and says what to do next.
"""


async def built_in_tools() -> list[ToolSpec]:
    with tempfile.TemporaryDirectory() as folder:
        async with trio.open_nursery() as nursery:
            home, router = Home(Path(folder)), Router()
            browser = Peer(Role.BROWSER, router, lambda message: None, nursery)
            host = Host(Storage.open(home), Vault(home), nursery, router, browser, Hello(protocol=PROTOCOL_VERSION))
            attach_all(host)
            specs = [spec_of(tool) for tool in host.toolbox.tools().values()]
            nursery.cancel_scope.cancel()
        host.storage.database.close()
    return sorted(specs, key=lambda spec: spec.name)


def reference(specs: list[ToolSpec]) -> str:
    lines = [HEAD]
    for spec in specs:
        lines += [f"## `{spec.name}`\n", f"```text\n{spec.description}\n```\n"]
        lines += ["| Argument | Type | Notes |", "|---|---|---|", *_rows(spec.parameters, ""), ""]
    return "\n".join(lines)


def _rows(schema: dict[str, Any], prefix: str) -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        notes = ["Required." if name in schema.get("required", ()) else "", field.get("description", "")]
        yield f"| `{prefix}{name}` | {_kind(field)} | {' '.join(filter(None, notes)).replace('|', '&#124;')} |"
        yield from _rows(field.get("items", {}), f"{name}[].")


def _kind(field: dict[str, Any]) -> str:
    if "enum" in field:
        return ", ".join(f"`{json.dumps(value)}`" for value in field["enum"])
    if "anyOf" in field:
        return " or ".join(map(_kind, field["anyOf"]))
    return f"list of {_kind(field['items'])}" if "items" in field else str(field.get("type", "any"))


if __name__ == "__main__":
    PAGE.write_text(reference(trio.run(built_in_tools)), encoding="utf-8")
