"""The one owner of every page. It does no I/O: it is told what happened and says what to do."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from tabhand_core.apps import reclaim
from tabhand_core.apps.declared import object_at
from tabhand_core.apps.lifecycle import DEADLINE_SECONDS, TRANSITIONS, Effect, Event, Phase
from tabhand_core.apps.page import OFFSCREEN, Document, Instance, Key, Page, Rest
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure


@dataclass
class Manager:
    clock: Callable[[], float]
    perform: Callable[[Effect, Instance], None]  # neither callback may call back before it returns
    changed: Callable[[str], None]  # given the session whose pages changed
    pages: dict[Key, Page] = field(default_factory=dict)
    instances: dict[str, Instance] = field(default_factory=dict)  # by credential; those that are leaving too
    _anchors: dict[Document, frozenset[Key]] = field(default_factory=dict)

    # What the user, a result or a server asks for

    def start(self, key: Key, document: Document) -> Instance:
        """A page that is running stays where it is. Raises `no_room`."""
        page = self.pages.get(key)
        if not (page and page.instance):
            self._make_room(key.session)
            page = self.pages.setdefault(key, Page(key, self.clock(), self.clock()))
        page.seen_at = page.active_at = self.clock()
        return page.instance or self._admit(page, document)

    def has_room(self, session: str) -> bool:
        """Whether a page could start without another going."""
        sessions = {session, *(key.session for key in self.pages)}
        return len(self.instances) < reclaim.MOST_LIVE_PAGES and len(sessions) <= reclaim.MOST_SESSIONS

    def bring(self, key: Key, document: Document) -> Instance:
        """A frame cannot change documents, so one that runs in another is released and started again."""
        if (page := self.pages.get(key)) and page.instance and page.instance.document != document:
            self._end(page, Event.RELEASE, "suspended")
            self._admit(page, document)
        return self.start(key, document)

    def retry(self, key: Key, document: Document) -> Instance:
        if page := self.pages.get(key):
            self._clear_state(page)
            self._end(page, Event.RELEASE, "resting")
        return self.start(key, document)

    def release(self, key: Key) -> None:
        if (page := self.pages.get(key)) and page.instance:
            self._end(page, Event.RELEASE, "resting")

    def revoke(self, matches: Callable[[Key], bool], reason: str) -> None:
        """What these pages ran on is gone. They offer Retry."""
        for page in [page for key, page in self.pages.items() if page.instance and matches(key)]:
            self._end(page, Event.RELEASE, "crashed", reason)

    def forget(self, matches: Callable[[Key], bool]) -> None:
        for page in [page for key, page in self.pages.items() if matches(key)]:
            self._clear_state(page)
            self._end(page, Event.RELEASE, "resting")
            del self.pages[page.key]

    # What documents say

    def anchor(self, document: Document, keys: frozenset[Key]) -> None:
        """These are all the pages that the document shows now."""
        appeared = keys - self._anchors.get(document, frozenset())
        self._anchors[document] = keys
        for page in self.pages.values():
            self._follow_anchors(page)
        for key in sorted(appeared):
            known = self.pages.get(key)
            if known and (known.instance.document == OFFSCREEN if known.instance else known.rest == "suspended"):
                self._bring_or_rest(known, document)

    def document_closed(self, document: Document) -> None:
        self._anchors.pop(document, None)
        there = [instance for instance in self.instances.values() if instance.document == document]
        pages = [instance.page for instance in there if instance.page.instance is instance]
        for page in pages:
            self._end(page, Event.LOST, "suspended")
        for instance in there:
            self._handle(instance, Event.LOST)
        for page in pages:
            # Moving is not activity, so the page's idle time runs on.
            if page.retained and document != OFFSCREEN:
                self._admit(page, OFFSCREEN)

    # What happens to an instance

    def prepared(self, instance: Instance, *, retained: bool) -> None:
        if instance.phase is not Phase.PREPARING:
            return
        instance.page.retained = retained
        if instance.document == OFFSCREEN and not retained:
            self._end(instance.page, Event.RELEASE, "suspended")
        else:
            self._handle(instance, Event.PREPARED)

    def initialized(self, instance: Instance) -> None:
        self._handle(instance, Event.INITIALIZED)

    def torn_down(self, instance: Instance) -> None:
        self._handle(instance, Event.TORN_DOWN)

    def broke(self, instance: Instance, reason: str) -> None:
        if instance.page.instance is not instance:
            self._handle(instance, Event.LOST)
        elif instance.phase is Phase.LIVE:
            self._end(instance.page, Event.LOST, "crashed", reason)
        else:
            # What could not start out of sight gets another try when it is shown.
            self._end(instance.page, Event.LOST, "suspended" if instance.document == OFFSCREEN else "unusable", reason)

    def worked(self, instance: Instance) -> None:
        if instance.page.instance is instance:
            instance.page.active_at = self.clock()

    def answered(self, instance: Instance, result: Json) -> None:
        """Polling keeps no page alive: only a result that says it is work does, and only if it is new."""
        if object_at(result, "_meta").get("zcode/activity") is True and not result.get("isError"):
            if (seen := hash(repr(result))) != instance.last_work:
                self.worked(instance)
            instance.last_work = seen

    @contextmanager
    def busy(self, instance: Instance) -> Iterator[None]:
        instance.busy += 1
        try:
            yield
        finally:
            instance.busy -= 1

    # Time

    def next_deadline(self) -> float:
        deadlines = [instance.deadline for instance in self.instances.values()]
        return min([*deadlines, *reclaim.expiries(self.pages.values()).values()], default=math.inf)

    def tick(self) -> None:
        now = self.clock()
        for instance in [instance for instance in self.instances.values() if instance.deadline <= now]:
            self.broke(instance, "no_handshake" if instance.phase is Phase.GREETING else "no_page")
        for page, expiry in reclaim.expiries(self.pages.values()).items():
            if expiry <= now:
                self._end(page, Event.RELEASE, "resting")

    def _make_room(self, session: str) -> None:
        sessions = {key.session for key in self.pages}
        evicted = None
        if session not in sessions and len(sessions) >= reclaim.MOST_SESSIONS:
            evicted = reclaim.spare_session(self.pages.values())
            if evicted is None:
                raise Failure("no_room", f"{reclaim.MOST_SESSIONS} chats have pages in use. Close a page first.")
        staying = [page for page in self.pages.values() if page.instance and page.key.session != evicted]
        if len(staying) >= reclaim.MOST_LIVE_PAGES:
            if not (spare := reclaim.spare(staying)):
                raise Failure("no_room", f"{reclaim.MOST_LIVE_PAGES} pages are in use. Close one first.")
            self._end(spare[0], Event.RELEASE, "resting")
        self.forget(lambda key: key.session == evicted)

    def _bring_or_rest(self, page: Page, document: Document) -> None:
        with suppress(Failure):
            self.bring(page.key, document)
        if not page.instance:
            self._end(page, Event.RELEASE, "resting", "no_room")

    def _admit(self, page: Page, document: Document) -> Instance:
        page.instance = instance = Instance(page, document)
        page.reason = ""
        self.instances[instance.credential] = instance
        self._follow_anchors(page)
        self._fill_room()
        self.changed(page.key.session)
        return instance

    def _end(self, page: Page, event: Event, rest: Rest, reason: str = "") -> None:
        instance, page.instance, page.rest, page.reason = page.instance, None, rest, reason
        self._follow_anchors(page)
        if instance:
            self._handle(instance, event)
        self.changed(page.key.session)

    def _handle(self, instance: Instance, event: Event) -> None:
        if not (transition := TRANSITIONS.get((instance.phase, event))):
            return
        instance.phase, effects = transition
        instance.deadline = self.clock() + DEADLINE_SECONDS.get(instance.phase, math.inf)
        for effect in effects:
            self.perform(effect, instance)
        self.changed(instance.page.key.session)
        if instance.phase is Phase.GONE:
            del self.instances[instance.credential]
            self._fill_room()

    def _fill_room(self) -> None:
        """A successor waits for its predecessor, so that it starts from the state that one saved on leaving."""
        running = {instance.page.key for instance in self.instances.values() if instance.phase is not Phase.QUEUED}
        for instance in list(self.instances.values()):
            key = instance.page.key
            if instance.phase is Phase.QUEUED and key not in running and len(running) < reclaim.MOST_LIVE_PAGES:
                running.add(key)
                self._handle(instance, Event.ROOM)

    def _follow_anchors(self, page: Page) -> None:
        shown = page.instance is not None and page.key in self._anchors.get(page.instance.document, ())
        if shown or page.shown:
            page.seen_at = page.active_at = self.clock()
        page.shown = shown

    def _clear_state(self, page: Page) -> None:
        page.widget_state = None
        for instance in self.instances.values():
            if instance.page is page:
                instance.may_save = False
