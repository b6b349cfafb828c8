"""What the extension adds to the load of a page that it is not using, and the time of the page tools' calls."""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from rig.browser import Browser, User
from rig.pages import devtools
from rig.site import Site, until

ROUNDS, LOADS, CALLS = 14, 12, 25
FORM = "<h1>Order</h1>" + "<p><label>Town <input></label> Some words about this field.</p>" * 100
# Each load reports its own time, from the first byte to the load event, and starts the next.
TIMED = f"""{FORM}<script>onload = () => {{
    const ms = performance.now() - performance.getEntriesByType("navigation")[0].responseStart;
    const left = new URLSearchParams(location.search).get("left") - 1;
    setTimeout(() => location.replace(`/${{left ? "timed" : "done"}}?left=${{left}}&ms=${{ms}}`), 30);
}}</script>"""


def start(stack, *flags):
    user = User(Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
    user.allow("http://127.0.0.1:*")
    browser = Browser(user, *flags).register().start()
    stack.callback(browser.kill)
    return browser


def load_times(browser, site, place):
    site.hits.clear()
    devtools(browser, place, "Page.navigate", url=f"{site.origin}/timed?left={LOADS}")
    until(lambda: site.sent("/done"))
    return [float(hit.query["ms"]) for hit in site.hits if "ms" in hit.query][1:]


def time_loads(browsers, site):
    site.page(TIMED, "/timed")
    site.page("Done", "/done")
    times = {name: [] for name in browsers}
    for number in range(ROUNDS):
        for name, browser in browsers.items():
            times[name] += load_times(browser, site, site.origin if number else "about:blank")
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, median in medians.items():
        print(f"load, {name}: {median:.2f} ms (median of {len(times[name])})")
    print(f"added to a load: {medians['with Tabhand'] - medians['without']:.2f} ms")


def time_call(label, agent, tool, **arguments):
    times = []
    for _ in range(CALLS):
        began = time.perf_counter()
        agent.call(tool, **arguments)
        times.append((time.perf_counter() - began) * 1000)
    print(f"{label}: {statistics.median(times):.1f} ms (median of {CALLS})")


def time_tools(agent, site):
    agent.go(url := site.page(FORM))
    time_call("capture", agent, "app_capture")
    time_call("evaluate", agent, "app_evaluate", code="return document.title")
    time_call("read logs", agent, "app_read_logs")
    time_call("go, with its snapshot", agent, "app_tabs", action="go", url=url)
    agent.go(site.page(f'<input type="password">{FORM}'))
    time_call("capture, masked", agent, "app_capture")


def main():
    with ExitStack() as stack:
        site, browser = stack.enter_context(closing(Site())), start(stack)
        browser.door()
        time_loads({"with Tabhand": browser, "without": start(stack, "--disable-extensions")}, site)
        time_tools(stack.enter_context(closing(browser.client())), site)


if __name__ == "__main__":
    main()
