"""What a long job lets go of. `tests/bench/memory.py` measures the whole."""

from rig.pages import devtools, run_at
from tabhand_core.browser.links import KEPT_LINKS, Links

APP = """<table><tbody id=rows></table><script>
const draw = () => rows.innerHTML = "<tr><td><a href=/part>Part</a><td><button>Pick</button>".repeat(300);
draw();
</script>"""


def test_only_the_newest_links_are_kept():
    links = Links()
    links.update(f"https://shop.test/{number}" for number in range(KEPT_LINKS + 1))
    assert [f"https://shop.test/{number}" in links for number in (0, 1, KEPT_LINKS, -1)] == [False, True, True, False]


def test_rows_that_a_page_has_replaced_are_not_kept_alive(browser, agent, site):
    agent.go(url := site.page(APP))
    agent.call("app_snapshot", all=True, budget=300)
    run_at(browser, url, "window.old = [...rows.children].map(row => new WeakRef(row)); draw()")
    agent.call("app_snapshot")
    devtools(browser, url, "HeapProfiler.collectGarbage")
    assert run_at(browser, url, "return old.filter(row => row.deref()).length") == 0
