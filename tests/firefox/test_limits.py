"""Where Firefox cannot do what Chromium does, the tool's result says so."""

import pytest

from rig.pages import capture, evaluate, in_worker, name_of, open_as_user
from rig.pictures import GREEN, PRIVATE, PUBLIC, share
from rig.site import until

pytestmark = pytest.mark.firefox


def test_the_console_is_not_captured(agent, site):
    agent.go(site.page("<script>console.error('Unheard')</script>"))
    assert "Capture is off: the console needs the debugger" in agent.call("app_read_logs")


def test_a_link_to_a_new_window_gives_its_address(agent, site):
    agent.go(site.page(f'<a href="{(url := site.page("Other"))}" target="_blank">Open</a>'))
    refusal = agent.attempt("app_interact", steps=[{"action": "click", "selector": "a"}])
    assert (refusal.error, url in refusal.text) == ("popup_blocked", True)


def test_a_dialog_outside_an_action_is_the_users_to_close(agent, site):
    agent.go(site.page("Asking"))
    assert agent.attempt("app_evaluate", code="confirm('Sure?') && fetch('/yes')", seconds=1).error == "timeout"
    assert "only the user" in agent.attempt("app_interact", steps=[{"action": "dialog", "value": "accept"}]).text
    assert "Next" in agent.go(site.page("Next"))
    assert not site.sent("/yes")


def test_a_loop_is_not_stopped_but_its_tab_can_be_closed(agent, make_site):
    agent.go(make_site("localhost").page("Slow"))
    assert "may still run" in agent.attempt("app_evaluate", code="for (;;);", seconds=1).text
    agent.call("app_tabs", action="close")
    assert "Next" in agent.go(make_site("localhost").page("Next"))


def test_a_crashed_tab_comes_back_by_its_url(agent, browser, make_site):
    agent.answer = lambda card: "session"
    agent.go(url := make_site("crash.test").page("Alive"))
    browser.crash(url)
    until(lambda: agent.attempt("app_snapshot").error in ("tab_crashed", "blank_tab", "unreachable_page"))
    assert "Alive" in agent.go(url)


def test_its_viewer_for_json_is_closed_to_extensions(agent, site):
    site.routes["/data"] = (200, {"Content-Type": "application/json"}, '{"total": 42}')
    refusal = agent.attempt("app_tabs", action="go", url=f"{site.origin}/data")
    assert refusal.error == "unreachable_page"
    assert "JSON" in refusal.text


def test_a_frame_under_css_zoom_is_masked_whole(agent, site, make_site):
    agent.go(site.page(f'<iframe src="{make_site("localhost").page(PRIVATE)}" style="zoom: 1.5"></iframe>'))
    image, text = capture(agent)
    assert (share(image, "red"), share(image, GREEN)) == (0, 0)
    assert "Grey boxes" in text


def test_a_hidden_tab_is_captured_at_any_zoom(agent, browser, site, make_site):
    frame = f'<iframe src="{make_site("localhost").page(PRIVATE.replace(PUBLIC, ""))}" width="500"></iframe>'
    tab = open_as_user(browser, url := site.page(frame + PRIVATE))
    in_worker(browser, f"await chrome.tabs.setZoom({tab['id']}, 1.5)")
    agent.call("app_tabs", action="switch", tab=name_of(agent, url))
    try:
        assert evaluate(agent, "return [document.hidden, devicePixelRatio]") == [True, 1.5]
        assert share(capture(agent)[0], "red") == 0
        assert share(capture(agent, selector="#public")[0], GREEN) > 0.9
    finally:
        in_worker(browser, f"await chrome.tabs.setZoom({tab['id']}, 0)")
