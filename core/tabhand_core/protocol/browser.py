"""Tabs, documents and the debugger: what the host asks of the service worker, and what it hears back."""

from typing import Literal

from pydantic import JsonValue

from tabhand_core.protocol.base import Method, Nothing, Notice, Role, Wire


class TabId(Wire):
    tab: int


class TabInfo(TabId):
    url: str
    title: str
    active: bool = False  # the one that the user sees, in the window that they used last
    loading: bool = False
    frozen: bool = False  # the browser has paused it to save power
    size: tuple[int, int] | None = None  # the view that it should have, if the browser has given it none


class TabList(Wire):
    tabs: list[TabInfo]


class Owner(Wire):
    session: str
    title: str  # names the tab group


class WatchTab(TabId):
    owner: Owner


class Release(TabId):
    run: str
    ended: bool  # otherwise the run is only idle, and may come back


class Navigate(TabId):
    action: Literal["go", "back", "forward", "reload"]
    url: str = ""
    origin: str = ""  # that was permitted; the browser must read the URL the same way


class Resize(TabId):
    width: int
    height: int


LIST_TABS = Method("tabs.list", Nothing, TabList, Role.HOST)
OPEN_TAB = Method("tabs.open", Owner, TabInfo, Role.HOST)  # blank, and in the background
WATCH_TAB = Method("tabs.watch", WatchTab, TabInfo, Role.HOST)  # its events flow until it is released
RELEASE_TAB = Method("tabs.release", Release, Nothing, Role.HOST)
NAVIGATE = Method("tabs.navigate", Navigate, Nothing, Role.HOST)
CLOSE_TAB = Method("tabs.close", TabId, Nothing, Role.HOST)
RESIZE_WINDOW = Method("tabs.resize", Resize, Nothing, Role.HOST)


class FrameId(TabId):
    frame: int  # 0 is the top


class ChildFrame(FrameId):
    key: int  # the content script's number for an iframe element


class DocumentInfo(Wire):
    frame: int
    id: str
    origin: str  # empty if it has none of its own, such as a data: frame
    url: str


class PageCall(FrameId):
    """Carries a `page.*` method. The content script refuses it if the frame holds another document by now."""

    document: str
    origin: str
    run: str
    private: list[str]  # the user's selectors for what is sensitive on this site
    secrets: list[str]  # the values stored for this site, to be withheld wherever the page repeats them
    holds_secret: bool  # the document remembers this for later runs
    method: str
    params: JsonValue


class PageAnswer(Wire):
    result: JsonValue = None


FIND_DOCUMENT = Method("frames.document", FrameId, DocumentInfo, Role.HOST)
FIND_CHILD = Method("frames.child", ChildFrame, DocumentInfo, Role.HOST)
CALL_PAGE = Method("frames.call", PageCall, PageAnswer, Role.HOST)


class Links(Wire):
    urls: list[str]


FIND_LINKS = Method("page.links", Nothing, Links, Role.HOST)


class DebugCommands(TabId):
    commands: list[tuple[str, dict[str, JsonValue]]]  # sent together, without waiting between them


class DebugAnswers(Wire):
    results: list[dict[str, JsonValue]]


ATTACH = Method("debugger.attach", TabId, Nothing, Role.HOST)  # fails with `no_debugger`
DEBUG = Method("debugger.send", DebugCommands, DebugAnswers, Role.HOST)


class Navigation(FrameId):
    # `moved` stays within the document; `failed` ends a navigation that never committed.
    phase: Literal["started", "committed", "parsed", "loaded", "moved", "failed"]
    url: str
    error: str = ""
    by_link: bool = False  # for `committed`


class RequestChange(FrameId):
    id: str
    done: bool
    kind: str  # a webRequest resource type
    method: str
    url: str  # without its query
    status: int = 0
    error: str = ""  # the browser's word for why it got no answer


class Dialog(Wire):
    kind: str  # alert, confirm, prompt or beforeunload
    message: str
    default: str = ""
    url: str = ""  # of the frame that opened it


class DialogChange(TabId):
    dialog: Dialog | None


class Popup(Wire):
    opener: int
    tab: TabInfo


class Replacement(TabId):
    """The browser has discarded the tab's page, and given the tab a new id."""

    by: int


class Download(TabId):
    id: int
    state: Literal["started", "done", "failed"]
    url: str  # after redirects; empty for a data: URL
    path: str = ""
    error: str = ""


class TabChange(TabId):
    # `cancelled`: the user dismissed the browser's debugging bar.
    change: Literal["closed", "crashed", "detached", "cancelled", "downloading"]


NAVIGATED = Notice("tabs.navigated", Navigation, Role.BROWSER)
REQUESTED = Notice("tabs.requested", RequestChange, Role.BROWSER)
DIALOG_CHANGED = Notice("tabs.dialog", DialogChange, Role.BROWSER)
POPPED_UP = Notice("tabs.popup", Popup, Role.BROWSER)
TAB_CHANGED = Notice("tabs.changed", TabChange, Role.BROWSER)
TAB_REPLACED = Notice("tabs.replaced", Replacement, Role.BROWSER)
DOWNLOADED = Notice("tabs.download", Download, Role.BROWSER)
DOCUMENT_GONE = Notice("frames.gone", FrameId, Role.BROWSER)
