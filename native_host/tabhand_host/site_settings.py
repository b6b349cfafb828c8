"""Where grants, secrets and private selectors are kept, for hosts and commands alike."""

import secrets
from dataclasses import dataclass

from tabhand_core.failure import Failure
from tabhand_core.permissions.ledger import Ledger
from tabhand_core.permissions.origins import parse_pattern
from tabhand_core.permissions.secret_values import check_secret
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.sites import Grant, NewSecret, PrivateSelectors, SecretName
from tabhand_core.shelf import Shelf
from tabhand_host.storage import Storage


def open_ledger(storage: Storage) -> Ledger:
    return Ledger(
        grants=lambda session: storage.shelf("grants", Grant, session),
        sources=lambda session: storage.shelf("sources", Nothing, session),
        sessions_with_grants=lambda: storage.sessions_on_shelf("grants"),
    )


def selector_shelf(storage: Storage) -> Shelf[PrivateSelectors]:
    return storage.shelf("private_selectors", PrivateSelectors)


def set_selectors(storage: Storage, site: str, selectors: list[str]) -> None:
    entry = PrivateSelectors(site=parse_pattern(site), selectors=[text.strip() for text in selectors if text.strip()])
    if entry.selectors:
        selector_shelf(storage).put(entry.site, entry)
    else:
        selector_shelf(storage).remove(entry.site)


@dataclass(frozen=True)
class SecretIndex:
    """The names of the secrets, by their entries in the vault. A new value gets a new entry, so hosts notice it."""

    storage: Storage

    @property
    def shelf(self) -> Shelf[SecretName]:
        return self.storage.shelf("secrets", SecretName)

    def prepare(self, new: NewSecret) -> tuple[str, SecretName]:
        check_secret(new.name, new.value)
        return f"secret:{secrets.token_hex(8)}", SecretName(name=new.name, site=parse_pattern(new.site))

    def add(self, entry: str, secret: SecretName) -> list[str]:
        """Gives the vault entries that are no longer needed."""
        replaced = [old for old, held in self.shelf.items().items() if held == secret]
        self.shelf.put(entry, secret)
        return [old for old in replaced if self.shelf.remove(old)]

    def remove(self, name: str, site: str | None) -> list[str]:
        """Gives the vault entries that are no longer needed."""
        site = site and parse_pattern(site)
        found = [entry for entry, held in self.shelf.items().items() if held.name == name and site in (None, held.site)]
        if not found:
            raise Failure("no_secret", f"There is no secret named {name!r}. `tabhand secret list` shows them.")
        return [entry for entry in found if self.shelf.remove(entry)]
