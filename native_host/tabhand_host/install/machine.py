"""What installing needs to know of the computer, as a value, so that any platform can be tried on any other."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

System = Literal["linux", "macos", "windows"]


class Registry(Protocol):
    """The default values of keys under HKEY_CURRENT_USER."""

    def get(self, key: str) -> str | None: ...
    def put(self, key: str, value: str) -> None: ...
    def remove(self, key: str) -> None: ...


@dataclass(frozen=True)
class Machine:
    system: System
    user_folder: Path
    environment: Mapping[str, str] = field(repr=False)
    registry: Registry | None = None
    root: Path = Path("/")

    @classmethod
    def here(cls) -> "Machine":
        if sys.platform == "win32":
            return cls("windows", Path.home(), os.environ, _WindowsRegistry())
        return cls("macos" if sys.platform == "darwin" else "linux", Path.home(), os.environ)

    def folder(self, variable: str, usual: str) -> Path:
        return Path(self.environment.get(variable) or self.user_folder / usual)

    @property
    def settings_folder(self) -> Path:
        """Where Chromium's family keeps its profiles."""
        match self.system:
            case "linux":
                return self.folder("XDG_CONFIG_HOME", ".config")
            case "macos":
                return self.user_folder / "Library/Application Support"
            case "windows":
                return self.folder("LOCALAPPDATA", "AppData/Local")

    @property
    def has_display(self) -> bool:
        return self.system != "linux" or any(map(self.environment.get, ("DISPLAY", "WAYLAND_DISPLAY")))


if sys.platform == "win32":
    import winreg

    class _WindowsRegistry:
        def get(self, key: str) -> str | None:
            try:
                return winreg.QueryValue(winreg.HKEY_CURRENT_USER, key)
            except FileNotFoundError:
                return None

        def put(self, key: str, value: str) -> None:
            winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)

        def remove(self, key: str) -> None:
            with suppress(FileNotFoundError):
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
