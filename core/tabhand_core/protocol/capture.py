"""A capture is shared work: documents measure what to crop, mask and mark, and the service worker takes the pixels."""

from tabhand_core.protocol.base import Method, Nothing, Role, Wire
from tabhand_core.protocol.browser import TabId


class Box(Wire):
    x: float
    y: float
    width: float
    height: float


class Mark(Wire):
    ref: str
    box: Box


class Measure(Wire):
    ref: str | None = None
    marks: bool = False
    bars: bool = False


class FrameBox(Wire):
    key: int
    box: Box  # of its content
    upright: bool  # neither turned, slanted nor mirrored


class Layout(Wire):
    """In the CSS pixels of the document's viewport."""

    view: Box  # all of the viewport, unless the user has pinched into it
    density: float  # device pixels to one CSS pixel
    scrolled: float
    page_height: float
    top_bar: float = 0  # how much of the view is under bars that stay put while the page scrolls
    bottom_bar: float = 0
    target: Box | None = None
    masks: list[Box]
    marks: list[Mark]
    frames: list[FrameBox]


class Aim(Wire):
    """Scrolls to an element, a frame or a height, and remembers the way back."""

    ref: str | None = None
    frame: int | None = None
    top: float | None = None


MEASURE = Method("page.measure", Measure, Layout, Role.HOST)
AIM = Method("page.aim", Aim, Nothing, Role.HOST)
SCROLL_BACK = Method("page.scroll_back", Nothing, Nothing, Role.HOST)


class Shot(Wire):
    """The unmasked pixels stay in the service worker."""

    shot: int


class Tile(Shot):
    """In the CSS pixels of the top viewport, as it was for this shot."""

    view: Box
    part: Box
    top: float  # where the part goes in the picture
    masks: list[Box]
    marks: list[Mark]


class Develop(TabId):
    tiles: list[Tile]
    width: int
    height: int
    scale: float  # picture pixels to one CSS pixel
    untouched: bool  # the one shot is the picture already


class Picture(Wire):
    jpeg: str  # base64


SHOOT = Method("capture.shoot", TabId, Shot, Role.HOST)
DEVELOP = Method("capture.develop", Develop, Picture, Role.HOST)  # fails with `unsteady` if a shot has another shape
