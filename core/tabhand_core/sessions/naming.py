import secrets

from tabhand_core.protocol.chat import Draft

TITLE_CHARS = 60
MOST_TITLE_CHARS = 200  # of one that the user gives


def new_id() -> str:
    return secrets.token_hex(6)


def shorten(text: str, chars: int = TITLE_CHARS) -> str:
    line = " ".join(text.strip()[: chars * 10].split())
    if len(line) <= chars:
        return line
    whole_words = line[:chars].rpartition(" ")[0]
    return (whole_words if len(whole_words) > chars // 2 else line[: chars - 1]) + "…"


def title_of(draft: Draft) -> str:
    texts = [draft.text, *(file.name for file in draft.attachments), *(quote.text for quote in draft.quotes)]
    return next(filter(None, map(shorten, texts)), "…")
