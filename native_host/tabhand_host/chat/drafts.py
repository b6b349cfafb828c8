"""What the user has written but not sent. It lives here because closing a panel destroys its document."""

import base64
import binascii

from tabhand_core.failure import Failure
from tabhand_core.protocol import chat as wire
from tabhand_core.protocol.base import Nothing, Role
from tabhand_core.protocol.chat import Attachment, ContextChip, Draft
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.records import UserRecord
from tabhand_core.sessions.files import check_size, save_attachment
from tabhand_core.shelf import Shelf
from tabhand_host.host import Host


class Drafts:
    def __init__(self, host: Host) -> None:
        self._host = host

    def get(self, session: str) -> Draft:
        return self._drafts(session).get("") or Draft()

    def put(self, session: str, draft: Draft, author: Peer | None = None) -> None:
        """Every panel but its author is told."""
        self._drafts(session).put("", self.scrubbed(draft))
        for peer in self._host.peers:
            if peer.role is Role.PANEL and peer is not author:
                peer.notify(wire.DRAFT_CHANGED, wire.SessionDraft(session=session, draft=draft))

    def scrubbed(self, draft: Draft) -> Draft:
        scrub = self._host.toolbox.scrub
        quotes = [quote.model_copy(update={"text": scrub(quote.text)}) for quote in draft.quotes]
        return draft.model_copy(update={"text": scrub(draft.text), "quotes": quotes})

    def chips(self, session: str) -> list[ContextChip]:
        return list(self._chips(session).items().values())

    def put_chip(self, session: str, chip: ContextChip) -> None:
        """Replaces the one with the same id."""
        self._chips(session).put(chip.id, chip)
        self._announce_chips(session)

    def remove_chip(self, session: str, chip: str) -> None:
        if self._chips(session).remove(chip):
            self._announce_chips(session)

    def clear(self, session: str, sent: UserRecord, author: Peer) -> None:
        for enclosure in sent.enclosures:
            self._unsent(session).remove(enclosure.path)
        self.put(session, Draft(), author)

    async def serve_save(self, params: wire.SessionDraft, peer: Peer) -> Nothing:
        await self._host.toolbox.load_secrets()
        self.put(params.session, params.draft, peer)
        return Nothing()

    async def serve_attach(self, new: wire.NewAttachment, peer: Peer) -> Attachment:
        check_size(new.name, len(new.data) * 3 // 4 - 2)
        try:
            data = base64.b64decode(new.data, validate=True)
        except (binascii.Error, ValueError):
            raise Failure("bad_params", "An attachment's data must be base64.") from None
        attachment = save_attachment(self._host.storage.home.session_folder(new.session), new.name, data)
        self._unsent(new.session).put(attachment.path, Nothing())
        return attachment

    async def serve_detach(self, file: wire.SessionFile, peer: Peer) -> Nothing:
        if self._unsent(file.session).remove(file.path):
            (self._host.storage.home.session_folder(file.session) / file.path).unlink(missing_ok=True)
        return Nothing()

    async def serve_remove_chip(self, choice: wire.ChipChoice, peer: Peer) -> Nothing:
        self.remove_chip(choice.session, choice.id)
        return Nothing()

    def _announce_chips(self, session: str) -> None:
        self._host.broadcast(wire.CHIPS_CHANGED, wire.ContextChips(session=session, chips=self.chips(session)))

    def _drafts(self, session: str) -> Shelf[Draft]:
        return self._host.storage.shelf("draft", Draft, session)

    def _chips(self, session: str) -> Shelf[ContextChip]:
        return self._host.storage.shelf("chips", ContextChip, session)

    def _unsent(self, session: str) -> Shelf[Nothing]:
        """Attachments by path. Only these can be removed: a sent one belongs to the history."""
        return self._host.storage.shelf("unsent", Nothing, session)
