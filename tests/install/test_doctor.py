import json
import shlex
import sys
from dataclasses import dataclass

import pytest

from rig.machine import fake_machine, put_program
from tabhand_host.home import Home
from tabhand_host.install import probe
from tabhand_host.install.browsers import BY_NAME
from tabhand_host.install.doctor import examine
from tabhand_host.install.extension import refresh_extension
from tabhand_host.install.launcher import write_launcher
from tabhand_host.install.registration import Registrar


@dataclass
class Setup:
    """A sound installation, for a test to break."""

    home: Home
    machine: object

    def __post_init__(self):
        self.extension = refresh_extension(self.home, "chromium")
        self.launcher = write_launcher(self.home, self.machine)
        self.manifest = Registrar(self.home, self.machine).register(BY_NAME["chromium"])[0].file

    def change_manifest(self, **changes):
        self.manifest.write_text(json.dumps(json.loads(self.manifest.read_bytes()) | changes))

    def run_first(self, code):
        """Runs Python code before the real host."""
        program = shlex.quote(f"{code}\nfrom tabhand_host.__main__ import main; main()")
        python = put_program(self.home.root / "python", f"exec {shlex.quote(sys.executable)} -c {program}")
        write_launcher(self.home, self.machine, str(python))

    async def faults(self):
        return [finding async for finding in examine(self.home, self.machine) if finding.state == "fault"]


@pytest.fixture
def setup(user, tmp_path):
    return Setup(user.home, fake_machine(tmp_path, "linux"))


BREAKS = {
    "never installed": ("registration", "not registered", lambda s: Registrar(s.home, s.machine).unregister()),
    "manifest deleted": ("registration", "finds no manifest", lambda s: s.manifest.unlink()),
    "manifest cut short": ("manifest", "not a JSON object", lambda s: s.manifest.write_text('{"name": ')),
    "another extension": ("manifest", "allowed_origins", lambda s: s.change_manifest(allowed_origins=["x"])),
    "another home": ("manifest", "/elsewhere", lambda s: s.change_manifest(path="/elsewhere/tabhand-host")),
    "stale extension": ("extension", "reload", lambda s: (s.extension / "background.js").write_text("")),
    "launcher not executable": ("launcher", "may not be run", lambda s: s.launcher.chmod(0o600)),
    "environment gone": ("launcher", "is gone", lambda s: write_launcher(s.home, s.machine, "/gone/python")),
    "package missing": ("host", "trio", lambda s: s.run_first("import sys; sys.modules['trio'] = None")),
    "stray output": ("host", "Stray text", lambda s: s.run_first("print('Welcome!', flush=True)")),
    "older host": ("version", "0.0.1", lambda s: s.run_first("import tabhand_host; tabhand_host.VERSION = '0.0.1'")),
    "other protocol": (
        "version",
        "protocol",
        lambda s: s.run_first("import tabhand_core.protocol.base as b; b.PROTOCOL_VERSION = 0"),
    ),
    "damaged store": ("store", "tabhand.db", lambda s: (s.home.root / "tabhand.db").write_bytes(b"not sqlite" * 500)),
}


@pytest.mark.parametrize(("layer", "words", "damage"), BREAKS.values(), ids=BREAKS)
async def test_the_one_broken_layer_is_named(setup, layer, words, damage):
    damage(setup)
    [fault] = await setup.faults()
    assert fault.layer == layer
    assert words in fault.text


async def test_a_host_that_hangs_is_given_up_on(setup, monkeypatch):
    monkeypatch.setattr(probe, "ANSWER_SECONDS", 0.2)
    setup.run_first("import time; time.sleep(600)")
    [fault] = await setup.faults()
    assert (fault.layer, "did not answer" in fault.text) == ("host", True)


def test_the_command_passes_a_sound_installation_and_fails_on_a_model_that_is_gone(user, make_site):
    user.cli("install")
    assert "started and answered" in user.cli("doctor").stdout
    gone = make_site()
    user.cli("model", "add", "m", "--api", "openai-chat", "--url", gone.origin, "--model", "x", "--context", "32000")
    gone.close()
    done = user.cli("doctor", "--json", check=False)
    assert done.returncode == 1
    assert [finding["layer"] for finding in json.loads(done.stdout) if finding["state"] == "fault"] == ["model"]
