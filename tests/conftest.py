import pytest
from hypothesis import settings

from rig.browser import Browser, User
from rig.firefox import Firefox
from rig.in_firefox import is_firefox_run, pytest_collection_modifyitems  # noqa: F401
from rig.model import ScriptedModel
from rig.pages import close_test_tabs
from rig.site import Site
from rig.toolbox import Bench

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def make_site(request):
    """`make_site("localhost")` or `make_site("shop.test")` is another site than the default, 127.0.0.1."""
    sites = []

    def make(host="127.0.0.1"):
        sites.append(Site(host))
        return sites[-1]

    shared = request.getfixturevalue("browser") if "browser" in request.fixturenames else None
    yield make
    for site in sites:
        site.close()
    # A later test that listed these tabs would have read their sites, and be asked before it sends anything.
    if shared and any(".test:" in site.origin for site in sites):
        close_test_tabs(shared)


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def make_browser(user):
    """Browsers of the test's own, with nothing allowed. Each costs seconds, so share one where that will do."""
    browsers = []

    def make(*flags, url="about:blank", **options):
        browsers.append(Browser(user, *flags, **options).register().start(url))
        return browsers[-1]

    yield make
    for browser in browsers:
        browser.kill()


@pytest.fixture(scope="session")
def browser(tmp_path_factory, pytestconfig):
    """Shared. Everything is allowed on 127.0.0.1 and localhost, and nothing on names under `.test`."""
    user = User(tmp_path_factory.mktemp("user"))
    user.allow("http://127.0.0.1:*")
    user.allow("http://localhost:*")
    if is_firefox_run(pytestconfig):
        browser = Firefox(user).register().start().allow_user_scripts()
    else:
        browser = Browser(user).register().start()
    yield browser
    browser.kill()


@pytest.fixture
def agent(browser):
    """An outside agent with a run of its own in the shared browser."""
    client = browser.client()
    yield client
    client.close()


@pytest.fixture
def model():
    model = ScriptedModel()
    yield model
    model.close()


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    bench.storage.database.close()
