"""The panel's first load, its time to open, a long session's, and the cost of a streaming answer.

    panel.py [size] [open] [session] [prose] [list] [table] [code] [--hurry]

Each answer is 100 KB at 200 tokens a second, which takes two minutes. `--hurry` sends its middle ten times as fast.
"""

import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from playwright.sync_api import expect

from rig.browser import EXTENSION, Browser, User
from rig.model import Hold, ScriptedModel
from rig.pages import devtools, in_worker, run_at
from rig.panel import PANEL_URL, attached, button, send
from rig.records import RECORDS_A_RUN, store_long_session
from tabhand_host.home import BUNDLE

ROUNDS, ANSWER_CHARS, TOKENS_A_SECOND, TOKEN_CHARS, SAMPLE_TOKENS = 7, 100_000, 200, 4, 1_000
PROSE = """## Part

The **south** plots get more sun, and [the guide](https://garden.test/) says to water them in the evening, when `less`
is lost to the air. Beans like the fence, and leeks like a trench that is filled in as they grow.

- Sow in March
- Thin in May

| Plot | Rent |
|---|--:|
| A4 | 40 |

```python
def rent(plot):
    return 40 * plot.size
```

"""
SHAPES = {  # a start, and what repeats: all but the first are one single block
    "prose": ("", PROSE),
    "list": ("", "- The **south** plots get more sun, and need water in the evening.\n"),
    "table": (
        "| Plot | Note | Rent |\n|---|---|--:|\n",
        "| A4 | Gets more sun, and needs water in the evening | 40 |\n",
    ),
    "code": ("```python\n", "total = sum(rent(plot) for plot in garden if plot.is_taken)\n"),
}
OPEN_SESSION = """async ([title, last]) => {
    const began = performance.now();
    [...document.querySelectorAll(".entry-open")].find(entry => entry.textContent === title).click();
    const shown = () => document.querySelector("main:not([inert]) .run:last-child")?.textContent.includes(last);
    while (!shown()) await new Promise(requestAnimationFrame);
    await new Promise(painted => setTimeout(painted));
    return performance.now() - began;
}"""
WATCH_TASKS = """() => {
    window.watcher?.disconnect();
    window.long = [];
    const began = performance.now();
    const keep = task => long.push([task.duration, task.startTime - began]);
    window.watcher = new PerformanceObserver(list => list.getEntries().forEach(keep));
    watcher.observe({type: "longtask"});
}"""


def report(what, times):
    print(f"{what}: median {statistics.median(times):.0f} ms, from {min(times):.0f} to {max(times):.0f}")


def size():
    folder = BUNDLE / "chromium"
    files = [folder / name for name in ("panel.html", "panel.css", "panel.js")]
    for file in files:  # grows while it is read
        imported = re.findall(r'(?:from|import)"(\.[^"]+)"', file.read_text())
        files += {(file.parent / path).resolve() for path in imported} - set(files)
    print(f"first load: {sum(file.stat().st_size for file in files) / 1000:.0f} KB in {len(files)} files")


def opening(browser):
    """From the call that opens the panel until its composer is painted, with no debugger on the panel."""
    opener, times = EXTENSION + "icons/logo.svg", []
    in_worker(browser, f"await chrome.tabs.create({{url: '{opener}'}})")
    code = """chrome.windows.getCurrent().then(({id}) => {
        chrome.sidePanel.open({windowId: id});
        return Date.now();
    })"""
    for _ in range(ROUNDS):
        time.sleep(1)
        began = devtools(browser, opener, "Runtime.evaluate", expression=code, awaitPromise=True, userGesture=True)
        time.sleep(1.5)
        read = """const marks = ["usable", "first-contentful-paint"].map(name => performance.getEntriesByName(name)[0]);
            setTimeout(close);
            return [performance.timeOrigin, ...marks.map(mark => mark.startTime)]"""
        origin, usable, painted = run_at(browser, PANEL_URL, read)
        times.append(origin + max(usable, painted) - began["result"]["value"])
    report("opening, from the call to the paint", times)


def new_chat(panel):
    button(panel, "New chat").click()
    expect(panel.locator(".welcome")).to_be_visible()


def long_session(user, panel):
    runs, times = 10_000 // RECORDS_A_RUN, []
    store_long_session(user, "Long", runs)
    for _ in range(ROUNDS):
        new_chat(panel)
        button(panel, "History").click()
        expect(button(panel, "Long")).to_be_visible()
        times.append(panel.evaluate(OPEN_SESSION, ["Long", f"Answer {runs - 1}"]))
    report("opening a session of 10,000 records", times)


def paced(tokens, rate):
    began = time.monotonic()
    for number, token in enumerate(tokens):
        time.sleep(max(0, began + number / rate - time.monotonic()))
        yield token


def stream(desk, panel, model, shape, hurry):
    start, repeated = SHAPES[shape]
    text = start + repeated * (ANSWER_CHARS // len(repeated) + 1)
    tokens = [text[at : at + TOKEN_CHARS] for at in range(0, len(text), TOKEN_CHARS)]
    parts = [tokens[:100], tokens[100 : 100 + SAMPLE_TOKENS], tokens[100 + SAMPLE_TOKENS : -SAMPLE_TOKENS]]
    parts.append(tokens[-SAMPLE_TOKENS:])
    holds = [Hold() for _ in parts]

    def reply():
        for number, (part, hold) in enumerate(zip(parts, holds, strict=True)):
            yield from paced(part, TOKENS_A_SECOND * (10 if hurry and number == 2 else 1))
            yield hold

    model.script(reply())
    new_chat(panel)
    metrics, spent = desk.context.new_cdp_session(panel), []
    metrics.send("Performance.enable", {"timeDomain": "threadTicks"})
    panel.evaluate(WATCH_TASKS)
    send(panel, "Write")
    for hold in holds:
        assert hold.reached.wait(300)
        spent += [
            each["value"]
            for each in metrics.send("Performance.getMetrics")["metrics"]
            if each["name"] == "TaskDuration"
        ]
        hold.release()
    panel.evaluate("""async () => {
        while (document.querySelector(".status")) await new Promise(later => setTimeout(later, 500));
        await new Promise(later => setTimeout(later, 500));
    }""")
    metrics.detach()
    first, last = ((spent[at + 1] - spent[at]) / SAMPLE_TOKENS * 1e6 for at in (0, 2))
    long = ", ".join(f"{ms:.0f} ms at {at / 1000:.0f} s" for ms, at in panel.evaluate("long")) or "none"
    print(f"streaming {shape}: {first:.0f} µs a token at the start, {last:.0f} at the end; tasks over 50 ms: {long}")


def main(wanted, hurry):
    if "size" in wanted:
        size()
    with ExitStack() as stack:
        user = User(Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
        model = stack.enter_context(closing(ScriptedModel())).connect(user)
        store_long_session(user, "Short", 5)
        browser = Browser(user).register().start()
        stack.callback(browser.kill)
        browser.door()
        if "open" in wanted:
            opening(browser)
        desk = stack.enter_context(attached(browser))
        panel = desk.open_panel()
        if "session" in wanted:
            long_session(user, panel)
        for shape in SHAPES:
            if shape in wanted:
                stream(desk, panel, model, shape, hurry)


if __name__ == "__main__":
    named = [word for word in sys.argv[1:] if word != "--hurry"]
    main(named or ["size", "open", "session", *SHAPES], "--hurry" in sys.argv)
