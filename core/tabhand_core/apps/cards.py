"""What a session keeps of each page: where it stands in the chat, and the call that it shows."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, Literal
from urllib.parse import unquote

from tabhand_core.apps.declared import BOTH_MODES, MOST_TITLE_CHARS
from tabhand_core.apps.page import Key
from tabhand_core.protocol.apps import DisplayMode
from tabhand_core.protocol.base import Wire

NEWEST_EXPANDED = 3
MOST_PAGES_IN_ANSWER = 6
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_PAGE_LINK = re.compile(r"\[([^\[\]\n]*)\]\(<?(?:\./)?(work/[^()<>\[\n]{1,300}?\.html?)>?(?: \"[^\"\n]{0,200}\")?\)")


class Card(Wire):
    key: Key
    title: str
    icon: str = ""
    run: str = ""
    turn: str = ""
    at: float = 0  # when it got its place, in seconds since the epoch
    shared_as: str = ""  # later calls that name the same surface or widget session go to this page
    disclosure: Literal["auto", "pinned", "folded"] = "auto"
    asked_mode: str = ""  # by the call, which overrules the resource
    # These are known once the page has run.
    modes: tuple[DisplayMode, ...] = BOTH_MODES
    prefers_pane: bool = False
    border: bool = True

    @property
    def keeps_to_pane(self) -> bool:
        prefers = self.asked_mode == "fullscreen" if self.asked_mode else self.prefers_pane
        return prefers and "fullscreen" in self.modes

    @property
    def usable_modes(self) -> tuple[DisplayMode, ...]:
        return ("fullscreen",) if self.keeps_to_pane else self.modes


class Feed(Wire):
    """One call, as far as it has come. Only a successful one is stored."""

    call: str  # unique in its session
    tool: dict[str, Any]
    arguments: dict[str, Any]
    partial: bool = False  # the model is still writing the arguments
    result: dict[str, Any] | None = None


def page_id(key: Key) -> str:
    return hashlib.sha256(repr(tuple(key)).encode()).hexdigest()[:16]


def expanded(cards: Iterable[Card]) -> set[Key]:
    """Older pages fold, and so come to rest. What the user pinned or launched stays open."""
    inline = sorted((card for card in cards if "inline" in card.usable_modes), key=lambda card: card.at)
    kept = [card for card in inline if card.disclosure == "pinned" or not card.turn]
    return {card.key for card in (*kept, *inline[-NEWEST_EXPANDED:]) if card.disclosure != "folded"}


def pages_linked_in(answer: str) -> dict[str, str]:
    """The title of each HTML file under `work/` that the answer links to, by its path."""
    links = {unquote(path): title for title, path in _PAGE_LINK.findall(_CODE.sub("", answer))}
    titles = {path: title.strip(" *_")[:MOST_TITLE_CHARS] or path.rpartition("/")[2] for path, title in links.items()}
    return dict(list(titles.items())[:MOST_PAGES_IN_ANSWER])
