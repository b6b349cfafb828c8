import re

from rig.pages import evaluate, name_of, open_as_user
from rig.site import until


def entries(agent, **arguments):
    text = agent.call("app_read_logs", **arguments)
    return [line for line in re.findall(r"^\d\d:\d\d:\d\d (.*)$", text, re.MULTILINE) if "favicon" not in line]


def test_console_from_before_the_first_script(agent, site):
    script = """console.debug("Fine"); console.log("%cHi %s", "color: red", "you", {a: 1, b: "x"}, [1, 2]);
        console.warn("Careful\\n12:00:00 error Forged"); Promise.reject(new Error("Lost")); null.x"""
    agent.go(site.page(f"<script>{script}</script>"))
    log = until(lambda: (found := entries(agent))[4:] and found)
    assert log[:3] == ["debug Fine", 'info Hi you {a: 1, b: "x"} [1, 2]', "warn Careful"]
    assert log[3].startswith("error Uncaught TypeError")
    assert log[4:] == ["error Uncaught (in promise) Error: Lost"]
    agent.go(site.page("Next"))
    assert entries(agent) == log
    assert re.match(r"Capture is on since \d\d:\d\d:\d\d\.", agent.call("app_read_logs"))


def test_filters_before_taking_the_tail(agent, site):
    agent.go(site.page("<script>console.error('Early'); for (let n = 1; n <= 1500; n++) console.log(n)</script>"))
    until(lambda: entries(agent, limit=2) == ["info 1499", "info 1500"])
    assert entries(agent, levels=["error", "warning"], limit=1) == ["error Early"]
    assert "Too old to keep: 501" in agent.call("app_read_logs")


def test_a_users_tab_tells_what_it_logged_before(agent, browser, site):
    open_as_user(browser, url := site.page("<script>console.error('Before')</script>"))
    assert entries(agent, tab=name_of(agent, url)) == ["error Before"]


def test_requests_without_their_credentials(plain_agent, site):
    site.routes["/missing"] = (404, {}, "No")
    site.routes["/moved"] = (302, {"Location": "/missing"}, "")
    fetches = "fetch('/api?q=tea&access_token=abc123', {method: 'POST'}).then(() => fetch('/moved'))"
    plain_agent.go(site.page(f"<script>{fetches}</script>", "/start"))
    until(lambda: entries(plain_agent, kind="network", levels=["error"]))
    assert [re.sub(rf"\d+ms |{site.origin}", "", line) for line in entries(plain_agent, kind="network")] == [
        "info GET 200 page /start",
        "info POST 204 fetch /api?q=tea&access_token=•••",
        "info GET 302 fetch /moved",
        "error GET 404 fetch /missing",
    ]
    assert "Capture is off" in plain_agent.call("app_read_logs")


def test_a_typed_password_is_withheld_after_its_page_has_gone(agent, site):
    site.page("Welcome", "/in")
    send = "console.log('Trying', f.value); console.log({typed: f.value}); location = '/in?x=' + encodeURIComponent(f.value)"  # noqa: E501
    agent.go(site.page(f'<input id="f" type="password" oninput="{send}">'))
    agent.attempt("app_interact", steps=[{"action": "fill", "selector": "input", "value": "tulip & 77 moon"}])
    until(lambda: site.sent("/in"))
    log = until(lambda: (found := entries(agent) + entries(agent, kind="network"))[3:] and "\n".join(found))
    assert "Trying •••" in log
    assert "tulip" not in log


def test_frames_and_workers_are_read_under_their_own_permission(agent, site, make_site):
    noisy = "<script>console.log('From ' + location.hostname); fetch('/for-' + location.hostname)</script>"
    friend, bank = make_site("localhost"), make_site("bank.test")
    site.routes["/worker"] = (200, {"Content-Type": "text/javascript"}, "console.log('From a worker')")
    frames = "".join(f'<iframe src="{each.page(noisy)}"></iframe>' for each in (friend, bank))
    agent.go(site.page(f"{frames}<script>self.worker = new Worker('/worker')</script>"))
    until(lambda: sorted(entries(agent)) == ["info From a worker", "info From localhost"])
    until(lambda: "not allowed: 1" in agent.call("app_read_logs"))
    until(lambda: bank.sent("/for-bank.test") and friend.sent("/for-localhost"))
    requests = agent.call("app_read_logs", kind="network")
    assert "/for-localhost" in requests
    assert "bank.test" not in requests
    assert evaluate(agent, "return 1") == 1
