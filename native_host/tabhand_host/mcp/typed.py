"""Servers as people write them down: in the common `mcpServers` JSON, or as a command line or URL."""

import json
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from tabhand_core.failure import Failure
from tabhand_core.protocol.servers import TypedServer
from tabhand_core.tools.pipeline import describe_invalid
from tabhand_host.mcp.settings import Address, NewServer

MOST_IMPORT_BYTES = 4 << 20
_VARIABLE = re.compile(r"\$\{(?:env:)?([\w:.-]+?)(?::-([^}]*))?\}")


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: str = ""
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    server_url: str = Field("", alias="serverUrl")
    http_url: str = Field("", alias="httpUrl")
    headers: dict[str, str] = {}
    disabled: bool = False


def read_import(data: bytes, folder: Path) -> list[NewServer]:
    """Relative paths start from `folder`."""
    if len(data) > MOST_IMPORT_BYTES:
        raise Failure("too_large", f"A list of servers can be {MOST_IMPORT_BYTES >> 20} MiB at most.")
    try:
        whole = json.loads(data)
    except json.JSONDecodeError as error:
        where = f"at line {error.lineno}, column {error.colno}: {error.msg}"
        raise Failure("bad_import", f"This is not JSON {where}. JSON has no comments or trailing commas.") from None
    except (UnicodeDecodeError, RecursionError):
        raise Failure("bad_import", "This is not JSON in UTF-8. Save it as UTF-8.") from None
    if not (isinstance(whole, dict) and (listed := whole.get("mcpServers") or whole.get("servers"))):
        raise Failure("bad_import", 'It lists no servers. It must look like {"mcpServers": {"NAME": {"command": …}}}.')
    try:
        entries = TypeAdapter(dict[str, _Entry]).validate_python(listed)
    except ValidationError as error:
        raise Failure("bad_import", f"{describe_invalid(error)}.") from None
    servers = [_imported(name, entry, folder) for name, entry in entries.items()]
    if len({server.name for server in servers}) < len(servers):
        raise Failure("bad_import", "Two servers' names have the same letters and digits. Rename one.")
    return servers


def read_typed(typed: TypedServer) -> NewServer:
    target, lines = typed.target.strip(), typed.values.splitlines()
    if re.match(r"\w+://", target):
        return NewServer(typed.name.strip(), Address(url=target, headers=read_pairs(lines, ":")))
    try:
        # A backslash parts folders on Windows, and must not be read as an escape there.
        command = shlex.split(target.replace("\\", "\\\\") if os.name == "nt" else target)
    except ValueError:
        raise Failure("bad_server", "The command has a quote that is not closed.") from None
    address = Address(command=list(map(os.path.expanduser, command)), env=read_pairs(lines, "="))
    return NewServer(typed.name.strip(), address, Path.home())


def read_pairs(lines: Iterable[str], separator: str) -> dict[str, str]:
    parted = [line.partition(separator) for line in lines if line.strip()]
    if not all(name.strip() and found for name, found, _ in parted):
        form = "NAME=value" if separator == "=" else "Name: value"
        raise Failure("bad_server", f"Write each as `{form}`.")
    return {name.strip(): value.strip() for name, _, value in parted}


def _imported(name: str, entry: _Entry, folder: Path) -> NewServer:
    def variable(found: re.Match[str]) -> str:
        if (value := os.environ.get(found[1]) or found[2]) is None:
            raise Failure("bad_import", f"{name} uses {found[0]}, which is not set here. Write its value in its place.")
        return value

    def expand(text: str) -> str:
        return _VARIABLE.sub(variable, text)

    url = entry.url or entry.server_url or entry.http_url
    if entry.type == "sse":
        raise Failure("bad_import", f"{name} uses the retired SSE transport. Give its streamable HTTP URL, often /mcp.")
    if bool(url) == bool(entry.command):
        raise Failure("bad_import", f"{name} needs either a command or a url.")
    address = Address(
        command=[expand(word) for word in (entry.command, *entry.args)] if entry.command else [],
        env={key: expand(value) for key, value in entry.env.items()},
        url=expand(url),
        headers={key.strip(): expand(value).strip() for key, value in entry.headers.items()},
    )
    usable_name = re.sub(r"[^A-Za-z0-9]{2,}|[^A-Za-z0-9_-]", "-", name)[:32].strip("-_")
    return NewServer(usable_name, address, folder / Path(expand(entry.cwd)).expanduser(), not entry.disabled)
