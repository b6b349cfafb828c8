"""Makes `docs/panel.png`: the real side panel beside the practice site, after a real run.

The model is the tests' scripted one. Everything else in the picture is Tabhand's own doing.
"""

import sys
import tempfile
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path
from typing import Any

from tabhand_host.practice.server import practice_site

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))
browsers, models, panels = (import_module(f"rig.{name}") for name in ("browser", "model", "panel"))  # untyped

PAGE_WIDTH, PANEL_WIDTH, HEIGHT, SCALE = 760, 400, 620, 2
TASK = "Put me on this waiting list for a small plot. I’m Ada Holm, ada@example.com."
ANSWER = """You’re on the list, as **number 1**. The garden received:

| Name | Email | Plot |
|---|---|---|
| Ada Holm | ada@example.com | Small |

The wait is about eight months, and joining is free."""
FRAME = """<body style="margin:0;width:max-content">
<div style="display:flex;gap:1px;overflow:hidden;border:1px solid #d4d4d0;border-radius:12px;background:#d4d4d0">{}"""


def join(asked: Any) -> Any:
    values = [("fill", "Name", "Ada Holm"), ("fill", "Email", "ada@example.com"), ("select", "Plot size", "Small")]
    steps = [{"action": action, "ref": asked.ref(name), "value": value} for action, name, value in values]
    return models.call("app_interact", steps=[*steps, {"action": "click", "ref": asked.ref("Join the waiting list")}])


def picture_of(page: Any, width: int) -> str:
    devtools = page.context.new_cdp_session(page)
    size = {"width": width, "height": HEIGHT, "deviceScaleFactor": SCALE, "mobile": False}
    devtools.send("Emulation.setDeviceMetricsOverride", size)
    page.mouse.move(0, HEIGHT - 1)
    return f'<img width="{width}" src="data:image/png;base64,{devtools.send("Page.captureScreenshot")["data"]}">'


def main() -> None:
    with ExitStack() as stack:
        user = browsers.User(Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
        stack.enter_context(closing(models.ScriptedModel())).connect(user, "scripted").script(join, ANSWER)
        garden = stack.enter_context(practice_site(port=0))
        browser = browsers.Browser(user, f"--force-device-scale-factor={SCALE}").register().start()
        stack.callback(browser.kill)
        desk = stack.enter_context(panels.attached(browser))
        panel, page = desk.open_panel(), desk.visit(garden.origin)
        panels.button(panel, "Help me fill in this form").wait_for()
        panels.send(panel, TASK)
        panels.button(panel, "Allow once").click()
        panels.finished(panel, "joining is free")
        pictures = picture_of(page, PAGE_WIDTH) + picture_of(panel, PANEL_WIDTH)
        sheet = desk.context.new_page()
        sheet.set_content(FRAME.format(pictures))
        sheet.locator("div").screenshot(path=ROOT / "docs/panel.png", omit_background=True)


if __name__ == "__main__":
    main()
