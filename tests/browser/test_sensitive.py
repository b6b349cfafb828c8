"""One rule for what is sensitive, on every route out of a page."""

import re

import pytest

from rig.outline import body, ref
from tabhand_core.protocol.sites import PrivateSelectors
from tabhand_host.site_settings import selector_shelf

SECRETS = ["hunter2-pw", "shown-later", "4242 4242 4242 4242", "9731", "864209", "Balance", "Diary", "in-a-shadow"]
PAGE = """<title>Hi hunter2-pw</title>
<p><label>Password <input id=a type=password value=hunter2-pw></label>
<p><input id=b type=password aria-label=Key value=shown-later> <button onclick="b.type='text'">Show</button>
<p><input aria-label=Number value="4242 4242 4242 4242"> <input aria-label=Code autocomplete=cc-csc value=9731>
<p><input aria-label=Digits autocomplete=one-time-code value=864209> <input aria-label=City value=Leeds>
<p>You typed hunter2-pw and <b>4242 4242</b> 4242 4242
<p><span id=s data-tabhand-sensitive>Balance <a href=/Balance title=Balance>Balance</a></span>
<p><button aria-labelledby=s aria-describedby=s></button>
<button id=around>See <i data-tabhand-sensitive>Balance</i></button>
<div data-tabhand-omit><h2>Diary</h2><button style=position:fixed;right:0>Diary</button></div>
<x-a><template shadowrootmode=closed><input type=password value=in-a-shadow><p>Is in-a-shadow</template></x-a>
<p style=cursor:pointer>Copy hunter2-pw
<div style=height:6000px></div><h2 data-tabhand-sensitive>Balance</h2><h2>Use hunter2-pw</h2><h2>End</h2>"""


def leaked(text):
    return [secret for secret in SECRETS if secret in re.sub(r"http\S+|\[e\d+\]", "", text)]


@pytest.fixture
def seen(agent, site):
    return agent.go(site.page(PAGE))


def test_no_reading_holds_a_secret(agent, seen):
    shown = agent.call("app_interact", steps=[{"action": "click", "ref": ref(seen, "Show")}])
    looks = [{}, {"all": True}, {"selector": "#a"}, {"selector": "#s"}, {"selector": "#s a"}, {"selector": "#around"}]
    texts = [seen, shown, *(agent.call("app_snapshot", **look) for look in looks)]
    assert [leaked(text) for text in texts] == [[]] * len(texts)
    assert 'textbox "Password" [e] = •••' in body(seen)
    assert 'textbox "City" [e] = "Leeds"' in body(seen)


def test_find_is_no_way_to_guess_one(agent, seen):
    for guess in ["hunter", "typed h", "shown-l", "4242", "973", "8642", "Balan", "Diary", "in-a-sh"]:
        assert agent.call("app_snapshot", find=guess) == "Nothing matches.", guess
    assert "Leeds" in agent.call("app_snapshot", find="leeds")


def test_selectors_and_their_errors_tell_nothing(agent, seen):
    right, wrong = (agent.attempt("app_snapshot", selector=f"[value^={start}]") for start in ("hun", "xyz"))
    assert (right.error, right.text) == (wrong.error, wrong.text)
    assert agent.attempt("app_snapshot", selector="[data-tabhand-omit] button").error == "no_match"
    assert not leaked(agent.attempt("app_snapshot", selector="#s, #s a, #around").text)


def test_what_is_gone_is_still_withheld(agent, site):
    html = (
        "<form id=f><input type=password value=hunter2-pw><p>Is hunter2-pw</form><button onclick=f.remove()>Go</button>"
    )
    report = agent.call("app_interact", steps=[{"action": "click", "ref": ref(agent.go(site.page(html)), "Go")}])
    assert "gone" in report
    assert not leaked(report)


def test_credentials_in_the_address_are_withheld(agent, site):
    seen = agent.go(site.page("<p>Hi") + "?page=2&access_token=abc123def")
    assert "page=2&access_token=•••" in seen


def test_the_users_own_selectors_count(agent, browser, site):
    with browser.user.storage() as storage:
        selector_shelf(storage).put(site.origin, PrivateSelectors(site=site.origin, selectors=[".pay", "bad["]))
    html = "<p>Pay: <b class=pay>90,000</b><p class=pay><label><input type=checkbox checked> Bonus</label>"
    assert body(agent.go(site.page(html))) == 'Pay: •••\ncheckbox "•••" [e]'
