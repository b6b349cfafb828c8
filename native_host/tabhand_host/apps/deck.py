"""Each session's cards, the calls that they show, and the state that their pages saved."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import JsonValue

from tabhand_core.apps.cards import Card, Feed, page_id
from tabhand_core.apps.page import Key
from tabhand_core.protocol.base import Wire
from tabhand_core.shelf import Shelf
from tabhand_host.storage import Storage


class ViewState(Wire):
    state: JsonValue


@dataclass
class Deck:
    """A sketch is the card of a call that has no result yet. It is never stored, so a failed call leaves nothing."""

    storage: Storage
    changed: Callable[[str], None]
    sketches: dict[Key, tuple[Card, Feed]] = field(default_factory=dict)

    def cards(self, session: str) -> list[Card]:
        sketched = [card for key, (card, _) in self.sketches.items() if key.session == session]
        return [*self._cards(session).items().values(), *sketched]

    def card(self, key: Key) -> Card | None:
        return self.sketches[key][0] if key in self.sketches else self._cards(key.session).get(page_id(key))

    def feed(self, key: Key) -> Feed | None:
        return self.sketches[key][1] if key in self.sketches else self._feeds(key.session).get(page_id(key))

    def sketch(self, card: Card, feed: Feed) -> None:
        if card.key not in self.sketches:
            self.changed(card.key.session)
        self.sketches[card.key] = card, feed

    def keep(self, card: Card, feed: Feed | None = None) -> None:
        self.sketches.pop(key := card.key, None)
        if feed:
            self._feeds(key.session).put(page_id(key), feed)
        self._cards(key.session).put(page_id(key), card)
        self.changed(key.session)

    def change(self, key: Key, **changes: object) -> None:
        if not (card := self.card(key)) or card == (changed := card.model_copy(update=changes)):
            return
        if key in self.sketches:
            self.sketches[key] = changed, self.sketches[key][1]
            self.changed(key.session)
        else:
            self.keep(changed)

    def discard(self, key: Key) -> None:
        self.sketches.pop(key, None)
        for shelf in (self._cards(key.session), self._feeds(key.session), self._states(key.session)):
            shelf.remove(page_id(key))
        self.changed(key.session)

    def view_state(self, key: Key) -> JsonValue:
        saved = self._states(key.session).get(page_id(key))
        return saved.state if saved else None

    def save_view_state(self, key: Key, state: JsonValue) -> None:
        self._states(key.session).put(page_id(key), ViewState(state=state))

    def _cards(self, session: str) -> Shelf[Card]:
        return self.storage.shelf("app_cards", Card, session)

    def _feeds(self, session: str) -> Shelf[Feed]:
        return self.storage.shelf("app_feeds", Feed, session)

    def _states(self, session: str) -> Shelf[ViewState]:
        return self.storage.shelf("app_view_states", ViewState, session)
