"""App pages in the real side panel: `python tests/bench/apps.py [drawing] [calling] [memory]`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from rig.apps import official, open_studio, pages_server
from rig.model import call

DRAWS, CALLS, CYCLES = 10, 150, 200
# The result is the server's own clock, and a frame that is out of sight gets no animation frames.
WHEN_DRAWN = """if (location.host.startsWith('tabhand-app-')) requestAnimationFrame(function look() {
    const answered = Date.parse(document.getElementById('server-time')?.textContent);
    requestAnimationFrame(answered ? () => { window.drawnAfter = Date.now() - answered } : look);
})"""
TIME_CALLS = """async count => {
    const times = [];
    while (times.length < count) {
        await new Promise(resolve => setTimeout(resolve, 50));  // within the page's rate limit
        const began = performance.now();
        if ((await ask('tools/call', {name: 'echo'})).error) throw new Error('The call failed.');
        times.push(performance.now() - began);
    }
    return times;
}"""


def drawing(studio):
    studio.add_server("basic", official("basic-vanillajs"))
    studio.panel.add_init_script(WHEN_DRAWN)
    times = []
    for _ in range(DRAWS + 1):
        studio.new_chat()
        studio.model.script(call("basic__get-time"), "Done.")
        studio.send()
        studio.button("Allow once").click()
        page = studio.frame()
        times.append(page.wait_for_function("window.drawnAfter", polling=200).json_value())
        studio.choose("Close the page")
        studio.until(page.is_detached)
        time.sleep(0.3)
    first, *later = times
    print(f"result to drawn page: median {statistics.median(later):.0f} ms, worst {max(later)}, the very first {first}")


def calling(studio):
    studio.new_chat()
    through = studio.show("plain").evaluate(TIME_CALLS, CALLS)
    command, direct = pages_server(studio.journal_file), []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for number in range(CALLS):
            began = time.perf_counter()
            request = {"id": number, "method": "tools/call", "params": {"name": "echo"}}
            print(json.dumps(request), file=server.stdin, flush=True)
            server.stdout.readline()
            direct.append((time.perf_counter() - began) * 1000)
    own = statistics.median(direct)
    median, slow = statistics.median(through) - own, statistics.quantiles(through, n=20)[-1] - own
    print(f"a page's tool call adds: median {median:.1f} ms, 95th percentile {slow:.1f}, to the server's {own:.2f}")


def memory(studio):
    studio.new_chat()
    page, devtools = studio.show("plain"), studio.desk.context.new_cdp_session(studio.panel)
    host, browser = psutil.Process(studio.desk.browser.door().pid), psutil.Process(studio.desk.browser.process.pid)
    for cycle in range(1, CYCLES + 1):
        studio.cards.locator("[aria-haspopup]").evaluate("button => button.click()")
        studio.panel.get_by_role("menuitem", name="Close the page").evaluate("item => item.click()")
        studio.button("Open", studio.cards).evaluate("button => button.click()")
        studio.until(page.is_detached)
        page = studio.fed()
        if cycle == 10 or cycle % 50 == 0:
            devtools.send("HeapProfiler.collectGarbage")
            heap, dom = devtools.send("Runtime.getHeapUsage")["usedSize"], devtools.send("Memory.getDOMCounters")
            print(
                f"after {cycle} cycles: host {host.memory_info().rss / 1e6:.1f} MB, panel heap {heap / 1e6:.1f} MB,",
                f"{dom['nodes']} nodes, {dom['jsEventListeners']} listeners, {len(browser.children(True))} processes",
            )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        open_studio(Path(folder)) as studio,
        studio.attached(),
    ):
        studio.add_server("pages")
        for part in (drawing, calling, memory):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(studio)
