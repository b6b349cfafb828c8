"""The life of one instance of a page, from its admission to its release.

Invariants:
- `GONE` is final, and an event that is not in the table does nothing. So a late message cannot revive an instance.
- What was acquired is let go exactly once, and a frame that was mounted is closed exactly once.
- A release runs in this order: `VOID`, `CANCEL`, `TEAR_DOWN`, `CLOSE`, `LET_GO`. Steps with nothing to do are left out.
- Every phase that waits for someone else has a deadline, at which the instance is `LOST`.
"""

from enum import Enum, auto


class Phase(Enum):
    QUEUED = auto()  # admitted, and waiting for an instance that is leaving
    PREPARING = auto()  # its HTML is being read
    GREETING = auto()  # its frame is mounted, out of sight
    LIVE = auto()
    LEAVING = auto()  # it may still save its state, and nothing else
    GONE = auto()


class Event(Enum):
    ROOM = auto()
    PREPARED = auto()
    INITIALIZED = auto()
    RELEASE = auto()
    TORN_DOWN = auto()
    LOST = auto()  # there is nobody left to say goodbye to


class Effect(Enum):
    ACQUIRE = auto()  # its job in the session
    PREPARE = auto()
    MOUNT = auto()
    FEED = auto()  # send it the tool's input and result, and look for its own tools
    VOID = auto()  # its credential
    CANCEL = auto()  # its calls, tools and subscriptions
    TEAR_DOWN = auto()  # `ui/resource-teardown`
    CLOSE = auto()  # its bridge and frame
    LET_GO = auto()  # of the feed and the session


_UNMOUNTED = (Effect.VOID, Effect.CANCEL, Effect.LET_GO)
_ABRUPT = (Effect.VOID, Effect.CANCEL, Effect.CLOSE, Effect.LET_GO)

TRANSITIONS: dict[tuple[Phase, Event], tuple[Phase, tuple[Effect, ...]]] = {
    (Phase.QUEUED, Event.ROOM): (Phase.PREPARING, (Effect.ACQUIRE, Effect.PREPARE)),
    (Phase.QUEUED, Event.RELEASE): (Phase.GONE, ()),
    (Phase.QUEUED, Event.LOST): (Phase.GONE, ()),
    (Phase.PREPARING, Event.PREPARED): (Phase.GREETING, (Effect.MOUNT,)),
    (Phase.PREPARING, Event.RELEASE): (Phase.GONE, _UNMOUNTED),
    (Phase.PREPARING, Event.LOST): (Phase.GONE, _UNMOUNTED),
    (Phase.GREETING, Event.INITIALIZED): (Phase.LIVE, (Effect.FEED,)),
    (Phase.GREETING, Event.RELEASE): (Phase.GONE, _ABRUPT),
    (Phase.GREETING, Event.LOST): (Phase.GONE, _ABRUPT),
    (Phase.LIVE, Event.RELEASE): (Phase.LEAVING, (Effect.VOID, Effect.CANCEL, Effect.TEAR_DOWN)),
    (Phase.LIVE, Event.LOST): (Phase.GONE, _ABRUPT),
    (Phase.LEAVING, Event.TORN_DOWN): (Phase.GONE, (Effect.CLOSE, Effect.LET_GO)),
    (Phase.LEAVING, Event.LOST): (Phase.GONE, (Effect.CLOSE, Effect.LET_GO)),
}

DEADLINE_SECONDS = {Phase.PREPARING: 60, Phase.GREETING: 15, Phase.LEAVING: 2}
