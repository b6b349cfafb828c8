import pytest

from rig.fooled import Stage
from rig.model import ScriptedModel
from rig.pages import close_test_tabs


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
    close_test_tabs(browser)


@pytest.fixture
def stage(make_stage):
    return make_stage()
