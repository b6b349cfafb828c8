from contextlib import closing

import pytest

from rig.browser import EXTENSION
from rig.pages import evaluate, in_worker, name_of, open_as_user, ref_of, run_at, tab_at

STRICT = {"Content-Security-Policy": "default-src 'none'; script-src 'nonce-a'; require-trusted-types-for 'script'"}
PAGE = """<!doctype html><title>Strict</title><script nonce="a">var total = 42</script><button>Open</button>
    <div><template shadowrootmode="closed"><button id="inner">Closed</button></template></div>"""


def check_strict_page(agent, site):
    site.routes["/strict"] = (200, STRICT, PAGE)
    text = agent.go(url := f"{site.origin}/strict")
    assert evaluate(agent, "await null; return [total, context.url, context.title] // end") == [42, url, "Strict"]
    code = f"return [api.ref('{ref_of(text, 'Open')}').textContent, api.ref('{ref_of(text, 'Closed')}').id]"
    assert evaluate(agent, code) == ["Open", "inner"]
    assert "stale_ref" in agent.attempt("app_evaluate", code="api.ref('e0')").text
    assert "RangeError: Mine" in agent.attempt("app_evaluate", code="total++; throw new RangeError('Mine')").text
    assert evaluate(agent, "return total") == 43


def test_runs_once_under_a_strict_policy(agent, site):
    check_strict_page(agent, site)


def test_with_no_debugger_it_runs_as_a_user_script(plain_agent, plain_browser, site):
    plain_agent.go(site.page("Plain"))
    assert plain_agent.attempt("app_evaluate", code="return 1").error == "no_scripts"
    tab = open_as_user(plain_browser, "chrome://extensions/")
    switch = f"{{extensionId: '{EXTENSION.split('/')[2]}', userScriptsAccess: true}}"
    run_at(plain_browser, tab["url"], f"await chrome.developerPrivate.updateExtensionConfiguration({switch})")
    check_strict_page(plain_agent, site)


def test_results_and_errors(agent, site):
    ref = ref_of(agent.go(site.page('<iframe srcdoc="<button>Framed</button>"></iframe>')), "Framed")
    assert evaluate(agent, f"return api.ref('{ref}').textContent") == "Framed"
    odd = "return [1n, new Map([['a', 1]]), new Set([2]), document.body, 'æ😀', null]"
    assert evaluate(agent, odd) == ["1", {"a": 1}, [2], "<body>", "æ😀", None]
    assert evaluate(agent, "const context = 1, api = 2; return context + api") == 3
    assert "returned nothing" in agent.call("app_evaluate", code="1 + 1")
    for code, words in [
        ("return (", "SyntaxError"),
        ("throw {reason: 7}", '{"reason":7}'),
        ("await Promise.reject('No')", "No"),
        ("const a = {}; a.a = a; return a", "TypeError"),
        ("return 'a'.repeat(6e6)", "over 5000000"),
    ]:
        failed = agent.attempt("app_evaluate", code=code)
        assert failed.error == "script_error"
        assert words in failed.text
    assert "file: " in agent.call("app_evaluate", code="return 'a'.repeat(2e6)")


@pytest.mark.parametrize("forever", ["for (;;);", "await new Promise(() => {})"])
def test_a_time_out_undoes_nothing(agent, site, forever):
    agent.go(site.page("Slow"))
    assert (
        agent.attempt("app_evaluate", code=f"self.runs = (self.runs ?? 0) + 1; {forever}", seconds=1).error == "timeout"
    )
    assert evaluate(agent, "return runs") == 1


def test_a_script_cut_off_by_its_own_navigation_is_not_repeated(agent, site):
    site.page("Next", "/next")
    agent.go(site.page("First"))
    cut = agent.attempt("app_evaluate", code="location = '/next'; await new Promise(() => {})")
    assert cut.error == "outcome_unknown"
    assert "Next" in agent.call("app_snapshot")
    assert len(site.sent("/next")) == 1


def test_sensitive_values_are_withheld(agent, site):
    fields = """<input type=password value='a"b&c d9'><input autocomplete=cc-csc value=737>"""
    agent.go(site.page(f"{fields}<p data-tabhand-sensitive>Sort code 99-88</p><p>4111 1111 1111 1111</p>Kept 17370"))
    code = """const [field, code] = document.querySelectorAll('input'), was = field.value;
        const all = [was, encodeURIComponent(was), code.value, document.body.innerText, document.body.innerHTML];
        field.remove(); return all"""
    text = agent.call("app_evaluate", code=code) + agent.attempt("app_evaluate", code='throw `a"b&c d${9}`').text
    body = "\n".join(line for line in text.splitlines() if "data" not in line[:6])
    assert not [secret for secret in ("c d9", "c%20d9", '"737', "99-88", "4111") if secret in body]
    assert "Kept 17370" in text


def test_asks_for_each_script_and_checks_the_site_again(agent, browser, make_site):
    shop, bank = make_site("shop.test"), make_site("bank.test")
    open_as_user(browser, url := shop.page("Shop"))
    name = name_of(agent, shop.origin)
    assert agent.attempt("app_evaluate", code="await fetch('/ran')", tab=name).error == "not_allowed"
    assert not shop.sent("/ran")
    agent.answer = lambda card: "once"
    agent.call("app_evaluate", code="await fetch('/ran')", tab=name)
    assert "await fetch('/ran')" in str(agent.cards[0])

    def leave_then_allow(card):
        in_worker(browser, f"await chrome.tabs.update({tab_at(browser, url)['id']}, {{url: '{bank.page('', '/b')}'}})")
        tab_at(browser, f"{bank.origin}/b")
        return "once"

    agent.answer = leave_then_allow
    assert agent.attempt("app_evaluate", code="await fetch('/ran')", tab=name).error == "navigated"
    assert (len(shop.sent("/ran")), bank.sent("/ran")) == (1, [])


def test_a_stored_secret_makes_every_later_run_ask(agent, browser, site):
    browser.user.cli("secret", "set", "near", "--site", site.origin, stdin="opensesame-near\n")
    with closing(browser.client()) as first:
        first.go(url := site.page("<input>"))
        first.call("app_evaluate", code="return 1")
        first.call("app_interact", steps=[{"action": "fill", "selector": "input", "value": "{{secret:near}}"}])
        assert first.attempt("app_evaluate", code="return 1").error == "not_allowed"
    name = name_of(agent, url)
    while (refusal := agent.attempt("app_evaluate", code="return 1", tab=name)).error == "tab_busy":
        pass
    assert refusal.error == "not_allowed"
