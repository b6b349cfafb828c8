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
FONTS = ["fonts-dejavu-core", "fonts-liberation"]
TEST_FONTS = [*FONTS, "fonts-noto-cjk", "fonts-noto-color-emoji"]  # tests measure text, in several scripts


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


def is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True).stdout == b"installed"


def install(packages: list[str]) -> None:
    """apt says what went wrong, and the caller looks for the browser afterwards."""
    print(f"Installing {', '.join(packages)}…", flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for step in (["update"], ["install", "--yes", "--no-install-recommends", *packages]):
        subprocess.run(["apt-get", "-qq", *step], env=environment, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("browser", choices=PACKAGES)
    parser.add_argument("--or-kin", action="store_true", help="any browser that `tabhand start` can open will do")
    options = parser.parse_args()
    package = PACKAGES[options.browser]
    if sys.platform == "linux" and shutil.which("apt-get") and os.geteuid() == 0:
        needed = [] if is_present(options.browser, options.or_kin) else [package, *FONTS]
        if not options.or_kin:
            needed += [font for font in TEST_FONTS if font not in needed and not is_installed(font)]
        if needed:
            install(needed)
    if not is_present(options.browser, options.or_kin):
        wanted = "Chromium, Edge, Brave or Chrome" if options.or_kin else f"`{options.browser}` on PATH"
        sys.exit(f"This needs {wanted}, and not from Snap or Flatpak. On Debian: sudo apt-get install {package}")


if __name__ == "__main__":
    main()
