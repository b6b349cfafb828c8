"""The script behind `make run` and `make test`, against a stand-in for apt."""

import os
import runpy
import shlex
from pathlib import Path

import pytest

from rig.machine import put_program

SCRIPT = Path(__file__).parents[2] / "scripts/need_browser.py"


@pytest.fixture
def need(tmp_path, monkeypatch):
    """Gives a function that runs the script as some user, and gives the packages that apt was asked for."""
    programs, asked = tmp_path / "bin", put_program(tmp_path / "asked", "")
    browser = shlex.join(["/bin/cp", str(asked), str(programs / "chromium")])
    put_program(programs / "apt-get", f'echo "$@" >> {shlex.quote(str(asked))}; {browser}')
    put_program(programs / "dpkg-query", '[ "$3" = fonts-noto-cjk ] || printf installed')
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.delenv("TABHAND_BROWSER", raising=False)

    def run(*arguments, uid=0):
        monkeypatch.setattr(os, "geteuid", lambda: uid)
        monkeypatch.setattr("sys.argv", [SCRIPT.name, *arguments])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        return asked.read_text().partition("--no-install-recommends")[2].split()

    return run


def test_root_gets_the_browser_and_fonts(need):
    assert need("chromium") == ["chromium", "fonts-dejavu-core", "fonts-liberation", "fonts-noto-cjk"]


def test_anyone_else_is_told_what_to_install(need):
    with pytest.raises(SystemExit, match="sudo apt-get install chromium"):
        need("chromium", uid=1000)


def test_branded_chrome_will_do_for_running_but_not_for_the_tests(need, tmp_path):
    put_program(tmp_path / "bin/google-chrome")
    assert need("chromium", "--or-kin") == []
    assert "chromium" in need("chromium")
