"""Makes sure that a browser is on the machine: installs Debian's package as root, or else says what to install."""

import argparse
import os
import shutil
import subprocess
import sys

from tabhand_core.failure import Failure
from tabhand_host.install.launch import choose_browser
from tabhand_host.install.machine import Machine

PACKAGES = {"chromium": "chromium", "firefox": "firefox-esr"}


def is_present(name: str, any_kin: bool) -> bool:
    if not any_kin:
        return bool(shutil.which(name))  # the tests start it by this name
    machine = Machine.here()
    try:
        choose_browser(machine)
    except Failure as failure:
        if machine.environment.get("TABHAND_BROWSER"):
            sys.exit(failure.message)
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("browser", choices=PACKAGES)
    parser.add_argument("--or-kin", action="store_true", help="any browser that `tabhand start` can open will do")
    options = parser.parse_args()
    if is_present(options.browser, options.or_kin):
        return
    package = PACKAGES[options.browser]
    if shutil.which("apt-get") and os.geteuid() == 0:
        print(f"Installing {package}…", flush=True)
        for step in (["update"], ["install", "--yes", "--no-install-recommends", package, "fonts-liberation"]):
            subprocess.run(["apt-get", "-qq", *step], env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
        if is_present(options.browser, options.or_kin):
            return
    wanted = "Chromium, Edge, Brave or Chrome" if options.or_kin else f"`{options.browser}` on PATH"
    sys.exit(f"This needs {wanted}, and not from Snap or Flatpak. On Debian: sudo apt-get install {package}")


if __name__ == "__main__":
    main()
