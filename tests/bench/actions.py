"""The time and size of a fill, and of a click with its result, on both input paths."""

import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from rig.browser import Browser, User
from rig.pages import ref_of, start_without_debugger
from rig.site import Site

ROUNDS = 30
FORM = """<h1>Note</h1><form><label>Town <input id=town></label>
<button type=button onclick="out.textContent = 'Kept ' + town.value">Keep</button></form><p id=out></p>"""


def start_with_debugger(folder):
    user = User(folder)
    user.allow("http://127.0.0.1:*")
    return Browser(user).register().start()


def measure(label, agent, url):
    outline = agent.go(url)
    times, texts = {"fill": [], "click": []}, {}
    for number in range(ROUNDS):
        fill = {"action": "fill", "ref": ref_of(outline, "Town"), "value": f"Køge {number}"}
        for step in (fill, {"action": "click", "ref": ref_of(outline, "Keep")}):
            time.sleep(0.05 + number % 17 / 1000)  # out of step with the display's frames
            began = time.perf_counter()
            texts[step["action"]] = agent.call("app_interact", steps=[step])
            times[step["action"]].append((time.perf_counter() - began) * 1000)
        assert f"Kept Køge {number}" in texts["click"]
    for action, each in times.items():
        print(
            f"{label} {action}: {statistics.median(each):.1f} ms (median of {ROUNDS}), {len(texts[action])} characters"
        )


if __name__ == "__main__":
    for label, start in (("trusted", start_with_debugger), ("synthetic", start_without_debugger)):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, closing(Site()) as site:
            browser = start(Path(folder))
            try:
                with closing(browser.client()) as agent:
                    measure(label, agent, site.page(FORM))
            finally:
                browser.kill()
