"""Time, result size and the host's memory for taking whole tables to CSV: `python tests/bench/extract.py`."""

import csv
import re
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent))
from rig.browser import Browser, User
from rig.grids import html_table, row_at, virtual_grid
from rig.site import Site

CASES = [(html_table, 5_000), (html_table, 50_000), (virtual_grid, 1_000), (virtual_grid, 10_000)]


def host_memory():
    hosts = [p for p in psutil.Process().children(recursive=True) if "python" in p.name()]
    return max((host.memory_info().rss for host in hosts), default=0) >> 20


def main(folder):
    user = User(folder)
    user.allow("http://127.0.0.1:*")
    browser, site = Browser(user).register().start(), Site()
    try:
        agent = browser.client()
        for page, count in CASES:
            agent.go(site.page(page(count)))
            began = time.perf_counter()
            text = agent.call("app_extract", **{"as": "table", "to": "work/table.csv"})
            seconds = time.perf_counter() - began
            with Path(re.search("file: (.*)", text)[1]).open(encoding="utf-8-sig", newline="") as file:
                exact = list(csv.reader(file))[1:] == [row_at(number) for number in range(count)]
            verdict = "exact" if exact and "complete: yes" in text else "WRONG"
            size = f"{len(text)} characters of result, host {host_memory()} MiB"
            print(f"{page.__name__} {count:>6,} rows: {seconds:5.2f} s, {verdict}, {size}")
    finally:
        browser.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
