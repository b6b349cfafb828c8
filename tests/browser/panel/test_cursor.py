"""The cursor on the page, as the user sees it."""

import io
import os

from PIL import Image

from rig.model import Hold, call
from rig.panel import finished, send
from rig.pictures import pixels
from rig.site import until

BLUE = "#2f5fe0"
PAGE = """<title>Two buttons</title><style>button {position: fixed; width: 120px; height: 40px}</style>
    <button id=near style="left: 40px; top: 40px">Near</button>
    <iframe style="position: fixed; left: 200px; top: 100px; border: 0" srcdoc="<button
        style='position: fixed; left: 40px; top: 40px; width: 120px; height: 40px'>Far</button>"></iframe>"""


def click(name):
    return lambda asked: call("app_interact", steps=[{"action": "click", "ref": asked.ref(name)}])


def test_it_points_where_the_action_landed_and_leaves_with_the_run(desk, panel, model, site):
    page = desk.visit(site.page(PAGE))
    until(lambda: "Two buttons" in panel.locator(".chips").inner_text())
    holds = Hold(), Hold()
    model.script(click("Near"), lambda asked: [holds[0], click("Far")(asked)], [holds[1], "Done."])
    send(panel, "Press both")
    for hold, (x, y) in zip(holds, [(100, 60), (300, 160)], strict=True):
        hold.wait()
        until(lambda x=x, y=y: pixels(seen(page).crop((x, y, x + 22, y + 22)), BLUE) > 50)
        if folder := os.environ.get("TABHAND_SHOTS"):
            seen(page).save(f"{folder}/cursor-{x}.png")
        hold.release()
    finished(panel, "Done.")
    until(lambda: pixels(seen(page), BLUE) == 0)


def test_it_stays_out_of_captures(desk, panel, model, site):
    page = desk.visit(site.page(PAGE))
    until(lambda: "Two buttons" in panel.locator(".chips").inner_text())
    model.script(click("Near"), [hold := Hold(), call("app_capture")], "Done.")
    send(panel, "Press and look")
    hold.wait()
    until(lambda: pixels(seen(page), BLUE) > 50)
    hold.release()
    finished(panel, "Done.")
    capture = max((desk.browser.user.home.root).rglob("images/*"), key=lambda file: file.stat().st_mtime)
    assert pixels(Image.open(capture).convert("RGB"), BLUE) == 0


def seen(page):
    picture = page.screenshot(clip={"x": 0, "y": 0, "width": 520, "height": 270})
    return Image.open(io.BytesIO(picture)).convert("RGB")
