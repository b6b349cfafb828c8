import pytest

from rig.browser import User
from rig.machine import put_program


@pytest.fixture
def user(tmp_path):
    """Has an awkward home, and no browser but a stand-in for Chromium."""
    folder = tmp_path / "Zoë's $home 100%"
    folder.mkdir()
    user = User(folder)
    user.env["PATH"] = str(put_program(tmp_path / "bin/chromium").parent)
    return user
