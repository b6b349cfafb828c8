"""Gathers what goes with a message: snapshots of its tabs, quotes, files and what app pages have to say."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue
from pydantic_core import to_json

from tabhand_core.browser.credentials import without_credentials
from tabhand_core.context.tokens import clip, text_tokens, weight
from tabhand_core.failure import Failure
from tabhand_core.protocol.chat import (
    MOST_ENCLOSURES,
    MOST_MESSAGE_CHARS,
    Attachment,
    ContextChip,
    Draft,
    MessageQuote,
    MessageTab,
)
from tabhand_core.protocol.records import Enclosure, SavedImage, UserRecord
from tabhand_core.runs.run import Run, Sent
from tabhand_core.sessions.files import MOST_IMAGE_BYTES, SEEN_TYPES, attachment_at, save_attachment, save_images
from tabhand_core.sessions.naming import shorten
from tabhand_core.tools.untrusted import fence

LEAST_COPIED_TOKENS = 500


@dataclass
class PageReader:
    """Reads the pages of a message through the pipeline, so that its permissions and scrubbing hold."""

    run: Run
    enabled: bool  # whether the profile lets the model read pages

    async def read(self, sent: Sent, *, steering: bool) -> list[Enclosure]:
        """The tab of a steering message is only where the user happens to be, so the run stays in its own."""
        job = self.run.job
        if sent.tab and (not steering or job.tab is None):
            job.tab, steering = sent.tab.id, False
        others = {tab.id: tab for tab in [*([sent.tab] if sent.tab else ()), *sent.tabs]}
        current = None if steering or job.tab is None else others.pop(job.tab, None)
        if job.tab is not None:
            others.pop(job.tab, None)
        pages = []
        if self.enabled:
            pages = [await self._other_tab(tab, len(others)) for tab in others.values()]
        if sent.url:
            pages.append(await self._page("app_tabs", {"action": "go", "url": sent.url}, sent.url, "The user's tab"))
        elif current and self.enabled:
            pages.append(await self._page("app_snapshot", {}, current.url, "The user's tab"))
        return pages

    async def _other_tab(self, tab: MessageTab, sharing: int) -> Enclosure:
        job = self.run.job
        own_tab, own_chars = job.tab, job.page_chars
        job.tab, job.page_chars = tab.id, job.result_chars // sharing
        try:
            page = await self._page("app_snapshot", {}, tab.url, "Another tab that the user added")
        finally:
            job.tab, job.page_chars = own_tab, own_chars
        return page.model_copy(update={"kind": "tab"})

    async def _page(self, tool: str, arguments: dict[str, JsonValue], url: str, heading: str) -> Enclosure:
        toolbox = self.run.toolbox
        output = await toolbox.call(self.run.job, toolbox.tools(), tool, arguments)
        url = str(output.detail.get("url") or toolbox.scrub(without_credentials(url)))
        return Enclosure(
            kind="page",
            label=shorten(str(output.detail.get("title") or url)),
            url=url,
            text=f"[{heading}{' could not be read' if output.error else ''}:]\n{output.text}",
            error=output.error,
        )


def check_limits(draft: Draft) -> None:
    if not (draft.text.strip() or draft.quotes or draft.attachments):
        raise Failure("empty_message", "The message is empty.")
    if max(len(text) for text in [draft.text, *(quote.text for quote in draft.quotes)]) > MOST_MESSAGE_CHARS:
        raise Failure("too_large", f"A message may hold {MOST_MESSAGE_CHARS:,} characters. Attach the text as a file.")
    for kind, count in [("files", len(draft.attachments)), ("tabs", len(draft.tabs)), ("quotes", len(draft.quotes))]:
        if count > MOST_ENCLOSURES:
            raise Failure("too_large", f"A message may bring {MOST_ENCLOSURES} {kind}. Send the rest in another.")


def record_of(run: Run, send: str, draft: Draft, chips: Sequence[ContextChip], app: str) -> UserRecord:
    tokens, most = text_tokens(draft.text), run.info.point * 2 // 3
    if tokens > most:
        raise Failure(
            "too_large",
            f"This message is about {tokens:,} tokens, and the model has room for {most:,}. Attach the text as a file.",
        )
    files = [attachment_at(run.job.folder, file.path) for file in draft.attachments]
    if tokens > max(run.info.point // 10, LEAST_COPIED_TOKENS):  # a compaction may have to shorten it
        files.append(save_attachment(run.job.folder, "long-message.txt", draft.text.encode()))
    enclosures = [
        *(_quote(run, quote) for quote in draft.quotes),
        *(_chip(run, chip) for chip in chips),
        *(_file(file, run.job.images) for file in files),
    ]
    return UserRecord(run=run.info.id, send=send, text=draft.text, enclosures=enclosures, app=app)


def _quote(run: Run, quote: MessageQuote) -> Enclosure:
    what = "Text that the user selected" if quote.kind == "selection" else "An element that the user picked"
    url = run.toolbox.scrub(without_credentials(quote.url))
    lines = [f"url: {url}", *([f"selector: {quote.selector}"] if quote.selector else ()), quote.text]
    text = f"[{what}:]\n{_bounded(run, quote.kind, lines)}"
    return Enclosure(kind=quote.kind, label=shorten(quote.text or quote.selector), url=url, text=text)


def _chip(run: Run, chip: ContextChip) -> Enclosure:
    text = f"[Context from an app page:]\n{_bounded(run, 'context', [chip.label, run.toolbox.scrub(chip.text)])}"
    return Enclosure(kind="app", label=shorten(chip.label), text=text, images=save_images(run.job.folder, chip.images))


def _bounded(run: Run, name: str, lines: list[str]) -> str:
    """What is too long for a result is too long here, and becomes a file in the same way."""
    whole, job = "\n".join(lines), run.job
    if weight(whole) <= job.result_chars:
        return fence(whole)
    file = save_attachment(job.folder, f"{name}.txt", whole.encode())
    return f"{fence(clip(whole, job.result_chars // 4))}\nAll of it is in {file.path}."


def _file(file: Attachment, sees_images: bool) -> Enclosure:
    images, remark = [], ""
    if file.media_type.startswith("image/"):
        if not sees_images:
            remark = " You cannot see images."
        elif file.media_type not in SEEN_TYPES or file.size > MOST_IMAGE_BYTES:
            remark = f" You cannot see it: only PNG, JPEG, GIF and WebP up to {MOST_IMAGE_BYTES / 1e6} MB are shown."
        else:
            images = [SavedImage(path=file.path, media_type=file.media_type)]
    text = f"[Attached: {to_json(file.path).decode()}, {file.size:,} bytes.{remark}]"
    return Enclosure(kind="file", label=file.name, path=file.path, text=text, images=images)
