"""What the host asks of a document to take a table, an article or a PDF out of it."""

from typing import Literal

from tabhand_core.protocol.base import Method, Nothing, Role, Wire
from tabhand_core.protocol.outline import Numbered, Numbering


class Extra(Wire):
    """A part of the page engine that is loaded only when it is needed."""

    tab: int
    frame: int
    name: Literal["extract", "article"]


class Subject(Wire):
    ref: str | None = None  # none stands for the whole page


class Nature(Wire):
    pdf: bool
    enter: int | None  # the subject is a frame, with this key
    frames: list[int]  # the keys of the large frames in the subject


class Likeness(Wire):
    """Enough to find a table or a control again on a later page."""

    shape: str
    ordinal: int  # among those of the same shape


class FindRows(Subject):
    like: Likeness | None = None
    unlike: str = ""  # a fingerprint: waits until the rows have another
    seconds: float = 0  # how long to wait for rows


class FoundRows(Wire):
    like: Likeness | None  # none if there are no rows
    fingerprint: str = ""
    others: int = 0  # tables in the subject that were not chosen


class Gather(Wire):
    """The first call starts on the rows that were found. Each answers within a second or so."""

    most: int
    explore: bool  # whether to scroll for rows that nothing announces
    stop: bool = False
    resume: bool = False  # a request has ended since the last row was reached


class Gathering(Wire):
    count: int
    total: int | None  # as the page states it
    state: Literal["busy", "ended"]
    grew: bool  # scrolling has brought rows


class TakeRows(Wire):
    start: int


class Column(Wire):
    key: str  # the same on each page
    name: str


Doubt = Literal["limit", "gap", "loading", "stuck", "changed", "columns", "folded", "unanswered", "unseen"]


class Rows(Wire):
    columns: list[Column]
    named: bool  # the page, or the cards' own structure, names the columns
    cards: bool
    rows: list[list[str]]
    more: bool
    footer: list[list[str]]
    doubts: list[Doubt]


class FindPager(Numbered):
    """With neither `ref` nor `like`, it looks beside the rows for what is named like a next-page control."""

    ref: str | None = None
    like: Likeness | None = None
    seconds: float = 0  # how long to wait for one that works


class Pager(Numbering):
    ref: str | None  # none if it is gone or disabled
    like: Likeness | None
    earlier: bool  # there are pages before this one; not looked into for a `like`


class Article(Wire):
    title: str
    markdown: str
    share: float  # of the subject's text


class TakeBytes(Wire):
    start: int
    most: int  # of the whole file


class Bytes(Wire):
    data: str  # base64
    more: bool


LOAD = Method("frames.load", Extra, Nothing, Role.HOST)
NATURE = Method("page.nature", Subject, Nature, Role.HOST)
FIND_ROWS = Method("page.find_rows", FindRows, FoundRows, Role.HOST)
GATHER = Method("page.gather", Gather, Gathering, Role.HOST)
TAKE_ROWS = Method("page.take_rows", TakeRows, Rows, Role.HOST)
FIND_PAGER = Method("page.find_pager", FindPager, Pager, Role.HOST)
TAKE_BYTES = Method("page.take_bytes", TakeBytes, Bytes, Role.HOST)
ARTICLE = Method("page.article", Subject, Article, Role.HOST)
