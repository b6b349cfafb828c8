"""Time and size of `app_snapshot` on generated pages, through the host and a real browser."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from rig.browser import Browser, User
from rig.outline import pages
from rig.site import Site

ROUNDS = 9
UNTIL_DRAWN = "await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"
SENTENCE = (
    "The committee met on Tuesday and agreed to <a href=/plan>publish the plan</a> before the <em>end</em> of May. "
)


def repeat(count, template):
    return "".join(template.format(n=n) for n in range(count))


MENU = f"<nav>{repeat(12, '<a href=/{n}>Section {n}</a> ')}</nav>"
CARD = "<div style=width:200px><h3>Lamp {n}</h3><p>€{n}.90</p><button>Add to basket</button></div>"
PAGES = {
    "form, 30 fields": f"{MENU}<form>{repeat(30, '<p><label>Field {n} <input></label>')}<button>Send</button></form>",
    "shop, 300 cards": f"{MENU}<div style=display:flex;flex-wrap:wrap>{repeat(300, CARD)}</div>",
    "manual, 200 sections": MENU + repeat(200, f"<section><h2>Part {{n}}</h2>{f'<p>{SENTENCE * 3}' * 4}</section>"),
    "table, 50,000 rows": f"<table>{repeat(50_000, '<tr><td><a href=/{n}>Order {n}</a><td>Customer {n}<td>{n}')}",
}


def timed(read):
    began = time.perf_counter()
    text = read()
    return (time.perf_counter() - began) * 1000, text


def measure(agent, name, url):
    agent.go(url)
    times = []
    for number in range(ROUNDS):
        # The page changes before each look, so that no look can be a repeat of the last.
        change = (
            f"document.body.insertAdjacentHTML('afterbegin', '<button style=position:fixed>Round {number}</button>')"
        )
        agent.call("app_evaluate", code=f"{change}; {UNTIL_DRAWN}")
        took, screen = timed(lambda: agent.call("app_snapshot"))
        assert f"Round {number}" in screen
        times.append(took)
    print(f"{name:22} screen {statistics.median(times):5.1f} ms {len(screen):6,} characters", end="")
    took, whole = timed(lambda: pages(agent, all=True, budget=25_000))
    print(f"   whole page {took:6,.0f} ms {sum(map(len, whole)):10,} characters")


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        user, site = User(Path(folder)), Site()
        user.allow(site.origin)
        browser = Browser(user).register().start()
        try:
            agent = browser.client()
            for name, html in PAGES.items():
                measure(agent, name, site.page(html))
        finally:
            browser.kill()
            site.close()


if __name__ == "__main__":
    main()
