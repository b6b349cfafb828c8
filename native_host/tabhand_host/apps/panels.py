"""What each panel shows of its chat's pages, and what the user does with them."""

from dataclasses import dataclass, field

from tabhand_core.apps.cards import Card, expanded, page_id
from tabhand_core.apps.lifecycle import Phase
from tabhand_core.apps.page import OFFSCREEN, Document, Key
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.protocol import apps as wire
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.chat import InSession
from tabhand_core.protocol.peer import Peer
from tabhand_host.apps.follow_ups import FollowUps
from tabhand_host.apps.running import Running
from tabhand_host.apps.runtime import Runtime
from tabhand_host.host import Host


@dataclass
class Panel:
    session: str
    tabs: list[Key] = field(default_factory=list)  # of all the chats that it has shown
    current: dict[str, Key] = field(default_factory=dict)  # the pane's tab, for each chat whose pane is open
    sent: wire.AppsView | None = None

    def open_tab(self, key: Key) -> None:
        self.tabs += [key] * (key not in self.tabs)
        self.current[key.session] = key

    def close_tab(self, key: Key) -> None:
        self.tabs = [tab for tab in self.tabs if tab != key]
        if self.current.get(key.session) == key:
            del self.current[key.session]
            self.current |= {tab.session: tab for tab in self.tabs if tab.session == key.session}


