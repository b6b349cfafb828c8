"""What the host asks of a document while it acts. `page.target` picks the element that the other methods work on."""

from typing import Literal

from tabhand_core.protocol.base import Method, Nothing, Role, Wire
from tabhand_core.protocol.browser import FrameId


class Point(Wire):
    """In the CSS pixels of one document's viewport."""

    x: float
    y: float


class Aiming(Wire):
    """With neither `ref` nor `point`, the target is the focus."""

    ref: str = ""
    point: Point | None = None
    # `name` only describes the target, `hold` also picks it, and `view` brings it into view. The rest must reach it.
    purpose: Literal["name", "hold", "view", "hover", "click", "keys", "write", "upload"]
    page: bool = False  # the target is the whole page
    option: str | None = None  # aims at this option of the target, which is a list that the page draws itself
    search: bool = False  # aims at the box that narrows the options of such a list


class Sighting(Wire):
    point: Point | None = None  # where the pointer reaches it
    enter: int | None = None  # the target is inside the frame with this key, and `point` is in that frame
    user_idle: float | None = None  # seconds since the user last typed or clicked here
    role: str = ""
    name: str = ""
    context: str = ""  # the words of its row
    group: str = ""  # the name of the fieldset, dialog or form around it
    kind: Literal["text", "editor", "picker", "select", "toggle", "other"] = "other"
    sensitive: bool = False
    checked: bool | None = None
    mixed: bool = False
    expanded: bool = False
    read_only: bool = False
    plain_link: bool = False
    question: str = ""  # the words of the dialog that it is a button in
    presses: str = ""  # the name of the control that a click would set off; Enter in a field sets off its form's
    sends: Literal["pay", "password"] | None = None  # what the form holds that this control sends


class Through(Wire):
    key: int
    point: Point  # in that frame


class Key(Wire):
    key: str
    code: str
    number: int


class Stroke(Wire):
    key: Key
    held: list[Key] = []
    modifiers: int = 0  # the debugger's bits
    text: str = ""  # what it types
    command: str = ""  # the editing command that it stands for


class Focus(Wire):
    kept: bool  # by this document, which is not leaving either


class Strokes(Wire):
    strokes: list[Stroke]
    trusted: bool  # they come from the debugger next, so the page only prepares for them
    text: str | None = None  # what they spell, if the field is to be read back
    replace: bool = False
    secret: bool = False


class MouseEvent(Wire):
    kind: Literal["move", "down", "up"]
    point: Point
    button: Literal["none", "left", "right"] = "none"  # for a move, the one that is held
    count: int = 0


class MouseEvents(Wire):
    events: list[MouseEvent]


class Text(Wire):
    text: str
    secret: bool = False


class Choices(Wire):
    values: list[str]


class Scroll(Wire):
    direction: str
    aimed: bool  # from the target, and not from the page


class Scrolled(Wire):
    moved: bool
    percent: int | None  # how far along it is now; none if the page moves the content itself


class File(Wire):
    name: str
    type: str
    base64: str


class Files(Wire):
    files: list[File]


class Carried(Wire):
    to: Point
    dropped: bool  # it was an HTML drag, which the page has seen through


class Expectation(Wire):
    """What the next `page.settle` reads back."""

    checked: bool | None = None
    chosen: str | None = None


class Settle(Wire):
    patience: float = 0  # seconds to wait for a first change, if there has been none
    cursor: Point | None = None


class Reading(Wire):
    verdict: Literal["held", "reformatted", "cut", "undone", "refused", "changed", "gone"]
    value: str | None = None  # quoted; none if it is sensitive


class PlannedAnswer(Wire):
    accept: bool = False
    text: str | None = None


class Prompt(Wire):
    """A dialog that was answered at once, or a popup that the page got no handle to."""

    kind: Literal["alert", "confirm", "prompt", "popup"]
    text: str  # the message, or the address
    accepted: bool


class Settled(Wire):
    pointer: Literal["landed", "stopped", "absent"] = "landed"  # `stopped` was about to land on something else
    changed: bool = False
    leaving: bool = False  # a navigation has begun
    chooser: bool = False  # a file chooser was kept from opening
    reading: Reading | None = None
    prompts: list[Prompt] = []
    intact: list[str] = []  # refs of the fields that still hold what they were given
    unsent: str | None = None  # the invalid field for which the browser would not send a form


class Await(Wire):
    text: str
    seconds: float


class Awaited(Wire):
    found: bool
    frames: list[int] = []


AIM = Method("page.target", Aiming, Sighting, Role.HOST)
THROUGH = Method("page.through", Through, Sighting, Role.HOST)  # where a frame's point is in its parent
MOUSE = Method("page.mouse", MouseEvents, Nothing, Role.HOST)
KEYS = Method("page.keys", Strokes, Nothing, Role.HOST)
CHECK_FOCUS = Method("page.focus", Nothing, Focus, Role.HOST)
FOLLOW = Method("page.follow", Nothing, Nothing, Role.HOST)  # goes where a link leads, without clicking it
PUT = Method("page.put", Text, Nothing, Role.HOST)
CHOOSE = Method("page.choose", Choices, Nothing, Role.HOST)
EXPECT = Method("page.expect", Expectation, Nothing, Role.HOST)
SCROLL = Method("page.scroll", Scroll, Scrolled, Role.HOST)
UPLOAD = Method("page.upload", Files, Nothing, Role.HOST)
CARRY = Method("page.carry", Nothing, Carried, Role.HOST)  # the pressed target, to the one aimed at before it
NEXT_FRAME = Method("page.frame", Nothing, Nothing, Role.HOST)
HOOK = Method("frames.hook", FrameId, Nothing, Role.HOST)
STAND_BY = Method("page.stand_by", PlannedAnswer, Nothing, Role.HOST)  # for dialogs, until the next settling
SETTLE = Method("page.settle", Settle, Settled, Role.HOST)
AWAIT = Method("page.await", Await, Awaited, Role.HOST)
