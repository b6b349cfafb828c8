"""Failures of a server that its callers act on."""

from collections.abc import Awaitable, Callable

from tabhand_core.failure import Failure

OpenUrl = Callable[[str], Awaitable[object]]


class SignInNeeded(Failure):
    """The request was not carried out."""

    def __init__(self, server: str, sign_in: Callable[[OpenUrl], Awaitable[None]]) -> None:
        remedy = f"Sign in under Servers in the settings, or with `tabhand server login {server}`."
        super().__init__("sign_in", f"The server {server} needs the user to sign in. {remedy}")
        self.sign_in = sign_in


class ServerRefusal(Failure):
    """The server answered with an error. `said` is its own text."""

    def __init__(self, server: str, said: str) -> None:
        super().__init__("server_error", f"The server {server} refused: {said[:500]}")
        self.said = said
