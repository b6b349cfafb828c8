"""The script that a browser runs. A browser started from the desktop has a bare PATH and no shell's variables."""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

import psutil

from tabhand_host.home import Home, write_private
from tabhand_host.install.machine import Machine

# How this user reaches the network and the keyring. The browser's own value wins, where it has one.
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_CARRIED = (*_PROXIES, *map(str.lower, _PROXIES), "SSL_CERT_FILE", "SSL_CERT_DIR", "PYTHON_KEYRING_BACKEND")
# -E and -P keep PYTHONPATH and the current folder out of imports. -I would also lose `pip install --user`.
_ARGUMENTS = "-E -P -X utf8 -m tabhand_host"


def launcher_file(home: Home, machine: Machine) -> Path:
    return home.root / "install" / ("tabhand-host.bat" if machine.system == "windows" else "tabhand-host")


def carried_variables(machine: Machine) -> dict[str, str]:
    return {name: value for name in _CARRIED if (value := machine.environment.get(name))}


def write_launcher(home: Home, machine: Machine, python: str = sys.executable) -> Path:
    """If an upgrade takes `python` away, the script falls back on the `tabhand` command that PATH then has."""
    home.folder("install")
    file = launcher_file(home, machine)
    write = _batch_file if machine.system == "windows" else _shell_script
    write_private(file, "\n".join(write(home, machine, python)) + "\n")
    file.chmod(0o700)
    return file


def ensure_launcher(home: Home, machine: Machine) -> None:
    """Keeps one that starts this Python: an MCP client runs commands with a bare PATH, which must not replace it."""
    file = launcher_file(home, machine)
    if not (os.access(file, os.X_OK) and sys.executable in file.read_text(encoding="utf-8")):
        write_launcher(home, machine)


def running_hosts(home: Home) -> list[int]:
    """Browsers run the launcher from its own folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()) == home.root / "install" and {"tabhand_host", "host"} & {*process.cmdline()}:
                found.append(process.pid)
    return found


def _search_path(machine: Machine) -> str:
    """Without relative entries, which would find programs in whatever folder the browser is in."""
    separator, kind = (";", PureWindowsPath) if machine.system == "windows" else (":", PurePosixPath)
    entries = [*machine.environment.get("PATH", "").split(separator), str(machine.user_folder / ".local/bin")]
    return separator.join(dict.fromkeys(entry for entry in entries if kind(entry).is_absolute()))


def _shell_script(home: Home, machine: Machine, python: str) -> list[str]:
    quote = shlex.quote
    return [
        "#!/bin/sh",
        "# Written by `tabhand install`.",
        f"export TABHAND_HOME={quote(str(home.root))}",
        f'export PATH={quote(_search_path(machine))}"${{PATH:+:$PATH}}"',
        *(f'[ -n "${name}" ] || export {name}={quote(value)}' for name, value in carried_variables(machine).items()),
        f"[ -x {quote(python)} ] && exec {quote(python)} {_ARGUMENTS}",
        "exec tabhand host",
    ]


def _batch_file(home: Home, machine: Machine, python: str) -> list[str]:
    def literal(text: object) -> str:
        return str(text).replace("%", "%%")

    carried = carried_variables(machine).items()
    return [
        "@echo off",
        "rem Written by `tabhand install`.",
        "chcp 65001 <nul >nul",  # the rest is UTF-8; chcp must touch neither of the port's pipes
        "setlocal DisableDelayedExpansion",
        'set "NoDefaultCurrentDirectoryInExePath=1"',
        f'set "TABHAND_HOME={literal(home.root)}"',
        f'set "PATH={literal(_search_path(machine))};%PATH%"',
        *(f'if not defined {name} set "{name}={literal(value)}"' for name, value in carried),
        f'if exist "{literal(python)}" ("{literal(python)}" {_ARGUMENTS}) else (tabhand host)',
    ]
