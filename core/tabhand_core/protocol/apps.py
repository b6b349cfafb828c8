"""App pages. The host decides; a document mounts, moves and bridges frames, and never holds a page's HTML."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire
from tabhand_core.protocol.chat import MOST_MESSAGE_CHARS, InSession

DisplayMode = Literal["inline", "fullscreen"]
_DOCUMENTS = Role.PANEL | Role.OFFSCREEN


# What a panel shows


class AppCard(Wire):
    page: str
    title: str
    server: str  # empty for a generated page
    icon: str = ""  # a data URL
    run: str  # it stands at the end of this run, if not after its turn; with neither, at the chat's start
    turn: str  # empty if the user launched it
    # `resting` offers Open, `suspended` starts when it is shown, and `unusable` could not start.
    state: Literal["resting", "suspended", "starting", "live", "elsewhere", "crashed", "unusable"]
    reason: str = ""  # the code of what went wrong
    instance: str = ""  # of its frame in this panel
    modes: list[DisplayMode]
    expanded: bool
    pinned: bool
    border: bool = True


class AppFollowUp(Wire):
    """A message that a page wants to send without the user's gesture."""

    id: str
    title: str
    text: str
    images: int


class AppsView(InSession):
    cards: list[AppCard]
    tabs: list[str]  # the pages in the pane
    current: str  # the tab that is shown; empty while the pane is closed
    follow_ups: list[AppFollowUp]
    has_servers: bool


class AppAnchors(InSession):
    """All the pages that this panel has a place on screen for now."""

    pages: list[str]


class AppAction(InSession):
    page: str
    action: Literal["open", "retry", "pane", "close_tab", "close_pane", "pin", "unpin", "fold", "dismiss"]


class AppFollowUpAnswer(Wire):
    id: str
    text: Annotated[str, Field(max_length=MOST_MESSAGE_CHARS)] | None  # none discards it


class LaunchableApp(Wire):
    server: str
    tool: str
    title: str


class LaunchableApps(Wire):
    apps: list[LaunchableApp]
    silent: list[str]  # the servers that did not answer


class AppLaunch(InSession):
    server: str
    tool: str


WATCH_APPS = Method("apps.watch", InSession, Nothing, Role.PANEL)  # this panel is on this chat; `apps.changed` follows
APPS_CHANGED = Notice("apps.changed", AppsView, Role.HOST)
SET_ANCHORS = Notice("apps.anchors", AppAnchors, Role.PANEL)
ACT_ON_APP = Method("apps.act", AppAction, Nothing, Role.PANEL)
ANSWER_FOLLOW_UP = Method("apps.follow_up", AppFollowUpAnswer, Nothing, Role.PANEL)
LIST_APPS = Method("apps.list", Nothing, LaunchableApps, Role.PANEL)
LAUNCH_APP = Method("apps.launch", AppLaunch, Nothing, Role.PANEL)


# Frames


class AppInstance(Wire):
    instance: str  # one frame's credential. The page never sees it.


class AppMount(AppInstance):
    url: str  # answers once
    title: str
    sandbox: str
    allow: str
    retained: bool


class AppGreeting(AppInstance):
    capabilities: dict[str, JsonValue]


class AppContext(AppInstance):
    context: dict[str, JsonValue]  # the host's part of `hostContext`


class AppWelcome(AppContext):
    version: str
    capabilities: dict[str, JsonValue]


class AppReport(AppInstance):
    event: Literal["initialized", "navigated", "crashed", "flooded", "wants_teardown", "tools_changed"]


class AppMessage(AppInstance):
    """One of MCP's requests or notifications, in either direction."""

    method: str
    params: dict[str, JsonValue] = {}
    gesture: bool = False  # the user has just clicked in this frame


class AppAnswer(Wire):
    result: dict[str, JsonValue]


MOUNT_APP = Notice("apps.mount", AppMount, Role.HOST)
UNMOUNT_APP = Notice("apps.unmount", AppInstance, Role.HOST)
GREET_APP = Method("apps.greet", AppGreeting, AppWelcome, _DOCUMENTS)  # on the page's `ui/initialize`
REPORT_APP = Notice("apps.report", AppReport, _DOCUMENTS)
APP_REQUEST = Method("apps.request", AppMessage, AppAnswer, _DOCUMENTS)
APP_CONTEXT = Notice("apps.context", AppContext, Role.HOST)
TELL_APP = Notice("apps.tell", AppMessage, Role.HOST)
ASK_APP = Method("apps.ask", AppMessage, AppAnswer, Role.HOST)


# What only the service worker can do


class AppLink(Wire):
    url: str


class AppDownload(AppLink):
    name: str


OPEN_OFFSCREEN = Method("apps.open_offscreen", Nothing, Nothing, Role.HOST)  # fails with `unsupported` in Firefox
CLOSE_OFFSCREEN = Notice("apps.close_offscreen", Nothing, Role.HOST)
OFFSCREEN_READY = Notice("apps.offscreen_ready", Nothing, Role.OFFSCREEN)
OPEN_APP_LINK = Method("apps.open_link", AppLink, Nothing, Role.HOST)
DOWNLOAD_FOR_APP = Method("apps.download", AppDownload, Nothing, Role.HOST)
