"""Where other features join a session's life: `host.service(ChatHooks)`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tabhand_core.model import Delta
from tabhand_core.protocol.records import Record
from tabhand_core.tools.tool import Job, Tool
from tabhand_host.host import Host


@dataclass
class ToolOffer:
    """The tools of a run that is starting. What `tools` holds after the hooks is frozen for the run."""

    job: Job
    tools: dict[str, Tool[Any]]
    window: int  # the model's, in tokens
    enabled: Callable[[Tool[Any]], bool]  # by the run's profile, also for a tool that appears later


@dataclass
class ChatHooks:
    host: Host
    offering: list[Callable[[ToolOffer], object]] = field(default_factory=list)
    saved: list[Callable[[str, Record], object]] = field(default_factory=list)  # given the session's id
    streaming: list[Callable[[str, str, Delta], object]] = field(default_factory=list)  # the session and the turn
    deleted: list[Callable[[str], object]] = field(default_factory=list)  # here, or by another process
