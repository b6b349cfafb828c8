from tabhand_core.failure import Failure
from tabhand_core.protocol.base import PROTOCOL_VERSION, Role
from tabhand_core.protocol.connection import Hello


def check_version(hello: Hello, role: Role) -> None:
    """Says which side to update."""
    versions = f"(protocol {hello.protocol}; the host has {PROTOCOL_VERSION})"
    if role is Role.COMMAND and hello.protocol != PROTOCOL_VERSION:
        code = "host_too_old" if hello.protocol > PROTOCOL_VERSION else "client_too_old"
        raise Failure(code, f"This command is another version {versions}. Run `tabhand install`; restart the browser.")
    if hello.protocol > PROTOCOL_VERSION:
        raise Failure("host_too_old", f"The extension is newer {versions}. Upgrade Tabhand and run `tabhand install`.")
    if hello.protocol < PROTOCOL_VERSION:
        raise Failure("client_too_old", f"The extension is older {versions}. Run `tabhand install`, then reload it.")
