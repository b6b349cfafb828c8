"""Real Chromium, with the built extension and a real native host, in a throwaway home."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from rig.client import Client
from rig.site import until
from tabhand_core.protocol.sites import Grant
from tabhand_host.cli.connect import open_doors
from tabhand_host.home import BUNDLE, Home
from tabhand_host.local_agents import set_open
from tabhand_host.storage import Storage

TABHAND = Path(sys.executable).with_name("tabhand")
HOST_MANIFEST = json.loads((BUNDLE / "native_host.json").read_bytes())
EXTENSION = HOST_MANIFEST["chromium"]["allowed_origins"][0]  # chrome-extension://ID/
FLAGS = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
    *["--disable-component-update", "--disable-sync", "--no-proxy-server", "--password-store=basic"],
    "--remote-debugging-port=0",
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND,"
    "EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1",
    "--window-size=1280,943",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class User:
    """A home folder, and the `tabhand` command run in it."""

    def __init__(self, folder, command=TABHAND):
        self.folder, self.command, self.home = folder, command, Home(folder / "tabhand")
        self.home.root.mkdir(mode=0o700, exist_ok=True)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "TABHAND_HOME": str(self.home.root),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }

    @contextlib.contextmanager
    def storage(self):
        storage = Storage.open(self.home)
        with contextlib.closing(storage.database):
            yield storage

    def cli(self, *arguments, check=True, stdin="", timeout=90):
        command = [self.command, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True, timeout=timeout)
        assert not (check and done.returncode), done.stderr
        return done

    def allow(self, origin, level="script"):
        with self.storage() as storage:
            storage.shelf("grants", Grant).put(origin, Grant(kind="site", subject=origin, detail=level))


class Browser:
    """No CDP client is attached unless a test connects to `cdp`. Names under `.test` resolve to loopback."""

    def __init__(self, user, *flags, profile="profile"):
        self.user, self.flags, self.profile = user, flags, user.folder / profile
        self.extension = BUNDLE / "chromium"

    def register(self, prelude=""):
        """`prelude` is Python that the host runs first, to shorten one of its waits."""
        launcher = self.user.folder / "host"
        code = f"{prelude}; import runpy; runpy.run_module('tabhand_host', run_name='__main__')"
        command = [sys.executable, *(["-c", code] if prelude else ["-m", "tabhand_host"])]
        launcher.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
        launcher.chmod(0o700)
        manifest = HOST_MANIFEST["common"] | HOST_MANIFEST["chromium"] | {"path": str(launcher)}
        (self.profile / "NativeMessagingHosts").mkdir(parents=True, exist_ok=True)
        (self.profile / "NativeMessagingHosts/tabhand.json").write_text(json.dumps(manifest))
        with self.user.storage() as storage:
            set_open(storage, True)
        return self

    def start(self, url="about:blank"):
        port_file = self.profile / "DevToolsActivePort"
        port_file.unlink(missing_ok=True)
        program = shutil.which("chromium")
        assert program, "The tests need `chromium` on PATH."
        own = [f"--load-extension={self.extension}", f"--user-data-dir={self.profile}"]
        self.process = subprocess.Popen(
            [program, *FLAGS, *self.flags, *own, url],
            env=self.user.env,
            start_new_session=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        port = until(lambda: port_file.exists() and port_file.read_text().split(), 60, "Chromium's start")[0]
        self.cdp = f"http://127.0.0.1:{port}"
        return self

    def door(self, after=None):
        """`after` is the process id of a host that will not do."""

        def mine():
            children = {child.pid for child in psutil.Process(self.process.pid).children(recursive=True)}
            return [door for door in open_doors(self.user.home) if door.pid in children - {after}]

        return until(mine, 60, "the host's start")[0]

    def client(self):
        return Client(self.door())

    def quit(self):
        """As a user would, so that the profile is saved."""
        self.process.terminate()
        self.process.wait(30)

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait(30)
