import json
import subprocess
import sys
from pathlib import Path

from rig.browser import TABHAND
from rig.machine import fake_machine, put_program
from tabhand_host import VERSION
from tabhand_host.home import BUNDLE
from tabhand_host.install.launcher import ensure_launcher, write_launcher
from tabhand_host.install.probe import greet_host
from tabhand_host.local_agents import is_open
from tabhand_host.vault import Vault

MANIFEST = ".config/chromium/NativeMessagingHosts/tabhand.json"


def test_install_registers_what_it_finds_and_uninstall_keeps_the_data(user):
    said = user.cli("install").stdout
    assert "Load unpacked" in said
    assert user.cli("path").stdout.strip() in said
    assert Path(json.loads((user.folder / MANIFEST).read_bytes())["path"]).exists()
    with user.storage() as storage:
        assert not is_open(storage)
    user.cli("uninstall")
    assert not (user.folder / MANIFEST).exists()
    assert (user.home.root / "tabhand.db").exists()


def test_with_no_browser_install_says_what_to_do(user):
    user.env["PATH"] = ""
    done = user.cli("install", check=False)
    assert (done.returncode, "--browser" in done.stderr) == (1, True)


def test_path_brings_a_changed_folder_back_to_the_bundle(user):
    folder = Path(user.cli("path", "--browser", "firefox").stdout.removesuffix("\n"))
    (folder / "manifest.json").write_text("{}")
    (folder / "old.js").touch()
    assert user.cli("path", "--browser", "firefox").stdout == f"{folder}\n"
    assert (folder / "manifest.json").read_bytes() == (BUNDLE / "firefox/manifest.json").read_bytes()
    assert not (folder / "old.js").exists()


def test_purge_deletes_the_home_with_its_keys(user):
    user.cli("install", "--local-agents")
    user.cli("secret", "set", "pin", "--site", "https://shop.test", stdin="a long secret\n")
    user.cli("uninstall", "--purge")
    assert not user.home.root.exists()


def test_purge_in_a_folder_of_the_users_deletes_nothing_of_theirs(user):
    theirs = [user.home.root / name for name in ("notes.txt", "logs/mine.log", "vault/mine", "skills/a/b")]
    for file in theirs:
        put_program(file)
    user.cli("install", "--local-agents")
    user.home.folder("logs")
    Vault(user.home).get("anything")
    assert "notes.txt" in user.cli("uninstall", "--purge").stdout
    assert sorted(file for file in user.home.root.rglob("*") if file.is_file()) == sorted(theirs)


def test_the_launcher_carries_the_home_and_path_to_a_bare_desktop(user, tmp_path):
    python = put_program(user.folder / "python", 'printf "%s\\n" "$TABHAND_HOME" "$PATH" "$HTTPS_PROXY" "$SECRET"')
    machine = fake_machine(tmp_path, "linux", PATH="/opt/node 20/bin:.::bin", HTTPS_PROXY="http://p.test", SECRET="x")
    launcher = write_launcher(user.home, machine, str(python))
    said = subprocess.check_output([launcher], env={"PATH": "/usr/bin"}, text=True).splitlines()
    assert said == [str(user.home.root), f"/opt/node 20/bin:{tmp_path}/user/.local/bin:/usr/bin", "http://p.test", ""]


def test_the_host_imports_nothing_from_the_browsers_folder_or_pythonpath(user, tmp_path):
    launcher = write_launcher(user.home, fake_machine(tmp_path, "linux"))
    (tmp_path / "trio.py").write_text("raise SystemExit(9)")
    assert subprocess.run([launcher], cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)}, input=b"").returncode == 0


async def test_the_launcher_outlives_an_upgrade_that_moves_the_environment(user, tmp_path):
    machine = fake_machine(tmp_path, "linux", PATH=str(TABHAND.parent))
    launcher = write_launcher(user.home, machine, str(tmp_path / "gone/python"))
    assert (await greet_host(launcher, machine)).version == VERSION


def test_starting_a_browser_keeps_the_recorded_path_but_mends_a_stale_launcher(user, tmp_path):
    launcher = write_launcher(user.home, fake_machine(tmp_path, "linux", PATH="/recorded"))
    ensure_launcher(user.home, fake_machine(tmp_path, "linux"))
    assert "/recorded" in launcher.read_text()
    write_launcher(user.home, fake_machine(tmp_path, "linux"), "/gone/python")
    ensure_launcher(user.home, fake_machine(tmp_path, "linux"))
    assert sys.executable in launcher.read_text()
