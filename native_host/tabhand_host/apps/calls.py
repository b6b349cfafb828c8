"""Turns tool calls into pages. Only a successful result earns a lasting card."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import trio

from tabhand_core.apps.cards import Card, Feed
from tabhand_core.apps.declared import hint, icon_of, resource_of, text_hint, title_of
from tabhand_core.apps.page import Key
from tabhand_core.apps.ports import Json, ListKind, ServerCall
from tabhand_core.failure import Failure
from tabhand_core.protocol.peer import Peer
from tabhand_core.tools.tool import Tool
from tabhand_host.apps.consent import Consent
from tabhand_host.apps.contained import contained
from tabhand_host.apps.loading import read_served
from tabhand_host.apps.page_tools import PageTools
from tabhand_host.apps.panels import Panels
from tabhand_host.apps.running import Running
from tabhand_host.apps.runtime import Runtime
from tabhand_host.apps.subscriptions import Subscriptions
from tabhand_host.host import Host

READ_SECONDS = 10


class Calls:
    """The servers' `ServerWatcher`."""

    def __init__(self, host: Host) -> None:
        self._host, self._runtime, self._panels = host, host.service(Runtime), host.service(Panels)
        self._deck, self._manager = self._runtime.deck, self._runtime.manager

    @contained()  # here and below: the call goes on, whatever becomes of its page
    def call_started(self, call: ServerCall, *, partial: bool = False) -> None:
        """While somebody is looking, the page starts at once, to be ready for the result."""
        if not (key := _key_of(call)):
            return
        feed = _feed_of(call).model_copy(update={"partial": partial})
        if shared := self._sharing(key, _surface_of(call.tool)):
            key = shared.key
        elif key in self._deck.sketches:
            self._deck.sketch(self._deck.sketches[key][0], feed)
        elif self._may_sketch(key):
            self._deck.sketch(_card_of(call, key), feed)
            self._panels.start(key)
        if running := self._runtime.of(key):
            running.feed(feed)

    async def call_answered(self, call: ServerCall, result: Json, launcher: Peer | None = None) -> None:
        if not (own := _key_of(call)):
            return
        feed, surface = _feed_of(call, result), _surface_of(result, call.tool)
        if result.get("isError"):
            with contained():
                if running := self._showing(own, surface):
                    running.feed(feed)
                self._abandon(own)
            return
        try:
            shared_as = surface or await self._widget_of(own, result)
        except trio.Cancelled:
            self.call_dropped(call)
            raise
        with contained():
            if card := self._sharing(own, shared_as):
                self._abandon(own)
            card = card or self._deck.card(own) or _card_of(call, own)
            place = _card_of(call, card.key, result).model_dump(include={"run", "turn", "at", "asked_mode"})
            pinned = {"disclosure": "pinned"} if hint("showInline", result, call.tool) is True else {}
            self._deck.keep(card.model_copy(update=place | pinned | {"shared_as": shared_as}), feed)
            self._panels.allow_pane(card.key)
            self._panels.start(card.key, launcher)
            if running := self._runtime.of(card.key):
                running.feed(feed)

    @contained()
    def call_dropped(self, call: ServerCall) -> None:
        if own := _key_of(call):
            if running := self._showing(own, _surface_of(call.tool)):
                running.tell("ui/notifications/tool-cancelled", {"reason": "The call ended without a result."})
            self._abandon(own)

    def resource_updated(self, server: str, uri: str) -> None:
        self._host.service(Subscriptions).updated(server, uri)

    def list_changed(self, server: str, kind: ListKind) -> None:
        for running in self._runtime.running.values():
            if running.key.server == server:
                running.tell(f"notifications/{kind}/list_changed")

    def server_gone(self, server: str, *, removed: bool) -> None:
        self._host.service(Subscriptions).server_gone(server)
        if removed:
            self._host.service(Consent).withdraw(server)
            self._manager.forget(lambda key: key.server == server)
            self._panels.refresh()
        else:
            self._manager.revoke(lambda key: key.server == server, "server_gone")

    def page_tools(self, session: str) -> Sequence[Tool[Any]]:
        return self._host.service(PageTools).of(session)

    def _may_sketch(self, key: Key) -> bool:
        """Not if it would cost another page its place, or if the result may well name a page that is there."""
        watched = self._panels.is_watched(key.session)
        return watched and self._manager.has_room(key.session) and not any(c.shared_as for c in self._siblings(key))

    def _abandon(self, key: Key) -> None:
        if key in self._deck.sketches:
            self._panels.drop(key)

    def _siblings(self, key: Key) -> list[Card]:
        return [card for card in self._deck.cards(key.session) if card.key._replace(view=key.view) == key]

    def _sharing(self, key: Key, shared_as: str) -> Card | None:
        return next((card for card in self._siblings(key) if card.shared_as == shared_as), None) if shared_as else None

    def _showing(self, key: Key, shared_as: str) -> Running | None:
        shared = self._sharing(key, shared_as)
        return self._runtime.of(shared.key if shared else key)

    async def _widget_of(self, key: Key, result: Json) -> str:
        """A page that was granted less, or more, is another page."""
        if widget := text_hint("widgetSessionId", result):
            with suppress(Failure), trio.move_on_after(READ_SECONDS):
                _, declared = await read_served(self._runtime.servers, key.server, key.resource)
                return f"widget:{declared.permissions}:{widget}"
        return ""


def _key_of(call: ServerCall) -> Key | None:
    resource = resource_of(call.tool)
    return Key(call.job.session, call.server, resource, f"{call.turn}/{call.id}") if resource else None


def _surface_of(*holders: Json) -> str:
    surface = text_hint("surface", *holders)
    return surface and f"surface:{surface}"


def _feed_of(call: ServerCall, result: Json | None = None) -> Feed:
    return Feed(call=f"{call.turn}/{call.id}", tool=call.tool, arguments=call.arguments, result=result)


def _card_of(call: ServerCall, key: Key, result: Json | None = None) -> Card:
    return Card(
        key=key,
        title=title_of(call.tool),
        icon=icon_of(call.tool),
        turn=call.turn,
        run=call.job.id,
        at=time.time(),
        asked_mode=text_hint("preferredDisplayMode", result or {}, call.tool),
    )
