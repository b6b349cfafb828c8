"""API keys, tokens and secrets: in the OS keyring, or where there is none in a file that only the user can read."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tabhand_core.failure import Failure
from tabhand_host.home import Home, write_private

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend


@dataclass
class Vault:
    """A keyring can block on an unlock prompt, so a host calls these from a thread."""

    home: Home

    def get(self, name: str) -> str | None:
        # The file comes first: a command run over SSH has no keyring where the desktop's host has one.
        if (file := self._file(name)).exists():
            return file.read_text(encoding="utf-8")
        try:
            return self._keyring.get_password(self._service, name) if self._keyring else None
        except Exception as error:
            raise _locked(error) from None

    def put(self, name: str, value: str) -> None:
        if not self._keyring:
            write_private(self._file(name), value)
            return
        write_private(self._file(name).with_suffix(".name"), name)  # a keyring cannot be listed
        try:
            self._keyring.set_password(self._service, name, value)
        except Exception as error:
            raise _locked(error) from None
        self._file(name).unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)
        if self._keyring and self.get(name) is not None:
            self._keyring.delete_password(self._service, name)
        self._file(name).with_suffix(".name").unlink(missing_ok=True)

    def clear(self) -> None:
        for file in list(self.home.folder("vault").glob("*.name")):
            self.remove(file.read_text(encoding="utf-8"))
        for file in self.home.folder("vault").iterdir():
            file.unlink()

    def _file(self, name: str) -> Path:
        return self.home.folder("vault") / hashlib.sha256(name.encode()).hexdigest()

    @property
    def _service(self) -> str:
        return f"tabhand:{self.home.root}"

    @cached_property
    def _keyring(self) -> "KeyringBackend | None":
        import keyring  # slow to import

        backend = keyring.get_keyring()
        return backend if backend.priority >= 1 else None


def _locked(error: Exception) -> Failure:
    return Failure("keyring", f"The system keyring refused ({type(error).__name__}). Unlock it and try again.")
