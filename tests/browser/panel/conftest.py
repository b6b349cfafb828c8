"""The panel's tests share one browser with its panel open, and each starts in a new, empty chat."""

import pytest
from playwright.sync_api import expect, sync_playwright

from rig.browser import Browser, User
from rig.model import ScriptedModel
from rig.panel import Desk, button, composer
from rig.site import until


class SharedModel(ScriptedModel):
    def reset(self):
        for hold in self._holds:
            hold.release()
        self._script.clear()
        self.requests.clear()
        self.summary = "Work went on."


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def scripted():
    model = SharedModel()
    yield model
    model.close()


@pytest.fixture(scope="package")
def desk(playwright, scripted, tmp_path_factory):
    """Acting is allowed on 127.0.0.1, and nothing on names under `.test`."""
    user = User(tmp_path_factory.mktemp("panel"))
    user.allow("http://127.0.0.1:*")
    scripted.connect(user, "first", images=True)
    browser = Browser(user).register().start()
    try:
        yield Desk(playwright, browser)
    finally:
        browser.kill()


@pytest.fixture
def model(scripted):
    yield scripted
    scripted.reset()


@pytest.fixture
def panel(desk, model):
    """After a test that opens a panel itself, this page is gone: take the one that `open_panel` gave."""
    panel = desk.panels()[0] if desk.panels() else desk.open_panel()
    desk.visit("about:blank")
    panel.reload()
    button(panel, "New chat").click()
    expect(panel.get_by_role("heading", level=1)).to_have_text("New chat")
    composer(panel).fill("")
    while (removers := panel.locator(".chips button")).count():
        before = removers.count()
        removers.first.click()
        until(lambda before=before: removers.count() < before)
    return panel
