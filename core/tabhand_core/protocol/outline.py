"""What the host asks a document to show of itself."""

from tabhand_core.protocol.base import Method, Role, Wire


class Window(Wire):
    """The part of a frame's viewport that is on screen, in the frame's own CSS pixels."""

    left: float
    top: float
    right: float
    bottom: float


class Numbered(Wire):
    first_ref: int = 0  # new refs are numbered from here


class Look(Numbered):
    """With none of `root`, `find` and `all`: what is on screen."""

    tokens: int = 0
    chars: int = 0
    root: str | None = None
    find: str | None = None
    all: bool = False
    resume: int | None = None  # the `rest` of an earlier outline
    window: Window | None = None
    filled: list[str] = []  # refs of fields whose new values the model knows already


class FrameEntry(Wire):
    key: int
    ref: str
    label: str  # its line in an outline, without the indent
    line: int | None  # that line's index, if this outline has it
    window: Window | None  # none if the frame is off screen


class Numbering(Wire):
    next_ref: int


class Outline(Numbering):
    title: str
    url: str
    heading: str  # the two as an outline's first line
    lines: list[str]
    tokens: int  # an estimate
    frames: list[FrameEntry] = []
    links: list[str] = []  # the addresses that it shows
    rest: int | None = None  # names the place where it stopped, if there is more
    enter: int | None = None  # the root is a frame, with this key


class MatchSelector(Numbered):
    selector: str


class SelectorMatch(Numbering):
    ref: str | None
    frames: list[int] = []  # if nothing matches: the keys of the frames to try


SNAPSHOT = Method("page.snapshot", Look, Outline, Role.HOST)
CHANGES = Method("page.changes", Look, Outline, Role.HOST)  # since the run's last look at this document
MATCH = Method("page.match", MatchSelector, SelectorMatch, Role.HOST)
