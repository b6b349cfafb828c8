"""Times replays of a recorded ten-step workflow, alone and for each row of a table, on a loopback site."""

import statistics
import tempfile
import time
from pathlib import Path

from rig.browser import Browser, User
from rig.model import ScriptedModel
from rig.site import Site
from rig.workflows import TASK, order_form, ordering, record, replay

ROUNDS, ROWS = 7, 5


def timed(client, **wish):
    began = time.perf_counter()
    outcome = replay(client, "crate", **wish)
    assert outcome["status"] == "completed", outcome
    return time.perf_counter() - began


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    user, site = User(Path(folder)), Site()
    user.allow(site.origin, "act")
    model, browser = ScriptedModel().connect(user), Browser(user).register().start()
    try:
        site.routes["/order"] = "<h1>Your order is placed</h1>"
        record(browser, model, "crate", TASK, site.page(order_form(), "/crates"), *ordering())
        calls, client = len(model.requests), browser.client()
        print(f"the host's first replay: {timed(client) * 1000:.0f} ms")
        for label, seed in [("as recorded", 0), ("restyled and reordered", 7)]:
            site.page(order_form(seed), "/crates")
            times = [timed(client) * 1000 for _ in range(ROUNDS)]
            spread = f"{min(times):.0f} to {max(times):.0f}"
            print(f"10 steps, a new tab and 2 page loads, {label}: {statistics.median(times):.0f} ms ({spread})")
        table = Path(folder, "rows.csv")
        table.write_text("\n".join(["name", *(f"Person {number}" for number in range(ROWS))]))
        print(f"one row of {ROWS}: {timed(client, rows=str(table)) * 1000 / ROWS:.0f} ms")
        print(f"model calls in all replays: {len(model.requests) - calls}")
    finally:
        browser.kill()
        model.close()
