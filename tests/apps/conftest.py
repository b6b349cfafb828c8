import pytest

from rig.apps import open_studio


@pytest.fixture(scope="module")
def own_studio(tmp_path_factory):
    with open_studio(tmp_path_factory.mktemp("studio")) as studio:
        yield studio


@pytest.fixture(scope="module")
def studio_with_pages(own_studio):
    own_studio.add_server("pages")
    return own_studio


@pytest.fixture
def studio(studio_with_pages):
    """In a new chat."""
    studio_with_pages.new_chat()
    yield studio_with_pages
    log = studio_with_pages.user.home.root / "logs/host.log"
    assert not log.exists() or "ERROR" not in log.read_text()
