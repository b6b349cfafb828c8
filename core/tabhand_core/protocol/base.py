from dataclasses import dataclass
from enum import Flag, auto
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

PROTOCOL_VERSION = 1


class Wire(BaseModel):
    """A value that is sent or stored."""

    # Building validators on first use keeps them out of the host's start-up.
    model_config = ConfigDict(defer_build=True, frozen=True)


class Nothing(Wire):
    pass


class Role(Flag):
    """Who is at the other end of a connection. The transport decides this, and no message can change it."""

    HOST = auto()
    BROWSER = auto()  # the service worker
    PANEL = auto()
    OFFSCREEN = auto()  # the document that runs app pages while no panel is open
    COMMAND = auto()  # a local program that holds the token: `tabhand ask`, `call`, `mcp`, `workflow run`


P = TypeVar("P", bound=Wire)
R = TypeVar("R", bound=Wire)


@dataclass(frozen=True)
class Method(Generic[P, R]):
    """A JSON-RPC request. Only `callers` may send it."""

    name: str
    params: type[P]
    result: type[R]
    callers: Role


@dataclass(frozen=True)
class Notice(Generic[P]):
    """A JSON-RPC notification. Only `callers` may send it."""

    name: str
    params: type[P]
    callers: Role
