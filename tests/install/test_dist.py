"""What users install, installed their way, outside the checkout. These need a package index: `make test-dist`."""

import json
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from rig.browser import User
from tabhand_host import VERSION

pytestmark = [pytest.mark.dist, pytest.mark.timeout(600)]
ROOT = Path(__file__).parents[2]
JOBS = ["tests/browser/test_main_job.py", "tests/install/test_desktop.py"]


def run(*command, **variables):
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def pip_install(folder, *requirements):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", *requirements)
    return folder / "bin"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, ROOT / "scripts/dist.py", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(dist):
    return dist / f"tabhand-{VERSION}-py3-none-any.whl"


@pytest.fixture(scope="module")
def installers(tmp_path_factory):
    return pip_install(tmp_path_factory.mktemp("installers"), "pipx", "uv")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "mes outils à moi"


def does_the_job(command):
    run(sys.executable, "-m", "pytest", "-q", *(ROOT / job for job in JOBS), TABHAND_UNDER_TEST=str(command))


def test_the_wheel_does_the_job(wheel, folder):
    does_the_job(pip_install(folder, wheel) / "tabhand")


def test_the_last_commit_does_the_job(folder):
    does_the_job(pip_install(folder, f"git+{ROOT.as_uri()}") / "tabhand")


def test_pipx_and_uv_do_the_job_and_a_move_from_one_to_the_other_keeps_the_registration(
    wheel, installers, folder, user
):
    commands = folder / "bin"
    moving = User(user.folder, commands / "tabhand")
    moving.env["PATH"] = f"{commands}:{user.env['PATH']}"

    places = {"PIPX_HOME": folder / "pipx", "PIPX_BIN_DIR": commands, "PIPX_MAN_DIR": folder / "man"}
    run(installers / "pipx", "install", wheel, **places)
    does_the_job(moving.command)
    moving.cli("install")
    extension = moving.cli("path").stdout
    run(installers / "pipx", "uninstall", "tabhand", **places)

    places = {"UV_TOOL_DIR": folder / "uv", "UV_TOOL_BIN_DIR": commands}
    run(installers / "uv", "tool", "install", "--python", sys.executable, wheel, **places)
    assert "started and answered" in moving.cli("doctor").stdout
    assert moving.cli("path").stdout == extension
    does_the_job(moving.command)


@pytest.mark.parametrize("family", ["chromium", "firefox"])
def test_a_stores_zip_is_the_wheels_extension_without_its_key(dist, wheel, family):
    prefix = f"tabhand_host/bundle/{family}/"
    with ZipFile(dist / f"tabhand-{VERSION}-{family}.zip") as store, ZipFile(wheel) as package:
        carried = {name.removeprefix(prefix) for name in package.namelist() if name.startswith(prefix)}
        assert set(store.namelist()) == carried
        manifest = json.loads(store.read("manifest.json"))
    assert (manifest["version"], "key" in manifest) == (VERSION, False)
