import pytest

from rig.apps import open_studio


@pytest.fixture(scope="session")
def running_studio(tmp_path_factory):
    with open_studio(tmp_path_factory.mktemp("studio")) as studio:
        yield studio


@pytest.fixture(scope="module")
def attached_studio(running_studio):
    """Playwright lets go between modules, since no trio test can run meanwhile."""
    with running_studio.attached() as studio:
        if not studio.journal_file.exists():
            studio.add_server("pages")
        yield studio
        studio.new_chat()
        studio.settle_frames(0)


@pytest.fixture
def studio(attached_studio):
    """In a new chat."""
    attached_studio.new_chat()
    yield attached_studio
    log = attached_studio.user.home.root / "logs/host.log"
    assert not log.exists() or "ERROR" not in log.read_text()
