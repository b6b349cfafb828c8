"""In a browser of its own, whose host has a short patience with idle agents."""

from contextlib import closing

import pytest

from rig.browser import Browser, User
from rig.pages import capture, evaluate, in_worker, name_of, open_as_user, ref_of, run_at, tab_at
from rig.pictures import GREEN, PRIVATE, share
from rig.site import until


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("own"))
    user.allow("http://127.0.0.1:*")
    browser = Browser(user, "--force-device-scale-factor=2")
    browser.register("import tabhand_core.browser.browsing as b; b.IDLE_SECONDS = 1")
    yield browser.start()
    browser.kill()


def debugged(browser, url):
    tab = {"tabId": tab_at(browser, url)["id"]}
    return in_worker(browser, f"return chrome.debugger.sendCommand({tab}, 'Page.enable').then(() => true, () => false)")


def test_an_idle_agent_lets_go_and_keeps_its_refs_and_logs(own, site):
    with closing(own.client()) as agent:
        ref = ref_of(agent.go(url := site.page("<button>Save</button><script>console.log('Once')</script>")), "Save")
        until(lambda: not debugged(own, url))
        assert evaluate(agent, f"return api.ref('{ref}').textContent") == "Save"
        log = agent.call("app_read_logs")
        assert log.count("Once") == 1
        assert "with a pause" in log


def test_a_ref_can_be_acted_on_after_an_idle_time_unless_its_page_has_gone(own, site):
    with closing(own.client()) as agent:
        url = site.page("<button onclick=\"document.body.append('Saved')\">Save</button>")
        steps = [{"action": "click", "ref": ref_of(agent.go(url), "Save")}]
        until(lambda: not debugged(own, url))
        assert "Saved" in agent.call("app_interact", steps=steps)
        until(lambda: not debugged(own, url))
        in_worker(own, f"return chrome.tabs.update({tab_at(own, url)['id']}, {{url: '{url}?again'}})")
        until(lambda: site.sent(url[url.index("/", 8) :])[1:] and tab_at(own, f"{url}?again")["status"] == "complete")
        assert agent.attempt("app_interact", steps=steps).error == "stale_ref"


def test_reading_needs_no_debugger(own, site):
    open_as_user(own, url := site.page("Plain"))
    with closing(own.client()) as agent:
        assert "Plain" in agent.call("app_snapshot", tab=name_of(agent, url))
        assert not debugged(own, url)


@pytest.mark.parametrize("zoom", [1, 0.5, 1.75])
def test_capture_is_right_on_a_dense_screen_at_any_zoom(own, site, zoom):
    with closing(own.client()) as agent:
        agent.go(url := site.page(PRIVATE))
        in_worker(own, f"await chrome.tabs.setZoom({tab_at(own, url)['id']}, {zoom})")
        until(lambda: evaluate(agent, "return devicePixelRatio") == 2 * zoom)
        whole, _ = capture(agent)
        assert max(whole.size) <= 1280
        assert share(whole, "red") == 0
        part, _ = capture(agent, selector="#public")
        assert part.size == (200 * zoom, 120 * zoom)
        assert share(part, GREEN) > 0.9


def test_a_tab_from_before_the_extension_works(own, site):
    open_as_user(own, url := site.page("Older <input type=password value=hunter22>"))
    open_as_user(own, "chrome://extensions/")
    before = own.door().pid
    reload = "await chrome.developerPrivate.updateProfileConfiguration({inDeveloperMode: true})"
    run_at(own, "chrome://extensions/", reload)
    in_worker(own, "setTimeout(() => chrome.runtime.reload(), 100)")
    until(lambda: own.door().pid != before, 60)
    with closing(own.client()) as agent:
        text = agent.call("app_snapshot", tab=name_of(agent, url))
    assert "Older" in text
    assert "hunter22" not in text
    assert len(site.hits) == 1
