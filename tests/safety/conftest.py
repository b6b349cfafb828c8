import pytest

from rig.fooled import Stage
from rig.model import ScriptedModel
from rig.pages import in_worker

CLOSE_TABS = """const tabs = await chrome.tabs.query({url: ["http://*.test/*", "http://nas.localhost/*"]});
if (tabs.length === (await chrome.tabs.query({})).length) await chrome.tabs.create({url: "about:blank"});
await chrome.tabs.remove(tabs.map(tab => tab.id));"""


@pytest.fixture(scope="module")
def fooled(browser):
    model = ScriptedModel().connect(browser.user, images=True)
    yield model
    model.close()


@pytest.fixture
def make_stage(browser, fooled, tmp_path):
    stages = []

    def make(**options):
        stages.append(Stage(browser, fooled, tmp_path, **options))
        return stages[-1]

    yield make
    for stage in stages:
        stage.close()
    in_worker(browser, CLOSE_TABS)


@pytest.fixture
def stage(make_stage):
    return make_stage()
