"""What a page can do only with the user's consent: open a link, save a file, use the model."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

import trio

from tabhand_core.apps.content import sampling_request
from tabhand_core.apps.declared import bytes_of, object_at
from tabhand_core.apps.limits import SamplingSeats
from tabhand_core.apps.ports import Json
from tabhand_core.apps.sandbox import is_app_origin, new_app_host
from tabhand_core.failure import Failure
from tabhand_core.permissions.cards import visible
from tabhand_core.permissions.origins import FILES, is_public, origin_of
from tabhand_core.protocol.approvals import Card, CardLine, Choice
from tabhand_core.protocol.apps import DOWNLOAD_FOR_APP, OPEN_APP_LINK, AppDownload, AppLink, AppMessage
from tabhand_core.sessions.files import check_size, safe_name
from tabhand_host.apps.origins import Offer
from tabhand_host.apps.running import Running
from tabhand_host.apps.runtime import Runtime
from tabhand_host.features.models import Models
from tabhand_host.host import Host

SAMPLING_SECONDS = 60
MOST_URL_CHARS = 8_000
MOST_FILES = 10
_REFUSED: Json = {"isError": True}
_ONCE, _NO = Choice(answer="once", label="Allow once"), Choice(answer="no", label="Don't allow")
_TITLES = {
    "link": "Open this link?",
    "download": "Save to your downloads?",
    "sampling": "Let this page use your model?",
}


class Consent:
    def __init__(self, host: Host) -> None:
        self._host, self._runtime = host, host.service(Runtime)
        self._seats = SamplingSeats()
        self._may_sample: set[tuple[str, str]] = set()  # sessions and servers

    def withdraw(self, server: str) -> None:
        self._may_sample = {pair for pair in self._may_sample if pair[1] != server}

    async def open_link(self, running: Running, asked: AppMessage) -> Json:
        """A click is consent enough, except for an address on this machine or its network."""
        if not (origin := _web_origin(url := str(asked.params.get("url")))):
            return _REFUSED
        line = CardLine(text=f"{running.name} wants to open:", quote=url)
        if not (asked.gesture and is_public(origin)) and await _ask(running, "link", [line]) == "no":
            return _REFUSED
        await self._host.browser.call(OPEN_APP_LINK, AppLink(url=url))
        return {}

    async def download(self, running: Running, asked: AppMessage) -> Json:
        contents = asked.params.get("contents")
        if not isinstance(contents, list) or not 0 < len(contents) <= MOST_FILES:
            raise Failure("bad_params", f"A download is of 1 to {MOST_FILES} files.")
        files = [await self._file_of(running, object_at(item)) for item in contents]
        lines = [
            CardLine(text=f"{running.name} wants to save {name} ({len(source):,} bytes).")
            if isinstance(source, bytes)
            else CardLine(text=f"{running.name} wants to download {name} from:", quote=source)
            for name, source in files
        ]
        if await _ask(running, "download", lines) == "no":
            return _REFUSED
        for name, source in files:
            if isinstance(source, str):
                await self._host.browser.call(DOWNLOAD_FOR_APP, AppDownload(url=source, name=name))
                continue
            # The browser answers once it has the response's head, and by then the offer has been taken.
            with self._runtime.origins.offer(new_app_host(), Offer(_as_file(name), source)) as url:
                await self._host.browser.call(DOWNLOAD_FOR_APP, AppDownload(url=url, name=name))
        return {}

    async def sample(self, running: Running, asked: AppMessage) -> Json:
        """The model sees only what the page wrote, and the chat sees nothing of it."""
        key, request = running.key, sampling_request(asked.params)
        if running.job.read_only:
            raise Failure("not_allowed", "This chat is read-only.")
        with self._seats.take(key):
            model = await self._host.service(Models).open()
            if not model.abilities.images and any(getattr(message, "images", ()) for message in request.messages):
                raise Failure("bad_params", "This model does not accept images.")
            if (key.session, key.server) not in self._may_sample:
                words = "\n\n".join(filter(None, [request.system, *(message.text for message in request.messages)]))
                line = CardLine(text=f"{running.name} wants to ask {model.name}:", quote=words)
                in_chat = Choice(answer="session", label="Allow in this chat")
                answer = await _ask(running, "sampling", [line], in_chat)
                if answer == "no":
                    raise Failure("not_allowed", "The user said no.")
                if answer == "session":
                    self._may_sample.add((key.session, key.server))
            with trio.move_on_after(SAMPLING_SECONDS):
                completion = await model.complete(request, lambda delta: None)
                self._runtime.manager.worked(running.instance)
                content = {"type": "text", "text": completion.message.text}
                reason = "maxTokens" if completion.cut_off else "endTurn"
                return {"role": "assistant", "content": content, "model": model.name, "stopReason": reason}
        raise Failure("timeout", f"The model did not finish within {SAMPLING_SECONDS} s.")

    async def _file_of(self, running: Running, item: Json) -> tuple[str, bytes | str]:
        """Its name, and its bytes or the URL of them."""
        embedded = object_at(item, "resource")
        uri = str((embedded or item).get("uri"))
        name = safe_name(PurePosixPath(unquote(re.split(r"[?#]", uri)[0])).name or str(item.get("name", "")))
        if not embedded:
            if _web_origin(uri):
                return name, uri
            read = await self._runtime.servers.request(running.key.server, "resources/read", {"uri": uri})
            embedded = object_at(next(iter(read.get("contents", ())), None))
        check_size(name, len(data := bytes_of(embedded)))
        return name, data


def _as_file(name: str) -> dict[str, str]:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return {"content-type": "application/octet-stream", "content-disposition": disposition}


def _web_origin(url: str) -> str | None:
    origin = origin_of(url) if len(url) <= MOST_URL_CHARS else None
    return origin if origin and origin != FILES and not is_app_origin(origin) else None


async def _ask(running: Running, topic: str, lines: list[CardLine], *more: Choice) -> str:
    """A page has one question at a time, so it cannot bury the panel in them."""
    shown = [CardLine(text=visible(line.text), quote=visible(line.quote)) for line in lines]
    async with running.asking:
        answer = await running.job.ask(
            Card(title=_TITLES[topic], topic=topic, lines=shown, choices=[_ONCE, *more, _NO])
        )
    return answer if answer and answer in [choice.answer for choice in (_ONCE, *more)] else "no"
