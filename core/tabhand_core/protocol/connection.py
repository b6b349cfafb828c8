"""The life of a connection."""

from tabhand_core.protocol.base import Method, Notice, Role, Wire


class Hello(Wire):
    protocol: int
    # The rest comes from the service worker alone.
    profile: str = ""  # a lasting id that the browser profile gave itself
    launch: str = ""  # the same until the browser or the extension restarts; a tab's id holds within it
    browser: str = ""  # its name, for people


class Welcome(Wire):
    version: str
    profile: str
    browser: str


# Fails with `host_too_old` or `client_too_old`.
HELLO = Method("hello", Hello, Welcome, Role.BROWSER | Role.COMMAND)


class Abandon(Wire):
    id: int


ABANDON = Notice("abandon", Abandon, ~Role(0))  # the caller no longer wants the answer to this request
