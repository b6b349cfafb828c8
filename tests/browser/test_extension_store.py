"""The browser's store is a web page that extensions cannot touch. A site of the test's own stands in for it."""

from contextlib import closing


def test_the_store_is_refused_with_a_remedy_and_the_tab_works_afterwards(make_browser, make_site, user, site):
    store = make_site("store.test")
    user.allow("http://store.test:*")
    user.allow("http://127.0.0.1:*")
    browser = make_browser("--apps-gallery-url=http://store.test/")
    with closing(browser.client()) as agent:
        agent.go(plain := site.page("<button>Plain</button>"))
        agent.call("app_interact", steps=[{"action": "click", "selector": "button"}])
        refusals = [
            agent.attempt("app_tabs", action="go", url=store.page("<button>Add to browser</button>")),
            agent.attempt("app_snapshot"),
            agent.attempt("app_interact", steps=[{"action": "click", "selector": "button"}]),
            agent.attempt("app_evaluate", code="return 1"),
            agent.attempt("app_capture"),
        ]
        assert [refusal.text for refusal in refusals if "its store" not in refusal.text] == []
        assert "Plain" in agent.go(plain)
        agent.call("app_interact", steps=[{"action": "click", "selector": "button"}])
