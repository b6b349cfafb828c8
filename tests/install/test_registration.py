import json
from pathlib import Path

import pytest

from rig.machine import fake_machine, put_program
from tabhand_core.failure import Failure
from tabhand_host.home import Home
from tabhand_host.install.browsers import BROWSERS, BY_NAME, is_usable
from tabhand_host.install.doctor import check_browsers
from tabhand_host.install.launch import Launch, choose_browser
from tabhand_host.install.launcher import write_launcher
from tabhand_host.install.registration import Registrar

MAC = "Library/Application Support"


def registrar_on(folder, system, home="data", **variables):
    (folder / home).mkdir(exist_ok=True)
    registrar = Registrar(Home(folder / home), fake_machine(folder, system, **variables))
    write_launcher(registrar.home, registrar.machine)
    return registrar


def faults(registrar):
    return [finding.layer for finding in check_browsers(registrar) if finding.state == "fault"]


@pytest.mark.parametrize(
    ("system", "name", "folder"),
    [
        ("linux", "chrome", ".config/google-chrome/NativeMessagingHosts"),
        ("linux", "chrome-dev", ".config/google-chrome-unstable/NativeMessagingHosts"),
        ("linux", "edge", ".config/microsoft-edge/NativeMessagingHosts"),
        ("linux", "brave", ".config/BraveSoftware/Brave-Browser/NativeMessagingHosts"),
        ("linux", "opera", ".config/google-chrome/NativeMessagingHosts"),
        ("linux", "firefox", ".mozilla/native-messaging-hosts"),
        ("macos", "chrome-canary", f"{MAC}/Google/Chrome Canary/NativeMessagingHosts"),
        ("macos", "brave", f"{MAC}/Google/Chrome/NativeMessagingHosts"),
        ("macos", "vivaldi", f"{MAC}/Vivaldi/NativeMessagingHosts"),
        ("macos", "arc", f"{MAC}/Arc/User Data/NativeMessagingHosts"),
        ("macos", "firefox", f"{MAC}/Mozilla/NativeMessagingHosts"),
    ],
)
def test_the_manifest_is_where_the_browser_looks(tmp_path, system, name, folder):
    registrar_on(tmp_path, system).register(BY_NAME[name])
    manifest = json.loads((tmp_path / "user" / folder / "tabhand.json").read_bytes())
    assert manifest["path"] == str(tmp_path / "data/install/tabhand-host")
    assert ("allowed_extensions" in manifest, "allowed_origins" in manifest) == (name == "firefox", name != "firefox")


@pytest.mark.parametrize(
    ("name", "key"),
    [("chrome", r"Google\Chrome"), ("brave", r"Google\Chrome"), ("edge", r"Microsoft\Edge"), ("firefox", "Mozilla")],
)
def test_on_windows_a_registry_key_names_the_manifest(tmp_path, name, key):
    registrar = registrar_on(tmp_path, "windows")
    registrar.register(BY_NAME[name])
    file = Path(registrar.machine.registry[rf"Software\{key}\NativeMessagingHosts\tabhand"])
    assert json.loads(file.read_bytes())["path"].endswith("tabhand-host.bat")
    registrar.machine.registry.clear()
    assert faults(registrar) == ["registration"]


@pytest.mark.parametrize("system", ["linux", "macos", "windows"])
def test_all_that_is_registered_passes_the_doctor_and_is_removed_again(tmp_path, system):
    registrar = registrar_on(tmp_path, system)
    for browser in BROWSERS:
        registrar.register(browser)
    registrar.register(BY_NAME["chromium"], tmp_path / "a profile")
    assert faults(registrar) == []
    assert registrar.unregister()
    assert [file for file in tmp_path.rglob("*") if file.is_file() and file.stat().st_size] == []
    assert not registrar.machine.registry


def test_uninstalling_leaves_the_registration_of_another_home(tmp_path):
    first, second = registrar_on(tmp_path, "linux"), registrar_on(tmp_path, "linux", home="other")
    first.register(BY_NAME["chrome"])
    [place] = second.register(BY_NAME["chrome"])
    assert (first.unregister(), place.file.exists()) == ([], True)


def test_xdg_config_home_moves_chromium_but_not_firefox(tmp_path):
    registrar = registrar_on(tmp_path, "linux", XDG_CONFIG_HOME=str(tmp_path / "xdg"))
    assert registrar.places(BY_NAME["chromium"])[0].file.is_relative_to(tmp_path / "xdg/chromium")
    assert registrar.places(BY_NAME["firefox"])[0].file.is_relative_to(tmp_path / "user/.mozilla")


@pytest.mark.parametrize(
    ("system", "file", "name"),
    [
        ("linux", "bin/brave-browser", "brave"),
        ("linux", "user/.config/vivaldi/Local State", "vivaldi"),
        ("linux", "root/snap/bin/firefox", "firefox"),
        ("macos", "root/Applications/Arc.app/Contents/MacOS/Arc", "arc"),
        ("windows", "programs/Microsoft/Edge/Application/msedge.exe", "edge"),
    ],
)
def test_only_the_browsers_that_are_there_are_found(tmp_path, system, file, name):
    registrar = registrar_on(tmp_path, system, PROGRAMFILES=str(tmp_path / "programs"))
    registrar.register(BY_NAME["chrome"])  # which makes Chrome's folder, and no Chrome
    put_program(tmp_path / file)
    assert [browser.name for browser in BROWSERS if is_usable(browser, registrar.machine)] == [name]


@pytest.mark.parametrize(
    ("file", "sandbox"), [("snap/bin/chromium", "Snap"), ("var/lib/flatpak/app/org.chromium.Chromium/x", "Flatpak")]
)
def test_a_sandboxed_browser_is_named_with_what_works_instead(tmp_path, file, sandbox):
    registrar = registrar_on(tmp_path, "linux")
    put_program(tmp_path / "root" / file)
    put_program(tmp_path / "bin/chromium-browser", 'exec /snap/bin/chromium "$@"')
    assert faults(registrar) == ["sandbox"]
    with pytest.raises(Failure, match=rf"Chromium from {sandbox} is sandboxed.*\.deb"):
        choose_browser(registrar.machine)


def test_the_batch_file_keeps_percent_signs_and_accents(tmp_path):
    registrar = registrar_on(tmp_path, "windows", home="é 100%", PATH=r"C:\Program Files\nodejs;.;relative")
    lines = write_launcher(registrar.home, registrar.machine, r"C:\é (x86)\python.exe").read_text().splitlines()
    assert lines[0] == "@echo off"
    assert f'set "TABHAND_HOME={tmp_path}/é 100%%"' in lines
    assert r'set "PATH=C:\Program Files\nodejs;%PATH%"' in lines
    assert r'("C:\é (x86)\python.exe" -E -P' in lines[-1]


def test_start_prefers_a_browser_that_loads_the_extension_itself(tmp_path):
    registrar = registrar_on(tmp_path, "linux")
    put_program(tmp_path / "bin/google-chrome")
    assert Launch.choose(registrar.home, registrar.machine).needs_loading
    put_program(tmp_path / "bin/opera")
    assert choose_browser(registrar.machine)[0].name == "opera"
    for wanted in ("Chrome", "google-chrome", str(tmp_path / "bin/google-chrome")):
        assert choose_browser(fake_machine(tmp_path, "linux", TABHAND_BROWSER=wanted))[0].name == "chrome"
    with pytest.raises(Failure, match="neither a browser nor a program"):
        choose_browser(fake_machine(tmp_path, "linux", TABHAND_BROWSER="nothing"))
