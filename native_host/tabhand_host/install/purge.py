"""Deleting the user's data. TABHAND_HOME can name any folder, so only what Tabhand itself made there goes."""

import shutil
from pathlib import Path

from tabhand_core.failure import Failure
from tabhand_host.home import MADE, Home
from tabhand_host.vault import Vault


def purge(home: Home) -> list[Path]:
    """Gives what was left. The home itself goes once it is empty."""
    if (home.root / MADE / "vault").exists():
        Vault(home).clear()  # first, since only these files know what the keyring holds
    made = [home.root / mark.name for mark in (home.root / MADE).glob("*")]
    try:
        for path in [*made, *home.root.glob("tabhand.db*"), home.root / MADE]:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise Failure("cannot_purge", f"Cannot delete {error.filename}: {error.strerror}. The rest is kept.") from None
    if not (left := sorted(home.root.iterdir())):
        home.root.rmdir()
    return left