class Panels:
    def __init__(self, host: Host) -> None:
        self._runtime = runtime = host.service(Runtime)
        self._host, self._deck, self._manager = host, runtime.deck, runtime.manager
        self._follow_ups = host.service(FollowUps)
        self._panels: dict[Peer, Panel] = {}  # the one that was used last comes last
        self._refused: set[Key] = set()
        self._may_open_pane: set[Key] = set()  # each real call grants this once
        self._sent_back: set[Key] = set()  # the user took these out of the pane, so only a click brings them back
        runtime.on_change.append(self._publish)

    # For the rest of the host

    def is_watched(self, session: str) -> bool:
        return any(panel.session == session for panel in self._panels.values())

    def start(self, key: Key, peer: Peer | None = None) -> None:
        """For a real call: in a panel that shows its chat, else in any, else out of sight."""
        watching = [peer for peer, panel in self._panels.items() if panel.session == key.session]
        document: Document = peer or [OFFSCREEN, *self._panels, *watching][-1]
        self._refused.discard(key)
        try:
            self._manager.start(key, document)
        except Failure:
            self._refused.add(key)
        self._runtime.changed(key.session)

    def allow_pane(self, key: Key) -> None:
        self._may_open_pane.add(key)
        self._sent_back.discard(key)

    def drop(self, key: Key) -> None:
        self._manager.forget(lambda other: other == key)
        self._deck.discard(key)

    def refresh(self) -> None:
        for panel in self._panels.values():
            self._runtime.changed(panel.session)

    def context_of(self, running: Running) -> Json:
        card, panel = self._deck.card(running.key), self._panel_of(running)
        modes = card.usable_modes if card else ()
        in_pane = modes == ("fullscreen",) or (panel and panel.current.get(running.key.session) == running.key)
        return {"displayMode": "fullscreen" if in_pane else "inline", "availableDisplayModes": list(modes)}

    async def request_mode(self, running: Running, message: wire.AppMessage) -> Json:
        """A page that is out of sight cannot put itself on screen."""
        key, mode, panel = running.key, message.params.get("mode"), self._panel_of(running)
        if panel and running.instance.page.shown and mode in self.context_of(running)["availableDisplayModes"]:
            if mode == "inline" and panel.current.get(key.session) == key:
                del panel.current[key.session]
                panel.close_tab(key)
                self._expand(key)
            elif mode == "fullscreen" and (message.gesture or key not in self._sent_back):
                panel.open_tab(key)
            self._runtime.changed(key.session)
        return {"mode": self.context_of(running)["displayMode"]}

    # For panels

    async def watch(self, params: InSession, peer: Peer) -> Nothing:
        if not (panel := self._panels.pop(peer, None)):
            panel = Panel(params.session)
            self._host.nursery.start_soon(self._outlive, peer)
        self._panels[peer], panel.session, panel.sent = panel, params.session, None
        self._runtime.changed(params.session)
        return Nothing()

    def set_anchors(self, anchors: wire.AppAnchors, peer: Peer) -> None:
        keys = (card.key for card in self._deck.cards(anchors.session))
        self._manager.anchor(peer, frozenset(key for key in keys if page_id(key) in anchors.pages))
        self._runtime.changed(anchors.session)

    async def act(self, asked: wire.AppAction, peer: Peer) -> Nothing:
        card = next((card for card in self._deck.cards(asked.session) if page_id(card.key) == asked.page), None)
        if not card or not (panel := self._panels.get(peer)):
            raise Failure("gone", "That page is no longer in this chat.")
        key = card.key
        match asked.action:
            case "open" | "retry":
                (self._manager.bring if asked.action == "open" else self._manager.retry)(key, peer)
                self._refused.discard(key)
                if "inline" in card.usable_modes:
                    self._expand(key)
                elif "fullscreen" in card.usable_modes:
                    panel.open_tab(key)
            case "pane" if "fullscreen" in card.modes:
                panel.open_tab(key)
            case "close_pane":
                panel.current.pop(key.session, None)
                self._sent_back.add(key)
            case "close_tab":
                panel.close_tab(key)
                self._sent_back.add(key)
            case "pin" | "unpin" | "fold":
                self._deck.change(key, disclosure={"pin": "pinned", "unpin": "auto", "fold": "folded"}[asked.action])
            case "dismiss" if card.turn:
                panel.close_tab(key)
                self._manager.release(key)
            case "dismiss":
                self.drop(key)
        self._may_open_pane.discard(key)
        self._runtime.changed(key.session)
        return Nothing()

    async def _outlive(self, peer: Peer) -> None:
        await peer.closed.wait()
        del self._panels[peer]
        self._manager.document_closed(peer)

    def _panel_of(self, running: Running) -> Panel | None:
        return self._panels.get(running.peer) if running.peer else None

    def _expand(self, key: Key) -> None:
        if key not in expanded(self._deck.cards(key.session)):
            self._deck.change(key, disclosure="pinned")

    def _publish(self, session: str) -> None:
        servers = self._runtime.servers.names()
        cards = {card.key: card for card in self._deck.cards(session) if card.key.server in ("", *servers)}
        for marks in (self._refused, self._may_open_pane, self._sent_back):
            marks -= {key for key in marks if key.session == session and key not in cards}
        for peer, panel in self._panels.items():
            self._settle_pane(peer, panel, session, cards)
        for running in filter(None, map(self._runtime.of, cards)):
            if running.peer and running.context not in (None, context := self.context_of(running)):
                running.context = context
                running.peer.notify(
                    wire.APP_CONTEXT, wire.AppContext(instance=running.instance.credential, context=context)
                )
        kept = [card for key, card in cards.items() if key not in self._deck.sketches]
        opened = expanded(kept) | expanded(cards.values())  # a call folds no other page until it has succeeded
        for peer, panel in self._panels.items():
            if panel.session != session:
                continue
            view = wire.AppsView(
                session=session,
                cards=[self._view_of(card, peer, is_expanded=key in opened) for key, card in cards.items()],
                tabs=[page_id(key) for key in panel.tabs if key.session == session],
                current=page_id(panel.current[session]) if session in panel.current else "",
                follow_ups=self._follow_ups.of(session),
                has_servers=bool(servers),
            )
            if view != panel.sent:
                panel.sent = view
                peer.notify(wire.APPS_CHANGED, view)

    def _settle_pane(self, peer: Peer, panel: Panel, session: str, cards: dict[Key, Card]) -> None:
        for key in [key for key in panel.tabs if key.session == session]:
            if key not in cards or "fullscreen" not in cards[key].modes:
                panel.close_tab(key)
        for key in [key for key in cards if key in self._may_open_pane and panel.session == session]:
            if (running := self._runtime.of(key)) and running.live and running.peer is peer:
                self._may_open_pane.discard(key)
                card = cards[key]
                if card.keeps_to_pane or (not card.turn and card.modes == ("fullscreen",)):
                    panel.open_tab(key)

    def _view_of(self, card: Card, peer: Peer, *, is_expanded: bool) -> wire.AppCard:
        page = self._manager.pages.get(card.key)
        instance = page.instance if page else None
        view = wire.AppCard(
            page=page_id(card.key),
            title=card.title,
            server=card.key.server,
            icon=card.icon,
            turn=card.turn,
            run=card.run,
            state=page.rest if page else "resting",
            reason="no_room" if card.key in self._refused else page.reason if page else "",
            modes=list(card.usable_modes),
            expanded=is_expanded,
            pinned=card.disclosure == "pinned",
            border=card.border,
        )
        if not instance:
            return view
        state = "live" if instance.phase is Phase.LIVE else "starting"
        if instance.document is peer:
            return view.model_copy(update={"state": state, "instance": instance.credential})
        return view.model_copy(update={"state": state if instance.document == OFFSCREEN else "elsewhere"})
