"""Keeps one server: started on first use, and again on the next use after it has died or hung."""

import importlib
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

import trio

from tabhand_core.apps.ports import Json, ListKind, ServerWatcher
from tabhand_core.failure import Failure
from tabhand_core.protocol.servers import ServerState, ServerView
from tabhand_core.servers.elicitation import User, elicit
from tabhand_host.mcp.faults import OpenUrl, SignInNeeded
from tabhand_host.mcp.settings import Listing, Server, ServerSettings

if TYPE_CHECKING:
    from tabhand_host.mcp.connection import Connection

T = TypeVar("T")
START_SECONDS = 50  # `npx` may download first; a tool call's own limit is 60
PROBE_SECONDS = 20
MOST_SIGN_INS = 2  # for one request: the first, and one for a wider scope
log = logging.getLogger(__name__)


@dataclass
class _Life:
    """One connection, from its start to its end."""

    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    settled: trio.Event = field(default_factory=trio.Event)
    listed: trio.Lock = field(default_factory=trio.Lock)
    connection: "Connection | None" = None
    failure: Failure | None = None
    stale: bool = False  # the server has said that its tools changed


@dataclass(eq=False)
class Supervised:
    settings: ServerSettings
    server: Server
    nursery: trio.Nursery
    watchers: list[ServerWatcher] = field(default_factory=list)
    on_change: Callable[[], None] = lambda: None
    listing: Listing = field(init=False)
    without_keys: Callable[[Json], Json] = lambda answer: answer  # a page may need its server's key; a model never
    _retired: bool = False
    _life: _Life | None = None
    _failure: Failure | None = None
    _users: list[User | None] = field(default_factory=list)  # one for each request under way

    def __post_init__(self) -> None:
        self.listing = Listing()
        self.load_listing()

    def load_listing(self) -> None:
        """A command may have stored it since."""
        if not self.listing.tools:
            self.listing = self.settings.listings.get(self.server.id) or self.listing

    def view(self) -> ServerView:
        state: ServerState = "idle" if self.server.enabled else "off"
        if self._life:
            state = "ready" if self._life.connection else "starting"
        elif self._failure:
            state = "sign_in" if isinstance(self._failure, SignInNeeded) else "failed"
        problem = self._failure.message if self._failure and state == "failed" else ""
        tools = len(self.listing.tools)
        return ServerView(name=self.server.name, where=self.server.where, state=state, problem=problem, tools=tools)

    def start(self) -> _Life:
        if self._retired:
            raise self._off()
        if self._life and (connection := self._life.connection) and connection.ended.is_set():
            self.stop()  # its process may take a while to go, and can answer nothing more
        if not self._life:
            self._life = _Life()
            self.nursery.start_soon(self._serve, self._life)
            self.on_change()
        return self._life

    def retire(self) -> None:
        """Not even a call that is under way starts it again."""
        self._retired = True
        self.stop()

    def stop(self, failure: Failure | None = None) -> None:
        if life := self._life:
            life.scope.cancel()
            self._end(life, failure)

    async def current_listing(self) -> Listing:
        life = self.start()
        await self._connection(life)
        await self._relist(life)
        return self.listing

    async def settle(self) -> None:
        """Waits for a start or a new list of tools that is under way, and starts nothing."""
        if self._life:
            await self._refresh(self._life)

    async def use(
        self,
        work: Callable[["Connection"], Awaitable[T]],
        user: User | None = None,
        sign_in: Callable[[SignInNeeded], Awaitable[None]] | None = None,
    ) -> T:
        """Tries again only after a refusal that says that nothing was done."""
        self._users.append(user)
        try:
            for _ in range(MOST_SIGN_INS):
                life = self.start()
                try:
                    return await work(await self._connection(life))
                except SignInNeeded as needed:
                    if not sign_in:
                        raise
                    await sign_in(needed)
                except Failure as failure:
                    if failure.code != "session_lost":
                        raise
                    life.scope.cancel()
                    self._end(life, None)
            return await work(await self._connection(self.start()))
        except trio.Cancelled:
            if self._life and self._life.connection:
                self.nursery.start_soon(self._probe, self._life)
            raise
        finally:
            self._users.remove(user)

    async def connect(self, open_url: OpenUrl | None) -> Listing:
        """Signs in if the server wants it and there is a way to."""

        async def sign_in(needed: SignInNeeded) -> None:
            if not open_url:
                raise needed
            await needed.sign_in(open_url)

        return await self.use(lambda connection: self.current_listing(), None, sign_in)

    def changed(self, kind: ListKind) -> None:
        if kind != "tools":
            for watcher in self.watchers:
                watcher.list_changed(self.server.name, kind)
        elif self._life and not self._life.stale:
            self._life.stale = True
            self.nursery.start_soon(self._refresh, self._life)

    def updated(self, uri: str) -> None:
        for watcher in self.watchers:
            watcher.resource_updated(self.server.name, uri)

    async def elicit(self, params: Json) -> Json:
        """Before the stateless revision a question does not say which call it belongs to, so the newest gets it."""
        user = next(filter(None, reversed(self._users)), None)
        return await elicit(self.server.name, params, user) if user else {"action": "cancel"}

    async def _connection(self, life: _Life) -> "Connection":
        await life.settled.wait()
        if not life.connection:
            raise life.failure or self._off()
        return life.connection

    def _off(self) -> Failure:
        return Failure("no_server", f"The server {self.server.name} has been removed, changed or turned off.")

    async def _serve(self, life: _Life) -> None:
        failure = None
        try:
            with life.scope:
                await trio.to_thread.run_sync(importlib.import_module, "tabhand_host.mcp.connection")
                from tabhand_host.mcp.connection import open_connection

                self.nursery.start_soon(self._limit_start, life)
                async with open_connection(self.settings, self.server, self) as connection:
                    self._keep(await connection.listing())
                    life.connection, self._failure, self.without_keys = connection, None, connection.faults.hide_in
                    life.settled.set()
                    self.on_change()
                    await trio.sleep_forever()
        except Failure as error:
            failure = error
        except OSError as error:  # on a full disk there is no file for the server's complaints
            failure = Failure("server_gone", f"Cannot start {self.server.name}: {error.strerror}.")
        except Exception as error:  # such as a damaged installation
            log.exception("A server could not be started")
            failure = Failure("server_gone", f"Cannot start {self.server.name} ({type(error).__name__}).")
        finally:
            self._end(life, failure)

    async def _limit_start(self, life: _Life) -> None:
        with trio.move_on_after(START_SECONDS):
            await life.settled.wait()
            return
        self.stop(Failure("server_gone", f"The server {self.server.name} did not start within {START_SECONDS} s."))

    def _end(self, life: _Life, failure: Failure | None) -> None:
        if self._life is not life:
            return
        was_ready, life.connection = life.connection, None
        self._life, self._failure, life.failure = None, failure, failure
        life.settled.set()
        for watcher in self.watchers if was_ready else ():
            watcher.server_gone(self.server.name, removed=False)
        self.on_change()

    async def _relist(self, life: _Life) -> None:
        async with life.listed:
            if life.stale and life.connection:
                life.stale = False
                self._keep(await life.connection.listing())

    async def _refresh(self, life: _Life) -> None:
        with suppress(Failure), trio.move_on_after(START_SECONDS):
            await self._connection(life)
            await self._relist(life)

    def _keep(self, listing: Listing) -> None:
        if listing != self.listing:
            self.listing = listing
            self.settings.listings.put(self.server.id, listing)
            for watcher in self.watchers:
                watcher.list_changed(self.server.name, "tools")
            self.on_change()

    async def _probe(self, life: _Life) -> None:
        """A request was given up. If the server answers nothing else either, the next call gets a fresh one."""
        with trio.move_on_after(PROBE_SECONDS) as waiting, suppress(Failure):
            await (await self._connection(life)).listing()
        if waiting.cancelled_caught and self._life is life and not self._users:
            self.stop(Failure("server_gone", f"The server {self.server.name} stopped answering, and was ended."))
