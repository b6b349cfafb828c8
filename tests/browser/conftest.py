import pytest

from rig.in_firefox import is_firefox_run
from rig.pages import start_without_debugger


@pytest.fixture(scope="session")
def plain_browser(tmp_path_factory, request):
    if is_firefox_run(request.config):
        yield request.getfixturevalue("browser")
        return
    browser = start_without_debugger(tmp_path_factory.mktemp("plain"))
    yield browser
    browser.kill()


@pytest.fixture
def plain_agent(plain_browser):
    """An outside agent in a browser that gives Tabhand no debugger."""
    client = plain_browser.client()
    yield client
    client.close()


@pytest.fixture(autouse=True)
def tidy_firefox(request):
    """There a resize changes the window, and each site's tab keeps a process."""
    if is_firefox_run(request.config):
        request.getfixturevalue("browser").tidy()
