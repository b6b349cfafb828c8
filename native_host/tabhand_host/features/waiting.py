"""Puts approval cards and questions before the user, in a terminal or in the panels."""

import secrets
from dataclasses import dataclass, field

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.approvals import (
    ASK_TERMINAL,
    LIST_WAITING,
    REPLY,
    WAITING_CHANGED,
    Card,
    Question,
    Reply,
    Waiting,
    WaitingList,
)
from tabhand_core.protocol.base import Nothing, Role
from tabhand_core.protocol.peer import Peer
from tabhand_core.tools.tool import AskUser
from tabhand_host.host import Host


@dataclass
class Waitlist:
    host: Host
    _open: dict[str, tuple[Waiting, trio.MemorySendChannel[str]]] = field(default_factory=dict)

    def asker(self, session: str, run: str, *, patient: bool, terminal: Peer | None = None) -> AskUser:
        """A patient asker (a run from the panel or a schedule) waits even while no panel is open."""

        async def ask(what: Card | Question) -> str | None:
            waiting = Waiting(id=secrets.token_hex(8), session=session, run=run, ask=what)
            if terminal:
                return (await terminal.call(ASK_TERMINAL, waiting)).answer
            if patient or any(peer.role is Role.PANEL for peer in self.host.peers):
                return await self._ask_panels(waiting)
            return None

        return ask

    def listing(self) -> WaitingList:
        return WaitingList(waiting=[waiting for waiting, _ in self._open.values()])

    def reply(self, reply: Reply) -> None:
        if reply.id not in self._open:
            raise Failure("gone", "That question was already answered or withdrawn.")
        self._open.pop(reply.id)[1].send_nowait(reply.answer)

    async def _ask_panels(self, waiting: Waiting) -> str:
        send, answers = trio.open_memory_channel[str](1)
        self._open[waiting.id] = waiting, send
        self._announce()
        try:
            return await answers.receive()
        finally:
            self._open.pop(waiting.id, None)
            self._announce()

    def _announce(self) -> None:
        self.host.broadcast(WAITING_CHANGED, self.listing(), Role.PANEL | Role.BROWSER)


def attach(host: Host) -> None:
    waitlist = host.service(Waitlist)

    async def listing(params: Nothing, peer: Peer) -> WaitingList:
        return waitlist.listing()

    async def reply(params: Reply, peer: Peer) -> Nothing:
        waitlist.reply(params)
        return Nothing()

    host.router.handle(LIST_WAITING, listing)
    host.router.handle(REPLY, reply)
