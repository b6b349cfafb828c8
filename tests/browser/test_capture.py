"""Whatever must not be seen is red here, and no red may be in a picture."""

import pytest

from rig.pages import capture, evaluate, in_worker, ref_of, tab_at
from rig.pictures import GREEN, MARK, PRIVATE, PUBLIC, RED, pixels, share


def test_masks_what_is_private_and_nothing_else(agent, site):
    agent.go(site.page(PRIVATE))
    image, text = capture(agent)
    assert list(image.size) == evaluate(agent, "return [innerWidth, innerHeight]")
    assert share(image, "red") == 0
    assert pixels(image, GREEN) == pytest.approx(6000, rel=0.1)
    assert "Grey boxes" in text
    agent.go(site.page(f'<input style="{RED}">'))
    assert share(capture(agent)[0], "red") > 0


@pytest.mark.parametrize("style", ["", "border: 20px solid; padding: 9px; transform: scale(.7)", "zoom: 1.5"])
def test_masks_inside_a_permitted_frame(agent, site, make_site, style):
    inner = make_site("localhost").page(PRIVATE)
    agent.go(site.page(f'<iframe src="{inner}" width="500" height="400" style="margin: 30px; {style}"></iframe>'))
    image, _ = capture(agent)
    assert share(image, "red") == 0
    assert pixels(image, GREEN) > 2000


def test_masks_whole_frames_that_are_unpermitted_or_turned(agent, site, make_site):
    bank = make_site("bank.test")
    red, turned = bank.page(f'<body style="{RED}">'), site.page(PRIVATE)
    nested = site.page(f'<iframe src="{red}" width="100" height="60"></iframe>')
    frames = f'<iframe src="{red}"></iframe><object data="{red}"></object><embed src="{red}">'
    agent.go(site.page(f'{frames}<iframe src="{nested}"></iframe><iframe src="{turned}" style="rotate: 180deg">'))
    image, text = capture(agent)
    assert share(image, "red") == 0
    assert bank.origin in text


def test_a_moving_secret_is_masked_or_refused(agent, site):
    slide = "<style>@keyframes slide { to { margin-left: 900px } }</style>"
    agent.go(site.page(f'{slide}<input type="password" style="{RED}; animation: slide 20s linear">'))
    assert share(capture(agent)[0], "red") == 0


def test_crops_to_a_target_out_of_view_and_scrolls_back(agent, site, make_site):
    inner = make_site("localhost").page(f'<div style="height: 900px"></div>{PUBLIC}')
    agent.go(site.page(f'<div style="height: 2000px"></div><iframe src="{inner}"></iframe>'))
    image, _ = capture(agent, selector="#public")
    assert image.size == (100, 60)
    assert share(image, GREEN) > 0.9
    assert evaluate(agent, "return scrollY") == 0


def test_a_full_page_shows_each_part_once(agent, site):
    bar = '<div style="position: sticky; top: 0; height: 100px; background: blue"></div>'
    middle = f'<div style="height: 1700px; background: yellow"></div><div style="height: 400px">{PRIVATE}</div>'
    agent.go(site.page(f'<body style="margin: 0">{bar}{middle}<div style="height: 360px; background: black"></div>'))
    evaluate(agent, "scrollTo(0, 300); return 0")
    image, _ = capture(agent, full_page=True)
    assert image.height == 1280
    assert share(image, "red") == 0
    assert share(image, GREEN) > 0
    column = image.crop((300, 0, 301, 1280))
    assert [pixels(column, colour) for colour in ("blue", "yellow", "black")] == pytest.approx([50, 850, 180], abs=4)
    assert evaluate(agent, "return scrollY") == 300


def test_says_when_a_page_is_too_long(agent, site):
    agent.go(site.page('<body style="margin: 0; height: 90000px">'))
    assert "first 5,000 of 90,000" in capture(agent, full_page=True)[1]


def test_marks_the_refs_last_shown(agent, site):
    ref = ref_of(agent.go(site.page('<button style="margin: 200px; width: 90px; height: 40px">Go</button>')), "Go")
    assert share(capture(agent)[0], MARK) == 0
    image, _ = capture(agent, marks=True)
    assert pixels(image.crop((200, 190, 310, 255)), MARK) == pytest.approx(pixels(image, MARK)) != 0
    assert capture(agent, ref=ref)[0].size == (90, 40)
    agent.go(site.page("Another"))
    assert agent.attempt("app_capture", ref=ref).error == "stale_ref"
    assert agent.attempt("app_capture", ref=ref, full_page=True).error == "bad_arguments"


def test_a_wide_view_is_scaled_down_and_says_by_how_much(agent, site):
    agent.go(site.page(PRIVATE))
    agent.call("app_tabs", action="resize", size="2560x1000")
    image, text = capture(agent)
    assert (image.size, share(image, "red")) == ((1280, 500), 0)
    assert "multiply by 2." in text


def test_with_no_debugger_only_the_tab_in_front_is_captured(plain_agent, plain_browser, site):
    plain_agent.call("app_tabs", action="open", url=(url := site.page(PRIVATE)))
    assert plain_agent.attempt("app_capture").error == "hidden_tab"
    in_worker(plain_browser, f"await chrome.tabs.update({tab_at(plain_browser, url)['id']}, {{active: true}})")
    image, _ = capture(plain_agent)
    assert share(image, "red") == 0
    assert share(image, GREEN) > 0
