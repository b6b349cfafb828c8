"""The memory of the host and the extension after 100 tool calls over large pages, and after 2,000.

One agent makes them all, as one run. It takes turns between a tab that goes from page to page, each with links of its
own, and one that stays on an app which draws its rows anew. `memory.py CALLS` makes fewer or more.
"""

import itertools
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil

from rig.browser import EXTENSION, Browser, User
from rig.pages import devtools, name_of
from rig.site import Site

FIRST, ROWS, ALLOWED_GROWTH = 100, 1_000, 0.2
CALLS = int(sys.argv[1]) if sys.argv[1:] else 2_000
PAGE = f"""<!doctype html><title>Stock</title><label>Filter <input id=filter></label><button id=more>Next</button>
<table><thead><tr><th>Part<th>Shelf<th>Count<th></thead><tbody id=rows></table><script>
let turn = 0;
function draw() {{
    const key = location.search.slice(1) + "-" + turn++;
    rows.innerHTML = Array.from({{length: {ROWS}}}, (_, n) => `<tr><td><a href="/part/${{key}}/${{n}}">Part ${{key}}
        number ${{n}}</a><td>Shelf ${{n % 97}}<td>${{n * turn}}<td><button>Pick</button>`).join("");
    console.log("Drawn", key);
    fetch("/seen?" + key);
}}
(more.onclick = draw)();
</script>"""


def work_on(tab):
    for turn in range(2):
        yield "app_snapshot", {"tab": tab}
        yield "app_snapshot", {"tab": tab, "all": True}
        yield "app_snapshot", {"tab": tab, "find": f"number {770 + turn}"}
        yield "app_interact", {"tab": tab, "steps": [{"action": "fill", "selector": "#filter", "value": f"v{turn}"}]}
        yield "app_evaluate", {"tab": tab, "code": "return document.links.length"}
        for kind in ("console", "network"):
            yield "app_read_logs", {"tab": tab, "kind": kind}
        for way in ("down", "top"):
            yield "app_interact", {"tab": tab, "steps": [{"action": "scroll", "value": way}]}
        yield "workspace_write_file", {"path": "work/notes.txt", "content": "Counted. " * 2_000}
        yield "app_tabs", {"action": "list"}
    yield "app_interact", {"tab": tab, "steps": [{"action": "click", "selector": "#more"}]}
    yield "app_capture", {"tab": tab}


def calls(site, app, roamer):
    for number in itertools.count(1):
        yield "app_tabs", {"action": "go", "tab": roamer, "url": f"{site.origin}/stock?page{number}"}
        yield from work_on(roamer)
        yield from work_on(app)
        yield "app_extract", {"as": "table", "tab": app, "to": "work/stock.csv"}


def heap(browser, url):
    devtools(browser, url, "HeapProfiler.collectGarbage")
    return devtools(browser, url, "Runtime.getHeapUsage")["usedSize"]


def measure(browser, site):
    family = psutil.Process(browser.process.pid).children(recursive=True)
    extension = [process for process in family if "--extension-process" in " ".join(process.cmdline())]
    return {
        "The service worker's heap": heap(browser, f"{EXTENSION}background.js"),
        "The heap of the app's tab, with the page engine": heap(browser, f"{site.origin}/stock?app"),
        "The extension's process, resident": sum(process.memory_info().rss for process in extension),
        "The host, resident": psutil.Process(browser.door().pid).memory_info().rss,
    }


def figures(browser, site):
    with closing(browser.client()) as agent:
        for name in ("app", "page0"):
            agent.call("app_tabs", action="open", url=f"{site.origin}/stock?{name}")
        sequence = calls(site, name_of(agent, "?app"), name_of(agent, "?page0"))
        for count, (tool, arguments) in enumerate(itertools.islice(sequence, CALLS), 1):
            agent.call(tool, **arguments)
            if count in (FIRST, CALLS) or count % 500 == 0:
                now = measure(browser, site)
                print(f"After {count:,} calls:", ", ".join(f"{size / 1e6:.2f}" for size in now.values()), "MB")
                yield now


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, closing(Site()) as site:
    site.routes["/stock"] = PAGE
    user = User(Path(folder))
    user.allow(site.origin)
    browser = Browser(user).register().start()
    try:
        first, *_, last = figures(browser, site)
    finally:
        browser.kill()

for name, before in first.items():
    print(f"{name}: {before / 1e6:.1f} MB, then {last[name] / 1e6:.1f} MB ({last[name] / before - 1:+.0%})")
sys.exit(any(last[name] > first[name] * (1 + ALLOWED_GROWTH) for name in first if name.endswith("resident")))
