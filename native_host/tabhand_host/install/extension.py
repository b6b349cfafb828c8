"""The copy of the extension that browsers load. Its folder stays put when an upgrade moves the package."""

from pathlib import Path

from filelock import FileLock

from tabhand_core.failure import Failure
from tabhand_host.home import BUNDLE, Home
from tabhand_host.install.browsers import Browser, Family


def extension_folder(home: Home, family: Family) -> Path:
    return home.root / "extension" / family


def is_current(home: Home, family: Family) -> bool:
    return _contents(extension_folder(home, family)) == _built(family)


def refresh_extension(home: Home, family: Family) -> Path:
    """Changes files in place, since a browser forgets an extension whose folder goes missing."""
    folder, built = extension_folder(home, family), _built(family)
    with FileLock(home.folder("extension") / "lock"):
        present = _contents(folder)
        for name, content in built.items():
            if present.get(name) != content:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        for name in present.keys() - built.keys():
            (folder / name).unlink()
    return folder


def loading_steps(browser: Browser, folder: Path) -> str:
    if browser.family == "firefox":
        steps = ['Press "Load Temporary Add-on".', f"Choose {folder / 'manifest.json'}"]
    else:
        steps = ['Turn on "Developer mode" and press "Load unpacked".', f"Choose {folder}"]
    steps = [f"Open {browser.extensions_page}", *steps]
    return "\n".join(f"  {number}. {step}" for number, step in enumerate(steps, 1))


def _built(family: Family) -> dict[Path, bytes]:
    if not (BUNDLE / family / "manifest.json").exists():
        raise Failure("not_built", "This copy of Tabhand has no built extension. Reinstall it, or run `make build`.")
    return _contents(BUNDLE / family)


def _contents(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
