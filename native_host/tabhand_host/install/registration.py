"""The host's manifest, in each place where a browser looks for it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabhand_core.failure import Failure
from tabhand_host.home import BUNDLE, Home, write_private
from tabhand_host.install.browsers import BROWSERS, BY_NAME, Browser, Family, resolve
from tabhand_host.install.launcher import launcher_file
from tabhand_host.install.machine import Machine

_FILE_NAME = "tabhand.json"


@dataclass(frozen=True)
class Place:
    family: Family
    file: Path
    key: str = ""  # on Windows, the registry key that names the file


@dataclass(frozen=True)
class Registrar:
    home: Home
    machine: Machine

    def places(self, browser: Browser, profile: Path | None = None) -> list[Place]:
        """`profile` is a --user-data-dir, which moves the place only for Chromium's family outside Windows."""
        family, system = browser.family, self.machine.system
        if not (footprint := browser.on(self.machine)):
            return []
        if system == "windows":
            file = self.home.root / "install" / f"{family}.json"
            return [Place(family, file, rf"Software\{key}\NativeMessagingHosts\tabhand") for key in footprint.looks_in]
        folders = [
            profile if profile and family == "chromium" and name == footprint.data else resolve(self.machine, name)
            for name in footprint.looks_in or (footprint.data,)
        ]
        hosts = "native-messaging-hosts" if (family, system) == ("firefox", "linux") else "NativeMessagingHosts"
        return [Place(family, folder / hosts / _FILE_NAME) for folder in folders]

    def manifest(self, family: Family) -> dict[str, Any]:
        source = json.loads((BUNDLE / "native_host.json").read_bytes())
        return {**source["common"], **source[family], "path": str(launcher_file(self.home, self.machine))}

    def register(self, browser: Browser, profile: Path | None = None) -> list[Place]:
        places = self.places(browser, profile)
        for place in places:
            try:
                place.file.parent.mkdir(parents=True, exist_ok=True)
                write_private(place.file, json.dumps(self.manifest(place.family), indent=2))
                if self.machine.registry is not None:
                    self.machine.registry.put(place.key, str(place.file))
            except OSError as error:
                cause = f"Cannot register with {browser.title} at {place.key or place.file}: {error.strerror}."
                raise Failure("cannot_register", f"{cause} Make it yours to write to, and try again.") from None
        note = json.dumps({"browser": browser.name, "profile": profile and str(profile)})
        write_private(self.home.folder("install") / f"{hashlib.sha256(note.encode()).hexdigest()[:16]}.note", note)
        return places

    def remembered(self) -> list[tuple[Browser, Path | None]]:
        """What was registered, apart from profile folders that have since gone."""
        found = []
        for file in self._notes():
            with suppress(ValueError, KeyError):
                note = json.loads(file.read_bytes())
                found.append((BY_NAME[note["browser"]], Path(note["profile"]) if note["profile"] else None))
        return [(browser, profile) for browser, profile in found if not profile or profile.is_dir()]

    def _notes(self) -> list[Path]:
        """One file for each registration, so that commands that run at once lose none."""
        return sorted(self.home.root.glob("install/*.note"))

    def registered_file(self, place: Place) -> Path | None:
        """The manifest that a browser would read."""
        named = self.machine.registry.get(place.key) if self.machine.registry is not None else place.file
        return Path(named) if named and Path(named).exists() else None

    def unregister(self) -> list[Place]:
        """Leaves a registration that belongs to a working Tabhand with another home."""
        everywhere = [*((browser, None) for browser in BROWSERS), *self.remembered()]
        places = dict.fromkeys(place for browser, profile in everywhere for place in self.places(browser, profile))
        ours = [place for place in places if (file := self.registered_file(place)) and not self._is_anothers(file)]
        for place in ours:
            place.file.unlink(missing_ok=True)
            if self.machine.registry is not None:
                self.machine.registry.remove(place.key)
        for note in self._notes():
            note.unlink()
        launcher_file(self.home, self.machine).unlink(missing_ok=True)
        return ours

    def _is_anothers(self, file: Path) -> bool:
        with suppress(ValueError, KeyError, TypeError):
            launcher = Path(json.loads(file.read_bytes())["path"])
            return launcher != launcher_file(self.home, self.machine) and launcher.exists()
        return False
