from dataclasses import dataclass

from tabhand_core.shelf import Shelf, T
from tabhand_host.home import Home
from tabhand_host.store.database import Database, open_database
from tabhand_host.store.shelf import StoredShelf


@dataclass(frozen=True)
class Storage:
    """The user's data, as hosts and commands alike open it."""

    home: Home
    database: Database

    @classmethod
    def open(cls, home: Home | None = None) -> "Storage":
        home = home or Home.open()
        return cls(home, open_database(home.root / "tabhand.db"))

    def shelf(self, name: str, kind: type[T], session: str = "") -> Shelf[T]:
        return StoredShelf(self.database, name, kind, session)

    def clear_shelves(self, session: str) -> None:
        """Removes all that was shelved for one session."""
        self.database.execute_sql("DELETE FROM shelved WHERE session = ? AND session != ''", (session,))

    def sessions_on_shelf(self, name: str) -> list[str]:
        return [
            row[0] for row in self.database.execute_sql("SELECT DISTINCT session FROM shelved WHERE shelf = ?", (name,))
        ]
