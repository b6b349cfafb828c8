"""What pages say to the chat: messages, and context for the next one."""

from dataclasses import dataclass, field

import trio

from tabhand_core.apps.cards import page_id
from tabhand_core.apps.content import message_of
from tabhand_core.apps.declared import object_at
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.model import UserMessage
from tabhand_core.protocol.apps import AppFollowUp, AppFollowUpAnswer, AppMessage
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.chat import ContextChip
from tabhand_core.protocol.peer import Peer
from tabhand_core.sessions.naming import new_id
from tabhand_host.apps.running import Running
from tabhand_host.apps.runtime import Runtime
from tabhand_host.chat.drafts import Drafts
from tabhand_host.chat.sending import Sending
from tabhand_host.features.permissions import Permissions
from tabhand_host.host import Host


@dataclass(eq=False)
class Unconfirmed:
    message: UserMessage
    id: str = field(default_factory=new_id)
    answered: trio.Event = field(default_factory=trio.Event)
    sent: bool = False


class FollowUps:
    def __init__(self, host: Host) -> None:
        self._host, self._runtime = host, host.service(Runtime)
        self._waiting: dict[Running, Unconfirmed] = {}

    def of(self, session: str) -> list[AppFollowUp]:
        self._waiting = {running: waiting for running, waiting in self._waiting.items() if running.valid}
        return [
            AppFollowUp(id=each.id, title=running.title, text=each.message.text, images=len(each.message.images))
            for running, each in self._waiting.items()
            if running.key.session == session
        ]

    async def send(self, running: Running, asked: AppMessage) -> Json:
        """A confirmation outlasts the request, since a page gives up after a minute and the user may be editing."""
        message = message_of(asked.params.get("content"))
        if running.job.read_only or not (message.text.strip() or message.images):
            return {"isError": True}
        if asked.gesture and running.instance.page.shown:
            await self._deliver(running, message)
            return {}
        if running in self._waiting:
            return {"isError": True}
        self._waiting[running] = waiting = Unconfirmed(message)
        self._runtime.changed(running.key.session)
        await waiting.answered.wait()
        return {} if waiting.sent else {"isError": True}

    async def answer(self, answer: AppFollowUpAnswer, peer: Peer) -> Nothing:
        running = next((running for running, waiting in self._waiting.items() if waiting.id == answer.id), None)
        if not (running and running.valid):
            raise Failure("gone", "That message was already answered, or its page has closed.")
        waiting = self._waiting.pop(running)
        try:
            if answer.text is not None:
                await self._deliver(running, UserMessage(answer.text, waiting.message.images))
                waiting.sent = True
        except Failure:
            self._waiting[running] = waiting  # so that what the user edited stays
            raise
        waiting.answered.set()
        self._runtime.changed(running.key.session)
        return Nothing()

    async def set_context(self, running: Running, asked: AppMessage) -> Json:
        """Each update replaces the page's last one, and an empty one takes it away."""
        key, params = running.key, asked.params
        chip = _chip(running, message_of(params.get("content") or [], object_at(params, "structuredContent")))
        if chip.text or chip.images:
            self._host.service(Drafts).put_chip(key.session, chip)
        else:
            self._host.service(Drafts).remove_chip(key.session, chip.id)
        return {}

    async def _deliver(self, running: Running, message: UserMessage) -> None:
        key = running.key
        if key.server:
            self._host.service(Permissions).note_read(key.session, f"server:{key.server}")
        images = [_chip(running, UserMessage("", message.images))] if message.images else []
        text = message.text.strip() or ("(An image)" if images else "")
        await self._host.service(Sending).send_for_app(key.session, running.title, text, images)


def _chip(running: Running, said: UserMessage) -> ContextChip:
    place = running.key.server and f"server:{running.key.server}"
    return ContextChip(id=page_id(running.key), label=running.title, place=place, text=said.text, images=[*said.images])
