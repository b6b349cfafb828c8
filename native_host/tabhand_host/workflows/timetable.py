"""When workflows are due. Times are the wall clock's, wherever this computer is."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Wire
from tabhand_core.protocol.sites import Grant
from tabhand_core.protocol.workflows import ScheduleView
from tabhand_core.shelf import Shelf
from tabhand_host.storage import Storage

if TYPE_CHECKING:
    from cronsim import CronSim

_SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


class Schedule(Wire):
    name: str
    profile: str
    cron: str
    values: dict[str, str]
    grants: list[Grant]  # approved for its runs alone
    since: float  # when it was made, or last fired


def local_zone() -> tzinfo:
    import tzlocal

    try:
        return tzlocal.reload_localzone()
    except (LookupError, ValueError):
        raise Failure("no_time_zone", "This computer's time zone is not known. Set TZ, as in Europe/Paris.") from None


def _times(cron: str, start: datetime) -> "CronSim":
    from cronsim import CronSim, CronSimError

    fields = _SHORTHANDS.get(cron.strip(), cron)
    try:
        if len(fields.split()) != 5:
            raise CronSimError("It has not five fields")
        return CronSim(fields, start)
    except CronSimError as error:
        form = "Write minute, hour, day, month and weekday, as in '30 9 * * mon-fri'."
        raise Failure("bad_cron", f"{cron[:100]!r} is no schedule. {error}. {form}") from None


def next_time(cron: str, since: float, zone: tzinfo) -> float:
    """A time of day that a clock change skips comes just after the change, and one that it repeats comes once."""
    for moment in _times(cron, datetime.fromtimestamp(since, zone)):
        if moment.timestamp() > since:
            return moment.timestamp()
    raise Failure("bad_cron", f"{cron[:100]!r} names a day that never comes.")


@dataclass(frozen=True)
class Timetable:
    storage: Storage

    @property
    def _shelf(self) -> Shelf[Schedule]:
        return self.storage.shelf("schedules", Schedule)

    def all(self) -> list[Schedule]:
        return list(self._shelf.items().values())

    def put(self, schedule: Schedule) -> None:
        self._shelf.put(f"{schedule.profile} {schedule.name}", schedule)

    def remove(self, name: str, profile: str = "") -> int:
        doomed = [
            key for key, each in self._shelf.items().items() if each.name == name and profile in ("", each.profile)
        ]
        return sum(map(self._shelf.remove, doomed))

    def take_due(self, profile: str, now: float, zone: tzinfo) -> list[Schedule]:
        """However many of its times were missed, a schedule is given once. That is stored before it runs."""
        due = [each for each in self.all() if each.profile == profile and next_time(each.cron, each.since, zone) <= now]
        for schedule in due:
            self.put(schedule.model_copy(update={"since": now}))
        return due

    def views(self, name: str) -> list[ScheduleView]:
        return [view_of(schedule) for schedule in self.all() if schedule.name == name]


def view_of(schedule: Schedule) -> ScheduleView:
    zone, cron = local_zone(), schedule.cron
    meaning, due = _times(cron, datetime.now(zone)).explain(), next_time(cron, schedule.since, zone)
    return ScheduleView(cron=cron, meaning=meaning, due=due, profile=schedule.profile, values=schedule.values)
