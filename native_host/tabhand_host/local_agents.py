"""Whether local programs may reach a host, and where they find it."""

from pathlib import Path
from typing import TYPE_CHECKING

from tabhand_core.protocol.tools import LocalAgents
from tabhand_host.home import Home

if TYPE_CHECKING:
    from tabhand_host.storage import Storage

OWN_BROWSER_VARIABLE = "TABHAND_OWN_BROWSER"  # set for a browser that Tabhand starts, whose door is always open


def is_open(storage: "Storage") -> bool:
    setting = storage.shelf("local_agents", LocalAgents).get("")
    return bool(setting and setting.open)


def set_open(storage: "Storage", wanted: bool) -> None:
    storage.shelf("local_agents", LocalAgents).put("", LocalAgents(open=wanted))


def door_file(home: Home, pid: int | str) -> Path:
    return home.folder("hosts") / f"{pid}.json"
