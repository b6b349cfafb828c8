"""The official example apps."""

import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from rig.apps import official
from rig.model import call

TIME = re.compile(r"\d{4}-\d\d-\d\dT")
COLOURS = "c => new Set(new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height).data.buffer)).size"
# Drawn once: without a graphics card, the example's own animation takes a whole core.
CUBE = """const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(50, width / height, 0.1, 10);
scene.add(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({color: 0xff00ff})));
camera.position.z = 3;
const renderer = new THREE.WebGLRenderer({canvas});
renderer.setSize(width, height);
renderer.render(scene, camera);"""


@pytest.fixture
def show(studio):
    added = []

    def show(server, tool, *flags, **arguments):
        studio.add_server(server, official(server, *flags))
        added.append(server)
        studio.run(call(f"{server}__{tool}", **arguments), allow=True)
        return studio.frame()

    yield show
    studio.remove_server(*added)


@pytest.mark.parametrize("server", ["basic-vanillajs", "basic-react"])
def test_basic(studio, show, server):
    page = show(server, "get-time")
    time = page.locator("code")
    expect(time).to_have_text(TIME)
    first = time.text_content()
    page.get_by_role("button", name="Get Server Time").click()
    studio.button("Allow once").click()
    expect(time).not_to_have_text(first)
    expect(time).to_have_text(TIME)
    studio.model.script("Received")
    page.get_by_role("button", name="Send Message").click()
    expect(studio.panel.get_by_text("Received").first).to_be_visible()
    assert "This is message text." in studio.model.requests[-1].last


def test_system_monitor(studio, show):
    page = show("system-monitor", "get-system-info")
    studio.button("Allow in this chat").click()
    expect(page.locator("#memory-percent")).to_have_text(re.compile(r"\d+%"))
    expect(page.locator("#info-platform")).not_to_have_text("--")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#status-text")).to_have_text("Stopped")


def test_budget_allocator(studio, show):
    page = show("budget-allocator", "get-budget-data")
    expect(page.locator("#status-bar")).to_contain_text("$100,000 / $100,000")
    page.get_by_role("slider").first.fill("60")
    expect(page.locator("#status-bar")).not_to_contain_text("$100,000 / $100,000")
    studio.until(lambda: page.locator("#budget-chart").evaluate(COLOURS) > 50)


def test_threejs(studio, show):
    canvas = show("threejs", "show_threejs_scene", code=CUBE, height=200).locator("canvas")

    def middle():
        picture = Image.open(io.BytesIO(canvas.screenshot())).convert("RGB")
        return picture.getpixel((picture.width // 2, picture.height // 2))

    studio.until(lambda: middle() == (255, 0, 255))


def test_each_control_of_debug(studio, show, site, tmp_path):
    log = tmp_path / "debug.log"
    page = show("debug", "debug-tool", f"--log-file={log}")
    studio.button("Allow in this chat").click()  # it reports each of its events through a tool

    def events(kind):
        lines = map(json.loads, log.read_text().splitlines() if log.exists() else ())
        return [line["payload"] for line in lines if line["type"] == kind]

    def press(control, kind, then=lambda: None):
        before = len(events(kind))
        page.click(f"#{control}")
        then()
        return studio.until(lambda: events(kind)[before:])[0]

    studio.until(lambda: events("ontoolinput") and events("ontoolresult") and events("onlisttools"))
    expect(page.locator("#host-capabilities-info")).to_have_text(re.compile(r"^[^✗]*✓[^✗]*$"))
    expect(page.locator("#host-context-info")).to_contain_text("Tabhand")

    studio.model.script("Text came", "Image came")
    assert press("send-message-text-btn", "send-message-result") == {}
    expect(studio.panel.get_by_text("Text came").first).to_be_attached()
    assert press("send-message-image-btn", "send-message-result") == {}
    expect(studio.panel.get_by_text("Image came").first).to_be_attached()
    assert len(studio.model.requests[-1].images) == 1

    for level in ("debug", "info", "warning", "error"):
        press(f"log-{level}-btn", "send-log")
    studio.choose("Show its log")
    expect(studio.cards.locator(".app-log")).to_have_text(re.compile("debug: .*info: .*warning: .*error: ", re.DOTALL))
    for kind in ("text", "structured", "image"):
        assert press(f"update-context-{kind}-btn", "update-context")["type"] == kind
    expect(studio.button("Remove Debug Tool")).to_be_visible()

    for asked, given in [("fullscreen", "fullscreen"), ("pip", "fullscreen"), ("inline", "inline")]:
        assert press(f"display-{asked}-btn", "display-mode-result")["result"] == {"mode": given}
        assert studio.frame(studio.pane if given == "fullscreen" else None) is page
    page.fill("#link-url", site.origin.replace("127.0.0.1", "docs.test") + "/opened")
    assert press("open-link-btn", "open-link-result") == {}
    studio.until(lambda: site.sent("/opened"))

    for kind in ("text", "image", "audio", "resource", "resourceLink", "mixed"):
        page.select_option("#tool-content-type", kind)
        allow = studio.button("Allow in this chat").click if kind == "text" else lambda: None
        assert press("call-debug-tool-btn", "server-tool-result", allow)["content"]
    for box in ("multiple-blocks", "structured-content", "include-meta", "simulate-error"):
        page.click(f"#tool-{box}")
    page.fill("#tool-delay-ms", "100")
    result = press("call-debug-tool-btn", "server-tool-result")
    assert result["isError"] and result["_meta"] and "structuredContent" not in result
    assert press("call-debug-refresh-btn", "server-tool-result", studio.button("Allow once").click)["content"]

    page.select_option("#log-filter", "ontoolinput")
    expect(page.locator(".log-entry")).to_have_count(1)
    page.click("#clear-log-btn")
    expect(page.locator(".log-entry")).to_have_count(0)
    press("auto-resize-toggle", "auto-resize-toggle")
    for size in ("200x100", "400x300", "800x600"):
        press(f"resize-{size}-btn", "manual-resize")
        expect(studio.cards.locator(".app-anchor")).to_have_css("height", f"{size[4:]}px")
    assert not events("error") and not events("onerror")
