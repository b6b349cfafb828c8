"""Messages, and the runs of a model that they start or steer."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime

from tabhand_core.browser.credentials import without_credentials
from tabhand_core.context.prompts import system_prompt
from tabhand_core.context.tokens import compaction_point, result_chars
from tabhand_core.failure import Failure
from tabhand_core.model import Model
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.chat import ContextChip, Draft
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.records import RunKind, UserRecord
from tabhand_core.runs.conversation import Conversation, Setup
from tabhand_core.runs.enclosures import check_limits, record_of
from tabhand_core.runs.run import Driver, Ending, Run, Sent
from tabhand_core.sessions.naming import new_id, shorten, title_of
from tabhand_core.sessions.profile import is_enabled
from tabhand_host.chat.drafts import Drafts
from tabhand_host.chat.hooks import ChatHooks, ToolOffer
from tabhand_host.chat.news import News
from tabhand_host.chat.profile import Profiles
from tabhand_host.chat.runner import Runner, Sender
from tabhand_host.features.models import Models
from tabhand_host.features.permissions import Permissions
from tabhand_host.features.skills import Skills
from tabhand_host.host import Host

Opening = Callable[[Conversation], Awaitable[Ending]]


class Sending:
    def __init__(self, host: Host) -> None:
        self._host, self._news, self._runner = host, host.service(News), host.service(Runner)
        self._drafts = host.service(Drafts)

    async def send(self, session: str, send: str, draft: Draft, panel: Peer) -> str:
        """Gives the run that took the message, now or when it was first sent."""
        run, record = await self._deliver(session, send, draft)
        if record:
            with suppress(Failure):  # the message is safe, and its sender must hear so
                self._drafts.clear(session, record, panel)
        return run

    async def send_for_app(self, session: str, title: str, text: str, context: Sequence[ContextChip] = ()) -> str:
        """An app page's follow-up. It leaves the user's draft alone, and never counts as the user's own words."""
        return (await self._deliver(session, new_id(), Draft(text=text), shorten(title) or "…", context))[0]

    async def _deliver(
        self, session: str, send: str, draft: Draft, app: str = "", context: Sequence[ContextChip] = ()
    ) -> tuple[str, UserRecord | None]:
        """Steers the session's run, or starts one. There is no record if the message was accepted before."""
        draft, model = await self._scrubbed(draft), None
        # Whatever is waited for, all is checked again afterwards, and nothing waits between the checks and the start.
        while True:
            if accepted := self._news.runs.accepted(session, send):
                return accepted, None
            if (run := self._runner.live.get(session)) and not run.listening:
                await run.ended.wait()
            elif run or model:
                break
            else:
                model = await self._host.service(Models).open()
        chips = [*self._drafts.chips(session), *context]
        if run and run.info.kind == "replay":
            raise Failure("busy", "A workflow is running in this chat. Wait for it, or stop it.")
        if run:
            sent = self._steer(run, self._enclose(run, send, draft, chips, app=app))
        else:
            assert model
            run = self._runner.prepare(session, "chat", title_of(draft), Sender())
            driver = self._freeze(run, model, Conversation.converse, draft.tab.url if draft.tab else "")
            self._runner.start(run, driver, sent := self._enclose(run, send, draft, chips, app=app))
        with suppress(Failure):
            for chip in chips:
                self._drafts.remove_chip(session, chip.id)
        return run.info.id, sent.record

    async def ask(self, session: str, send: str, draft: Draft, url: str, sender: Sender) -> Run:
        """From a command, which gets a run of its own or none."""
        draft, model = await self._scrubbed(draft), await self._host.service(Models).open()
        run = self._runner.prepare(session, "chat", title_of(draft), sender)
        run.job.tab = None if url else self._runner.last_tabs.get(session)
        driver = self._freeze(run, model, Conversation.converse, url)
        self._runner.start(run, driver, self._enclose(run, send, draft, [], url))
        return run

    async def resume(self, session: str) -> Run:
        model = await self._host.service(Models).open()
        self._news.sessions.existing(session)
        runs = [run for run in self._news.runs.of_session(session) if run.kind != "compaction"]
        if runs[-1].status == "completed":
            raise Failure("nothing_to_continue", "The last run was completed. Send a message to go on.")
        return self._begin_unasked(session, "chat", model, Conversation.resume)

    async def compact(self, session: str) -> Run:
        model = await self._host.service(Models).open()
        self._news.sessions.existing(session)
        return self._begin_unasked(session, "compaction", model, Conversation.compact_now)

    async def _scrubbed(self, draft: Draft) -> Draft:
        check_limits(draft)
        await self._host.toolbox.load_secrets()
        return self._drafts.scrubbed(draft)

    def _begin_unasked(self, session: str, kind: RunKind, model: Model, opening: Opening) -> Run:
        run = self._runner.prepare(session, kind, "", Sender())
        run.job.tab = self._runner.last_tabs.get(session)
        self._runner.start(run, self._freeze(run, model, opening, ""))
        return run

    def _steer(self, run: Run, sent: Sent) -> Sent:
        self._news.runs.accept(run.info.session, sent.record)
        run.steer(sent)
        return sent

    def _enclose(
        self, run: Run, send: str, draft: Draft, chips: list[ContextChip], url: str = "", app: str = ""
    ) -> Sent:
        """What the message brings counts as read before the model can see it."""
        session, permissions = run.info.session, self._host.service(Permissions)
        sent = Sent(record_of(run, send, draft, chips, app), draft.tab, draft.tabs, url)
        shown = [f"file:{file.label}" for file in sent.record.enclosures if file.kind == "file" and file.images]
        for place in [*(origin_of(quote.url) for quote in draft.quotes), *(chip.place for chip in chips), *shown]:
            if place:
                permissions.note_read(session, place)
        for page in [url, *(tab.url for tab in [draft.tab, *draft.tabs] if tab)]:
            permissions.allow_reading(session, page)
        return sent

    def _freeze(self, run: Run, model: Model, opening: Opening, page_url: str) -> Driver:
        host, job, abilities, now = self._host, run.job, model.abilities, datetime.now()
        profile = host.service(Profiles).get()
        skills = host.service(Skills).visible(profile.visible, profile.deny)
        job.images = abilities.images
        job.page_chars = job.result_chars = result_chars(abilities)
        job.skills = {skill.name: skill.folder for skill in skills}
        job.macros = {"date": f"{now:%Y-%m-%d}", "time": f"{now:%H:%M}", "page_url": without_credentials(page_url)}
        run.info = run.info.model_copy(update={"model": model.name, "point": compaction_point(abilities)})

        usable = {name: tool for name, tool in host.toolbox.tools().items() if job.images or not tool.needs_images}
        enabled = {name: tool for name, tool in usable.items() if is_enabled(profile, tool)}
        offer = ToolOffer(job, enabled, abilities.window, lambda tool: is_enabled(profile, tool))
        for hook in host.service(ChatHooks).offering:
            hook(offer)
        instructions = host.toolbox.scrub(profile.instructions)
        system = system_prompt(now.date(), skills, instructions, offer.tools, read_only=job.read_only)
        setup = Setup(model, profile.effort, system, offer.tools, profile.rounds)
        return lambda run: opening(Conversation(run, setup, self._news.sessions.context(job.session)))
