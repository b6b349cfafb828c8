"""Does what the manager says: prepares, mounts, feeds and closes instances, and keeps its time."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

import trio

from tabhand_core.apps import sandbox
from tabhand_core.apps.declared import BOTH_MODES
from tabhand_core.apps.lifecycle import Effect
from tabhand_core.apps.manager import Manager
from tabhand_core.apps.page import OFFSCREEN, Instance, Key
from tabhand_core.failure import Failure
from tabhand_core.protocol.apps import MOUNT_APP, UNMOUNT_APP, AppInstance, AppMount
from tabhand_core.protocol.peer import Peer
from tabhand_core.sessions.naming import new_id
from tabhand_core.tools.tool import Job
from tabhand_host.apps.contained import contained
from tabhand_host.apps.deck import Deck
from tabhand_host.apps.loading import read_generated, read_served
from tabhand_host.apps.offscreen import Offscreen
from tabhand_host.apps.origins import Offer, Origins
from tabhand_host.apps.running import Running
from tabhand_host.chat.news import News
from tabhand_host.features.servers import Servers
from tabhand_host.features.waiting import Waitlist
from tabhand_host.host import Host


class Runtime:
    def __init__(self, host: Host) -> None:
        self.host, self.servers, self.origins = host, host.service(Servers), Origins(host)
        self.deck = Deck(host.storage, self.changed)
        self.manager = Manager(trio.current_time, self._perform, self.changed)
        self.offscreen = Offscreen(host, lambda: self.manager.document_closed(OFFSCREEN))
        self.running: dict[str, Running] = {}  # by credential
        self.on_live: list[Callable[[Running], None]] = []
        self.on_change: list[Callable[[str], None]] = []  # given the session, once things have settled
        self._changed: set[str] = set()
        self._wake = trio.Event()

    async def serve(self) -> None:
        while True:
            with trio.move_on_at(self.manager.next_deadline()):
                await self._wake.wait()
            self._wake = trio.Event()
            self.manager.tick()
            if not any(instance.document == OFFSCREEN for instance in self.manager.instances.values()):
                self.offscreen.close()
            while self._changed:
                session = self._changed.pop()
                for listener in self.on_change:
                    with contained():
                        listener(session)

    def changed(self, session: str) -> None:
        self._changed.add(session)
        self._wake.set()

    def of(self, key: Key) -> Running | None:
        page = self.manager.pages.get(key)
        return self.running.get(page.instance.credential) if page and page.instance else None

    def sender(self, credential: str, peer: Peer) -> Running:
        """A credential counts only from the document that was given it."""
        if not (running := self.running.get(credential)) or running.peer is not peer:
            raise Failure("gone", "The page has closed.")
        return running

    def new_job(self, session: str, title: str) -> Job:
        name = f"page-{new_id()}"
        ask = self.host.service(Waitlist).asker(session, name, patient=True)
        self.follow_session(job := Job(name, session, title, self.host.storage.home.session_folder(session), ask))
        return job

    def follow_session(self, job: Job) -> None:
        job.read_only = self.host.service(News).sessions.info(job.session).read_only

    @contextmanager
    def working(self, running: Running) -> Iterator[None]:
        """A call in either direction, which keeps the page from being reclaimed and ends with it."""
        try:
            with running.lasting(), self.manager.busy(running.instance):
                yield
        finally:
            self._wake.set()

    def spawn(self, work: Callable[[], Awaitable[object]]) -> None:
        async def run() -> None:
            with contained():
                await work()

        self.host.nursery.start_soon(run)

    @contained()  # the manager must finish its transition, and an instance that was left half made meets its deadline
    def _perform(self, effect: Effect, instance: Instance) -> None:
        credential, key = instance.credential, instance.page.key
        if effect is Effect.ACQUIRE:
            title = card.title if (card := self.deck.card(key)) else ""
            self.running[credential] = Running(instance, self.new_job(key.session, title), title)
        if not (running := self.running.get(credential)):
            return
        match effect:
            case Effect.PREPARE:
                self.spawn(lambda: self._prepare(running))
            case Effect.MOUNT:
                self._mount(running)
            case Effect.FEED:
                if feed := self.deck.feed(key):
                    running.feed(feed)
                for listener in self.on_live:
                    listener(running)
            case Effect.VOID:
                running.valid = False
            case Effect.CANCEL:
                running.cancel()
            case Effect.TEAR_DOWN:
                self.spawn(lambda: self._tear_down(running))
            case Effect.CLOSE if running.peer:
                running.peer.notify(UNMOUNT_APP, AppInstance(instance=credential))
            case Effect.LET_GO:
                del self.running[credential]

    async def _prepare(self, running: Running) -> None:
        instance, key = running.instance, running.key
        try:
            with running.lasting():
                await self.origins.start()
                reading = (
                    read_served(self.servers, key.server, key.resource)
                    if key.server
                    else read_generated(running.job, key.resource)
                )
                html, declared = await reading
                headers = sandbox.headers(declared.reach, storage=bool(key.server))
                offer = Offer(headers | {"content-type": "text/html; charset=utf-8"}, html)
                running.url = running.registrations.enter_context(self.origins.offer(self._host_of(key), offer))
                running.declared = declared
                if isinstance(instance.document, Peer):
                    running.peer = instance.document
                elif declared.retained:
                    running.peer = await self.offscreen.open()
            modes = BOTH_MODES if declared.modes is None else declared.modes
            self.deck.change(key, modes=modes, prefers_pane=declared.prefers_pane, border=declared.border)
        except Exception as error:
            self.manager.broke(instance, error.code if isinstance(error, Failure) else "no_page")
            raise
        self.manager.prepared(instance, retained=declared.retained)

    def _host_of(self, key: Key) -> str:
        if not key.server:
            return sandbox.new_app_host()
        existing = {server.id for server in self.servers.settings.shelf.items().values()}
        return self.origins.host_of(self.servers.settings.get(key.server).id, key.resource, existing)

    def _mount(self, running: Running) -> None:
        assert running.peer, "it was given its document while it was prepared"
        mount = AppMount(
            instance=running.instance.credential,
            url=running.url,
            title=running.title,
            sandbox=sandbox.sandbox_flags(storage=bool(running.key.server)),
            allow="clipboard-write" if running.declared.clipboard else "",
            retained=running.declared.retained,
        )
        running.peer.notify(MOUNT_APP, mount)

    async def _tear_down(self, running: Running) -> None:
        with suppress(Failure), trio.move_on_at(running.instance.deadline):
            await running.ask("ui/resource-teardown")
        self.manager.torn_down(running.instance)
