"""What lies in the data folder, and who can read it."""

import base64
import contextlib
import subprocess
import sys

import psutil

from rig.chat import PipedHost
from rig.client import Refused
from rig.model import call
from rig.servers import UNRULY
from rig.site import until
from tabhand_host.cli.connect import open_doors
from tabhand_host.local_agents import set_open
from tabhand_host.log_file import LOG_BYTES, OLD_LOGS

LOGGING = """
import logging, sys
from tabhand_host.home import Home
from tabhand_host.log_file import start_log

start_log(Home.open())
private, own = sys.argv[1], logging.getLogger("tabhand_host.part")
for number in range(400):
    own.warning("%s", "filler " * 1_000)
logging.getLogger("some.library").error(f"Could not parse {private}")
try:
    try:
        raise KeyError(private)
    except KeyError as cause:
        raise ExceptionGroup(private, [ValueError(private)]) from cause
except Exception:
    own.exception("The host crashed")
"""


def test_all_that_a_host_and_commands_write_is_for_the_user_alone(user, model, tmp_path):
    """Even with a umask that shares everything, and a data folder that others may enter."""
    user.home.root.chmod(0o755)
    (skill := tmp_path / "tidy").mkdir()
    (skill / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies up.\n---\nTidy up.")
    (skill / "SKILL.md").chmod(0o666)
    for command in [["secret", "set", "pin", "--site", "https://bank.test"], ["skill", "add", skill], ["path"]]:
        subprocess.run([user.command, *command], env=user.env, input=b"sesame-4711", umask=0, check=True)
    host = PipedHost(user, umask=0)
    try:
        panel = host.panel()
        panel.use(model)
        panel.open(new=True)
        panel.request("local_agents.set", open=True)
        file = panel.here("attachments.add", name="a.txt", data=base64.b64encode(b"A").decode())
        model.script(call("workspace_write_file", path="work/in/b.txt", content="B"), call("ask_user", question="So?"))
        panel.send("My pin is sesame-4711", attachments=[file])
        panel.waiting()
        host.write({"link": 99, "message": "sesame-4711"})
        host.worker.refusal()
        until(lambda: open_doors(user.home))

        paths = list(user.home.root.rglob("*"))
        assert {"host.log", "tabhand.db-wal", "a.txt", "b.txt", "SKILL.md"} <= {path.name for path in paths}
        assert [path for path in paths if path.stat().st_mode & 0o077] == []
        holders = [path.parent.name for path in paths if path.is_file() and b"sesame-4711" in path.read_bytes()]
        assert holders == ["vault"]
    finally:
        host.close()


def test_two_hosts_rotate_one_log_that_quotes_no_error_or_library(user):
    hosts = [subprocess.Popen([sys.executable, "-c", LOGGING, "page text"], env=user.env) for _ in range(2)]
    assert [host.wait(60) for host in hosts] == [0, 0]
    files = list((user.home.root / "logs").iterdir())
    assert 1 < len(files) <= 1 + OLD_LOGS
    assert max(file.stat().st_size for file in files) < LOG_BYTES * 1.1
    log = "".join(file.read_text() for file in files)
    assert "The host crashed\nValueError" in log
    assert "some.library at <string>:" in log
    assert "page text" not in log


def test_a_host_on_a_full_disk_goes_on_and_opens_its_door_later(user):
    user.cli("server", "add", "box", "--", *UNRULY)
    host = PipedHost(user)
    try:
        process, panel = psutil.Process(host.process.pid), host.panel()
        limits = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
        with user.storage() as storage:
            set_open(storage, True)
        until(lambda: process.net_connections(), 60, "the door's socket")
        with contextlib.suppress(Refused):
            panel.request("servers.act", name="box", action="connect")
        assert [server["state"] for server in panel.request("servers.list")["servers"]] == ["failed"]
        assert panel.request("sessions.list")["sessions"] == []
        assert open_doors(user.home) == []
        process.rlimit(psutil.RLIMIT_FSIZE, limits)
        until(lambda: open_doors(user.home))
        assert len(list((user.home.root / "hosts").iterdir())) == 1
    finally:
        host.close()
