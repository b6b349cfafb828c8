"""A browser whose extension has no debugger, which is Firefox's situation too."""

import json
import shutil

from rig.browser import Browser, User


def start_without_debugger(folder):
    """Allows what the shared browser does."""
    user = User(folder)
    user.allow("http://127.0.0.1:*")
    user.allow("http://localhost:*")
    browser = Browser(user)
    browser.extension = shutil.copytree(browser.extension, folder / "extension")
    manifest = json.loads((browser.extension / "manifest.json").read_bytes())
    manifest["permissions"].remove("debugger")
    (browser.extension / "manifest.json").write_text(json.dumps(manifest))
    return browser.register().start()
