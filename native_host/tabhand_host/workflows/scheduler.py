"""Fires this browser profile's schedules."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from tabhand_core.failure import Failure
from tabhand_host.host import Host
from tabhand_host.workflows.timetable import Schedule, Timetable, local_zone, next_time

LOOK_SECONDS = 30  # trio's clock stands still while the computer sleeps, and knows nothing of time zones
log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, host: Host) -> None:
        self._host, self._timetable, self._profile = host, Timetable(host.storage), host.hello.profile
        self._look, self._running = trio.Event(), set[str]()

    def look_again(self) -> None:
        self._look.set()

    async def serve(self) -> None:
        while True:
            self._look, rest = trio.Event(), float(LOOK_SECONDS)
            with _outlasting("The schedules could not be read"):
                rest = self._fire_due()
            with trio.move_on_after(rest):
                await self._look.wait()

    def _fire_due(self) -> float:
        """Gives the seconds until the next look."""
        if not self._own():
            return math.inf
        zone = local_zone()
        for schedule in self._timetable.take_due(self._profile, time.time(), zone):
            if schedule.name not in self._running:  # one that waits for the user must not pile up
                self._running.add(schedule.name)
                self._host.nursery.start_soon(self._fire, schedule)
        waits = (next_time(each.cron, each.since, zone) - time.time() for each in self._own())
        return max(0, min([LOOK_SECONDS, *waits]))

    def _own(self) -> list[Schedule]:
        return [schedule for schedule in self._timetable.all() if schedule.profile == self._profile]

    async def _fire(self, schedule: Schedule) -> None:
        from tabhand_host.workflows.replays import Replays

        with _outlasting("A schedule could not start"):
            await self._host.service(Replays).fire(schedule)
        self._running.discard(schedule.name)


@contextmanager
def _outlasting(what: str) -> Iterator[None]:
    """An error here would end the host, and each one after it. Its own words may quote the user's values."""
    try:
        yield
    except Exception as error:
        log.warning("%s: %s", what, error.code if isinstance(error, Failure) else type(error).__name__)
