"""The servers that the user has set up, for hosts and commands alike."""

import os
import re
import secrets
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import trio

from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import FILES, origin_of
from tabhand_core.protocol.base import Wire
from tabhand_core.shelf import Shelf
from tabhand_host.site_settings import open_ledger
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault

_NAME = re.compile(r"(?=.{1,32}$)[A-Za-z0-9]+([_-][A-Za-z0-9]+)*")  # never `__`, which parts it from a tool's name
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Address(Wire):
    """How to reach a server. Any part may hold a key, so the whole is kept in the vault."""

    command: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    client_id: str = ""  # for an authorization server that does not register clients by itself
    client_secret: str = ""
    issuer: str = ""
    token_key: str = ""  # encrypts the OAuth tokens on disk


class Server(Wire):
    name: str
    id: str  # names its address in the vault, and its tokens' folder
    where: str  # safe to show
    folder: str = ""  # a command's working folder and PATH, as they were where it was added
    path: str = ""
    enabled: bool = True


class Listing(Wire):
    """What a server last offered, so that a run can list its tools before it has started."""

    tools: list[dict[str, Any]] = []
    resources: bool = False


@dataclass(frozen=True)
class NewServer:
    name: str
    address: Address
    folder: Path = field(default_factory=Path.cwd)
    enabled: bool = True


@dataclass(frozen=True)
class ServerSettings:
    storage: Storage
    vault: Vault

    @property
    def shelf(self) -> Shelf[Server]:
        return self.storage.shelf("servers", Server)

    @property
    def listings(self) -> Shelf[Listing]:
        """By the server's id."""
        return self.storage.shelf("server_listings", Listing)

    def get(self, name: str) -> Server:
        if server := self.shelf.get(name):
            return server
        raise Failure("no_server", f"There is no server named {name!r}. `tabhand server list` shows them.")

    def check(self, new: NewServer) -> Server:
        if not _NAME.fullmatch(new.name):
            raise Failure("bad_server", "A server's name is up to 32 letters and digits, with single - or _ between.")
        if self.shelf.get(new.name):
            raise Failure("exists", f"There is a server named {new.name}. Remove it first, or choose another name.")
        server = Server(name=new.name, id=secrets.token_hex(8), where="", enabled=new.enabled)
        if new.address.url:
            return server.model_copy(update={"where": _check_url(new)})
        path = new.address.env.get("PATH") or os.environ.get("PATH", "")
        program = new.address.command[0] if new.address.command else ""
        if not shutil.which(new.folder / program if os.sep in program else program, path=path):
            raise Failure("bad_server", f"{new.name}: there is no program {program!r}. Install it, or give its path.")
        return server.model_copy(update={"where": Path(program).name, "folder": str(new.folder), "path": path})

    async def add(self, new: NewServer) -> Server:
        server = self.check(new)
        await self.save_address(server, new.address.model_copy(update={"token_key": secrets.token_hex(32)}))
        self.shelf.put(server.name, server)
        return server

    async def save_address(self, server: Server, address: Address) -> None:
        stored = address.model_dump_json(exclude_defaults=True)
        await trio.to_thread.run_sync(self.vault.put, f"server:{server.id}", stored)

    async def address(self, server: Server) -> Address:
        if stored := await trio.to_thread.run_sync(self.vault.get, f"server:{server.id}", abandon_on_cancel=True):
            return Address.model_validate_json(stored)
        raise Failure("keyring", f"The keyring has no entry for {server.name}. Remove the server and add it again.")

    def token_folder(self, server: Server) -> Path:
        return self.storage.home.folder("tokens") / server.id

    def switch(self, name: str, *, on: bool) -> None:
        self.shelf.put(name, self.get(name).model_copy(update={"enabled": on}))

    async def remove(self, name: str) -> None:
        """With its permissions, so that another server of the same name starts with none."""
        server, ledger = self.get(name), open_ledger(self.storage)
        self.shelf.remove(name)
        self.listings.remove(server.id)
        ledger.forget(f"server:{name}")
        ledger.revoke(lambda entry: (entry.grant.kind, entry.grant.subject) == ("tool", name))
        shutil.rmtree(self.token_folder(server), ignore_errors=True)
        await trio.to_thread.run_sync(self.vault.remove, f"server:{server.id}")


def _check_url(new: NewServer) -> str:
    origin = origin_of(new.address.url)
    if not origin or origin == FILES:
        raise Failure("bad_server", f"{new.name}: a server's URL starts with https:// or http://.")
    for name, value in new.address.headers.items():
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            raise Failure("bad_server", f"{new.name}: a header is `Name: value`, on one line and in ASCII.")
    return origin
