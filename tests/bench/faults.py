"""Random kills and cuts in real Chromium: nothing may be lost or repeated. It also times the connection's return.

`faults.py FIRST END` runs only the faults with those numbers; each number is its own seed.
"""

import random
import statistics
import sys
import tempfile
import traceback
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from rig.browser import User
from rig.faults import ENDINGS, FaultRun
from rig.model import ScriptedModel
from rig.site import Site

FAULTS = 200
REST_SECONDS = 2  # a host that ends sooner counts as failing at start, and comes back with back-off
RARER = ("browser quit", "browser killed", "store locked")  # each costs many seconds

numbers = list(range(*map(int, sys.argv[1:] or [FAULTS])))
struck, outcomes, returns, failed = Counter(), Counter(), defaultdict(list), []


def strike_in_turn(run):
    while numbers:
        number = numbers.pop(0)
        [fault] = random.Random(-number).choices(list(ENDINGS), [1 if each in RARER else 2 for each in ENDINGS])
        struck[fault] += 1
        try:
            run.round(fault, number)
        except Exception:
            print(f"Fault {number}, {fault}:\n{traceback.format_exc()}{run.log}", *run.panel.notices[-5:], sep="\n")
            failed.append(number)
            return
    run.finish()


while numbers:  # after a failure, the rest get a new browser and store
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(Site()) as site,
        closing(ScriptedModel()) as model,
        FaultRun(User(Path(folder)), site, model, REST_SECONDS) as run,
    ):
        strike_in_turn(run)
    outcomes += run.outcomes
    for fault, seconds in run.returns:
        returns[fault].append(seconds)

for fault, count in sorted(struck.items()):
    times = returns[fault]
    back = f"; connected again in {statistics.median(times):.2f} s (median), {max(times):.2f} at most" if times else ""
    print(f"{fault}: {count}{back}")
print("Orders:", ", ".join(f"{outcome} {count}" for outcome, count in outcomes.most_common()))
print(f"{struck.total()} faults, of which {len(failed)} broke a rule", *failed)
sys.exit(bool(failed))
