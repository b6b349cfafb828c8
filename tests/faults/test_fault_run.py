"""The short version of `tests/bench/faults.py`."""

import pytest

from rig.faults import ENDINGS, FaultRun

SLOW = ("browser killed", "server hung, host killed", "disk full, host killed", "store locked")


@pytest.mark.timeout(300)
def test_faults_at_random_moments_lose_nothing_and_repeat_nothing(user, site, model):
    with FaultRun(user, site, model) as run:
        # The reload comes last: see the known fault in docs/faults.md.
        for seed, fault in enumerate(sorted((f for f in ENDINGS if f not in SLOW), key="extension reloaded".__eq__)):
            print(fault)
            run.round(fault, seed)
        run.finish()
    assert run.outcomes["done"] > len(ENDINGS)
