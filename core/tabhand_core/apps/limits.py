"""How much a page may ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tabhand_core.apps.page import Key
from tabhand_core.failure import Failure

BURST, REQUESTS_A_SECOND = 100, 20
MOST_REQUESTS_AT_ONCE = 32
SAMPLES_A_PAGE, SAMPLES_A_SESSION, SAMPLES_IN_ALL = 1, 4, 8


@dataclass
class Allowance:
    """One page's requests."""

    _left: float = BURST
    _at: float | None = None

    def spend(self, now: float, under_way: int) -> None:
        earned = 0 if self._at is None else (now - self._at) * REQUESTS_A_SECOND
        self._left, self._at = min(BURST, self._left + earned), now
        if self._left < 1 or under_way >= MOST_REQUESTS_AT_ONCE:
            limits = f"{REQUESTS_A_SECOND} requests a second, and {MOST_REQUESTS_AT_ONCE} at once"
            raise Failure("rate_limited", f"A page may make {limits}.")
        self._left -= 1


@dataclass
class SamplingSeats:
    _taken: list[Key] = field(default_factory=list)

    @contextmanager
    def take(self, key: Key) -> Iterator[None]:
        if (
            self._taken.count(key) >= SAMPLES_A_PAGE
            or sum(other.session == key.session for other in self._taken) >= SAMPLES_A_SESSION
            or len(self._taken) >= SAMPLES_IN_ALL
        ):
            raise Failure("busy", "Too many completions are under way. Ask again when one has ended.")
        self._taken.append(key)
        try:
            yield
        finally:
            self._taken.remove(key)
