"""Under `-m firefox` the shared browser is Firefox, and the page tools' tests run in it, but for those named here."""

import pytest

SHARED = [f"test_{name}.py" for name in ("actions", "capture", "changes", "evaluate", "logs", "outline", "sensitive", "tabs")]
LEFT_OUT = {}


def is_firefox_run(config):
    return config.option.markexpr == "firefox"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not is_firefox_run(config):
        return
    for item in items:
        shared = item.path.parent.name == "browser" and item.path.name in SHARED
        twin = "plain_agent" in item.name.partition("[")[2]  # in Firefox it is the same as `agent`
        if shared and not twin and not {item.name, item.originalname} & LEFT_OUT.keys():
            item.add_marker("firefox")
