"""A page is what the user thinks of as one app in one chat. An instance is one frame's run of it."""

import math
import secrets
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import JsonValue

from tabhand_core.apps.lifecycle import Phase

Document = Hashable  # a panel, or `OFFSCREEN`
OFFSCREEN: Document = "offscreen"
# Why a page has no instance. `resting` waits for the user or a new result; `suspended` only to be shown.
Rest = Literal["resting", "suspended", "crashed", "unusable"]


class Key(NamedTuple):
    """The profile is the rest of the key: each has its own host, and so its own manager."""

    session: str
    server: str  # empty for a generated page
    resource: str
    view: str


@dataclass(eq=False)
class Page:
    key: Key
    seen_at: float  # when it was last on screen, started, or given a result
    active_at: float  # the same, or when it last did real work
    instance: "Instance | None" = None  # never one that is leaving
    rest: Rest = "resting"
    reason: str = ""
    retained: bool = False  # its resource asks to keep running while hidden
    shown: bool = False
    widget_state: JsonValue = None


@dataclass(eq=False)
class Instance:
    page: Page
    document: Document
    credential: str = field(default_factory=lambda: secrets.token_hex(16))
    phase: Phase = Phase.QUEUED
    deadline: float = math.inf
    busy: int = 0  # calls in flight, in either direction
    last_work: int = 0  # the hash of the last result that counted as activity
    may_save: bool = True  # false once the page's state has been cleared under it
