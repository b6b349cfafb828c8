"""Chats: sending, history, drafts and the profile."""

from tabhand_core.protocol import chat as wire
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer, Router
from tabhand_core.protocol.profile import CHANGE_PROFILE, GET_PROFILE, LIST_TOOL_CHOICES
from tabhand_core.runs.ask_user import ASK_USER
from tabhand_host.chat.asking import Asking
from tabhand_host.chat.drafts import Drafts
from tabhand_host.chat.history import History
from tabhand_host.chat.hooks import ChatHooks
from tabhand_host.chat.news import News
from tabhand_host.chat.profile import Profiles
from tabhand_host.chat.runner import Runner
from tabhand_host.chat.sending import Sending
from tabhand_host.host import Host


def attach(host: Host) -> None:
    router, news, history = host.router, host.service(News), host.service(History)
    drafts, profiles = host.service(Drafts), host.service(Profiles)
    _attach_runs(host)
    _attach_history(router, history)
    router.handle(wire.SAVE_DRAFT, drafts.serve_save)
    router.handle(wire.ADD_ATTACHMENT, drafts.serve_attach)
    router.handle(wire.REMOVE_ATTACHMENT, drafts.serve_detach)
    router.handle(wire.REMOVE_CHIP, drafts.serve_remove_chip)
    router.handle(GET_PROFILE, profiles.serve_get)
    router.handle(CHANGE_PROFILE, profiles.serve_change)
    router.handle(LIST_TOOL_CHOICES, profiles.serve_tools)
    host.toolbox.add(ASK_USER)
    host.service(ChatHooks).deleted.append(history.forget)
    host.store_watchers += [news.look_again, profiles.announce]
    host.nursery.start_soon(news.watch)


def _attach_runs(host: Host) -> None:
    sending = host.service(Sending)

    async def send(message: wire.SendMessage, peer: Peer) -> wire.Receipt:
        return wire.Receipt(run=await sending.send(message.session, message.id, message.draft, peer))

    async def was_accepted(send: wire.SendId, peer: Peer) -> wire.Receipt:
        return wire.Receipt(run=host.service(News).runs.accepted(send.session, send.id))

    async def cancel(which: wire.InSession, peer: Peer) -> Nothing:
        await host.service(Runner).cancel(which.session)
        return Nothing()

    async def resume(which: wire.InSession, peer: Peer) -> wire.Receipt:
        return wire.Receipt(run=(await sending.resume(which.session)).info.id)

    async def compact(which: wire.InSession, peer: Peer) -> wire.Receipt:
        return wire.Receipt(run=(await sending.compact(which.session)).info.id)

    host.router.handle(wire.SEND, send)
    host.router.handle(wire.WAS_ACCEPTED, was_accepted)
    host.router.handle(wire.CANCEL, cancel)
    host.router.handle(wire.CONTINUE, resume)
    host.router.handle(wire.COMPACT, compact)
    host.router.handle(wire.ASK, host.service(Asking).serve)


def _attach_history(router: Router, history: History) -> None:
    router.handle(wire.OPEN_SESSION, history.open)
    router.handle(wire.LIST_SESSIONS, history.listing)
    router.handle(wire.CHANGE_SESSION, history.change)
    router.handle(wire.DELETE_SESSION, history.delete)
    router.handle(wire.EXPORT_SESSION, history.export)
    router.handle(wire.SESSION_USAGE, history.usage)
    router.handle(wire.READ_FILE, history.read_file)
    router.handle(wire.READ_RECORDS, history.page)
    router.handle(wire.READ_RECORD, history.record)
