"""The tab that each chat was last working in, so that a run can go on there after the host has restarted."""

from contextlib import suppress

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Wire
from tabhand_core.shelf import Shelf
from tabhand_core.tools.tool import Job
from tabhand_host.host import Host


class LastTab(Wire):
    launch: str  # in another profile, or after the browser's restart, the same id may be any other tab
    tab: int | None


class LastTabs:
    def __init__(self, host: Host) -> None:
        self._host = host

    def get(self, session: str) -> int | None:
        last = self._shelf(session).get("")
        return last.tab if last and last.launch == self._host.hello.launch else None

    def note(self, job: Job) -> None:
        with suppress(Failure):  # it is the run's records that report a store that refuses
            if job.tab != self.get(job.session):
                self._shelf(job.session).put("", LastTab(launch=self._host.hello.launch, tab=job.tab))

    def _shelf(self, session: str) -> Shelf[LastTab]:
        return self._host.storage.shelf("last_tab", LastTab, session)
