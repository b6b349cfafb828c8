"""The one table of browsers, which drives `install`, `uninstall`, `doctor` and `start`."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tabhand_host.install.machine import Machine

Family = Literal["chromium", "firefox"]
FAMILIES: tuple[Family, ...] = ("chromium", "firefox")


@dataclass(frozen=True)
class Footprint:
    """A browser on one platform."""

    programs: tuple[str, ...]  # on PATH (Linux), in Applications (macOS), or in a programs folder (Windows)
    data: str  # under the settings folder, or the user's folder after `~/`; there once the browser has run
    looks_in: tuple[str, ...] = ()  # for hosts, if not in `data`; on Windows, keys under HKCU\Software


@dataclass(frozen=True)
class Browser:
    name: str
    title: str
    linux: Footprint | None = None
    macos: Footprint | None = None
    windows: Footprint | None = None
    family: Family = "chromium"
    extensions_page: str = "chrome://extensions"
    loads_by_flag: bool = True  # Google's builds ignore --load-extension
    snap: str = ""
    flatpak: str = ""

    def on(self, machine: Machine) -> Footprint | None:
        return {"linux": self.linux, "macos": self.macos, "windows": self.windows}[machine.system]


_CHROME_KEY = (r"Google\Chrome",)


def _app(name: str, program: str = "") -> tuple[str]:
    return (f"{name}.app/Contents/MacOS/{program or name}",)


def _chrome(channel: str, linux: str, windows: str) -> Browser:
    return Browser(
        f"chrome-{channel.lower()}",
        f"Chrome {channel}",
        Footprint((f"google-chrome-{linux}",), f"google-chrome-{linux}"),
        Footprint(_app(f"Google Chrome {channel}"), f"Google/Chrome {channel}"),
        Footprint((f"Google/Chrome {windows}/Application/chrome.exe",), f"Google/Chrome {windows}", _CHROME_KEY),
        loads_by_flag=False,
    )


# `tabhand start` prefers them in this order.
BROWSERS = (
    Browser(
        "chromium",
        "Chromium",
        Footprint(("chromium", "chromium-browser"), "chromium"),
        Footprint(_app("Chromium"), "Chromium"),
        Footprint(("Chromium/Application/chrome.exe",), "Chromium", ("Chromium",)),
        snap="chromium",
        flatpak="org.chromium.Chromium",
    ),
    Browser(
        "edge",
        "Edge",
        Footprint(("microsoft-edge", "microsoft-edge-stable"), "microsoft-edge"),
        Footprint(_app("Microsoft Edge"), "Microsoft Edge"),
        Footprint(("Microsoft/Edge/Application/msedge.exe",), "Microsoft/Edge", (r"Microsoft\Edge",)),
        extensions_page="edge://extensions",
        flatpak="com.microsoft.Edge",
    ),
    Browser(
        "brave",
        "Brave",
        Footprint(("brave-browser", "brave"), "BraveSoftware/Brave-Browser"),
        Footprint(
            _app("Brave Browser"), "BraveSoftware/Brave-Browser", ("BraveSoftware/Brave-Browser", "Google/Chrome")
        ),
        Footprint(("BraveSoftware/Brave-Browser/Application/brave.exe",), "BraveSoftware/Brave-Browser", _CHROME_KEY),
        extensions_page="brave://extensions",
        snap="brave",
        flatpak="com.brave.Browser",
    ),
    Browser(
        "vivaldi",
        "Vivaldi",
        Footprint(("vivaldi", "vivaldi-stable"), "vivaldi"),
        Footprint(_app("Vivaldi"), "Vivaldi"),
        Footprint(("Vivaldi/Application/vivaldi.exe",), "Vivaldi", _CHROME_KEY),
        extensions_page="vivaldi://extensions",
        snap="vivaldi",
        flatpak="com.vivaldi.Vivaldi",
    ),
    Browser(
        "chrome",
        "Chrome",
        Footprint(("google-chrome", "google-chrome-stable"), "google-chrome"),
        Footprint(_app("Google Chrome"), "Google/Chrome"),
        Footprint(("Google/Chrome/Application/chrome.exe",), "Google/Chrome", _CHROME_KEY),
        loads_by_flag=False,
        flatpak="com.google.Chrome",
    ),
    _chrome("Beta", "beta", "Beta"),
    _chrome("Dev", "unstable", "Dev"),
    _chrome("Canary", "canary", "SxS"),
    Browser(
        "opera",
        "Opera",
        Footprint(("opera",), "opera", ("google-chrome",)),
        Footprint(_app("Opera"), "com.operasoftware.Opera", ("Google/Chrome",)),
        Footprint(("Programs/Opera/opera.exe",), "~/AppData/Roaming/Opera Software", _CHROME_KEY),
        extensions_page="opera://extensions",
        snap="opera",
        flatpak="com.opera.Opera",
    ),
    Browser("arc", "Arc", macos=Footprint(_app("Arc"), "Arc/User Data"), extensions_page="arc://extensions"),
    Browser(
        "firefox",
        "Firefox",
        Footprint(("firefox", "firefox-esr"), "~/.mozilla/firefox", ("~/.mozilla",)),
        Footprint(_app("Firefox", "firefox"), "Firefox", ("Mozilla",)),
        Footprint(("Mozilla Firefox/firefox.exe",), "~/AppData/Roaming/Mozilla/Firefox", ("Mozilla",)),
        family="firefox",
        extensions_page="about:debugging#/runtime/this-firefox",
        loads_by_flag=False,
        snap="firefox",
        flatpak="org.mozilla.firefox",
    ),
)
BY_NAME = {browser.name: browser for browser in BROWSERS}


def resolve(machine: Machine, folder: str) -> Path:
    return machine.user_folder / folder[2:] if folder.startswith("~/") else machine.settings_folder / folder


def program_of(browser: Browser, machine: Machine) -> Path | None:
    """A build outside any sandbox, if one is installed in a usual place."""
    footprint = browser.on(machine)
    names = footprint.programs if footprint else ()
    if machine.system == "linux":
        found = (shutil.which(name, path=machine.environment.get("PATH", "")) for name in names)
        return next((Path(file) for file in found if file and not _starts_a_snap(Path(file))), None)
    if machine.system == "macos":
        folders = [machine.root / "Applications", machine.user_folder / "Applications"]
    else:
        shared = filter(None, map(machine.environment.get, ("PROGRAMFILES", "PROGRAMFILES(X86)")))
        folders = [*map(Path, shared), machine.settings_folder]
    return next((folder / name for folder in folders for name in names if (folder / name).is_file()), None)


def _starts_a_snap(program: Path) -> bool:
    """A link to `snap`, or the short script that Ubuntu's packages leave in the browser's place."""
    if program.resolve().name == "snap":
        return True
    with program.open("rb") as file:
        start = file.read(8192)
    return start.startswith(b"#!") and b"/snap/bin/" in start


def sandboxes_of(browser: Browser, machine: Machine) -> list[Literal["Snap", "Flatpak"]]:
    found: list[Literal["Snap", "Flatpak"]] = []
    if machine.system == "linux":
        snaps = (machine.root / "snap/bin", machine.root / "var/lib/snapd/snap/bin")
        flatpaks = (machine.root / "var/lib/flatpak", machine.folder("XDG_DATA_HOME", ".local/share") / "flatpak")
        if browser.snap and any((folder / browser.snap).exists() for folder in snaps):
            found.append("Snap")
        if browser.flatpak and any((folder / "app" / browser.flatpak).exists() for folder in flatpaks):
            found.append("Flatpak")
    return found


def is_usable(browser: Browser, machine: Machine) -> bool:
    """Whether a build that can start a host is here."""
    if not (footprint := browser.on(machine)):
        return False
    if program_of(browser, machine):
        return True
    if sandboxes := sandboxes_of(browser, machine):
        return browser.family == "firefox" and "Snap" in sandboxes
    # Registering makes the folder too, so that alone is no sign of a browser.
    data = resolve(machine, footprint.data)
    return data.is_dir() and any(entry.name != "NativeMessagingHosts" for entry in data.iterdir())


def sandbox_advice(browser: Browser, machine: Machine) -> list[str]:
    return [
        "Firefox from Snap starts the host through a desktop portal: allow it when Firefox asks."
        if (browser.family, sandbox) == ("firefox", "Snap")
        else f"{browser.title} from {sandbox} is sandboxed and cannot start Tabhand's host. "
        "Use a browser from a .deb or .rpm package, or Firefox from Snap."
        for sandbox in sandboxes_of(browser, machine)
    ]
