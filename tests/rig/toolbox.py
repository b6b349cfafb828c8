"""The real pipeline and guard on a real store, with no browser."""

from tabhand_core.permissions.guard import CallGuard
from tabhand_core.permissions.secret_values import SecretValues
from tabhand_core.protocol.sites import Grant
from tabhand_core.tools.pipeline import Toolbox
from tabhand_core.tools.tool import Job
from tabhand_host.home import Home
from tabhand_host.site_settings import open_ledger, selector_shelf
from tabhand_host.storage import Storage


class Bench:
    """`answer` is what the user says to every card; None means that nobody is there."""

    def __init__(self, folder):
        self.storage = Storage.open(Home(folder))
        self.ledger, self.secrets = open_ledger(self.storage), SecretValues({})
        self.cards, self.answer, self.profile, self._run_grants = [], None, "home", {}
        self.job = self.new_job()
        self.toolbox = Toolbox(self.guard, lambda text: self.secrets.scrub(text))

    def new_job(self, session="chat"):
        async def ask(card):
            self.cards.append(card)
            return self.answer

        self.job = Job("run", session, "Test", self.storage.home.session_folder(session), ask)
        return self.job

    def guard(self, job=None, ask=None):
        job = job or self.job
        run_grants, selectors = self._run_grants.setdefault(job, set()), selector_shelf(self.storage)
        return CallGuard(job, ask or job.ask, self.profile, self.ledger, selectors, lambda: self.secrets, run_grants)

    def allow(self, origin, level):
        self.ledger.set_rule(Grant(kind="site", subject=origin, detail=level))

    async def call(self, name, /, **arguments):
        return await self.toolbox.call(self.job, self.toolbox.tools(), name, arguments)
