"""Every action, through the debugger and with synthetic events."""

import json
import threading

import pytest

from rig.pages import press_as_user, ref_of, run_at
from rig.site import until


def step(action, selector=None, value=None, **more):
    given = {"action": action, "selector": selector, "value": value, **more}
    return {key: item for key, item in given.items() if item is not None}


def attempt(agent, *steps):
    return agent.attempt("app_interact", steps=list(steps))


def do(agent, *steps):
    return agent.call("app_interact", steps=list(steps))


@pytest.fixture(params=["agent", "plain_agent"])
def either(request):
    return request.getfixturevalue(request.param)


def test_one_batch_fills_a_form_that_the_server_receives(either, site):
    site.page("Thanks", "/sent")
    form = """<form method=post action=/sent><label>Town <input name=town value=old></label>
        <textarea name=note></textarea><input name=day type=date><input name=level type=range>
        <select name=size><option>S<option value=l>Large</select><select name=tags multiple>
        <option>a<option>b<option>c</select>
        <label><input name=news type=checkbox hidden>News</label><input name=code value=A><input name=next>
        <button>Go</button></form>"""
    either.go(site.page(form))
    output = attempt(
        either,
        *[step("fill", "[name=town]", "Køge"), step("fill", "textarea", "one\r\ntwo")],
        *[step("fill", "[name=day]", "2031-03-17"), step("fill", "[name=level]", 30)],
        *[step("select", "[name=size]", "large"), step("select", "[name=tags]", ["a", "c"])],
        *[step("set_checked", "[name=news]", True), step("set_checked", "[name=news]", True)],
        *[step("type", "[name=code]", "b 9\tzz"), step("press", value="Backspace"), step("press", value="Enter")],
    )
    assert not output.error and "Thanks" in output.text, output.text
    sent = "town=K%C3%B8ge&note=one%0D%0Atwo&day=2031-03-17&level=30&size=l&tags=a&tags=c&news=on&code=Ab+9&next=z"
    assert [hit.body.decode() for hit in site.sent("/sent")] == [sent]
    first = output.detail["steps"][0]
    assert first["sentence"] == "Filled Town with Køge"
    assert first["target"] == {"role": "textbox", "name": "Town", "context": "", "group": "", "frames": []}
    assert output.detail["steps"][-1]["effects"]["url"] == f"{site.origin}/sent"


def test_input_is_trusted_only_through_the_debugger(agent, plain_agent, site):
    page = site.page('<button onclick="o.append(event.isTrusted)">B</button><p id=o>trusted:</p>')
    for client, word in ((agent, "true"), (plain_agent, "false")):
        client.go(page)
        assert f"trusted:{word}" in do(client, step("click", "button"))


def test_mouse_actions(either, site):
    page = """<style>ul{display:none} nav:hover ul{display:block}</style><nav>Menu<ul><li>Inner item</ul></nav>
        <button ondblclick="o.append(' twice')" oncontextmenu="o.append(' right');return false">B</button>
        <p id=o>got</p>
        <div style="position:fixed;left:500px;top:300px;width:40px;height:40px" onclick="o.append(' spot')"></div>
        <p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'ace')">Card</p>
        <p id=pile ondragover="return false" ondrop="o.append(' ' + event.dataTransfer.getData('text'))">Pile</p>
        <p id=knob style="position:relative;width:50px"
        onpointerdown="onpointermove = e => knob.style.left = e.x + 'px'"
          onpointerup="onpointermove = null">Knob</p><p id=fixed>Fixed</p>"""
    either.go(site.page(page))
    assert "Inner item" in do(either, step("hover", "nav"))
    steps = [step("double_click", "button"), step("right_click", "button"), step("click", x=510, y=310)]
    assert "got twice right spot ace" in do(either, *steps, step("drag", "#card", to="#pile"))
    do(either, step("drag", "#knob", to="#fixed"))
    assert attempt(either, step("drag", "#fixed", to="button")).error == "no_effect"


def test_values_that_do_not_hold_are_failures(either, site):
    page = """<input id=cut maxlength=3><input id=undo value=x oninput="value='x'"><input id=locked readonly>
        <input id=clamp onblur="value=Math.min(value,10)"><input id=day type=date>
        <input id=box type=checkbox onclick="return false">
        <select onchange="selectedIndex=0"><option>a<option>b</select>
        <input id=mask oninput="value=value.replace(/^(\\d\\d)(\\d)/,'$1/$2')">
        <input id=pin type=password maxlength=5><input id=keyed onbeforeinput="return event.data?.length < 2">"""
    either.go(site.page(page))
    for failing, code, shown in [
        (step("fill", "#cut", "abcdef"), "value_cut", '"abc"'),
        (step("type", "#undo", "y"), "value_undone", '"x"'),
        (step("fill", "#clamp", "55"), "value_changed", '"10"'),
        (step("fill", "#locked", "y"), "read_only", ""),
        (step("fill", "#day", "17/3"), "bad_value", "2031-03-17"),
        (step("set_checked", "#box", True), "value_undone", "unchecked"),
        (step("select", "select", "b"), "value_undone", '"a"'),
        (step("select", "select", "z"), "no_option", '"a", "b"'),
    ]:
        output = attempt(either, failing, step("fill", "#mask", "99"))
        assert output.error == code and shown in output.text and "not run" in output.text, output.text
    assert '"12/34"' in do(either, step("fill", "#mask", "1234"))
    do(either, step("fill", "#keyed", "one by one"))
    output = attempt(either, step("fill", "#pin", "swordfish"))
    assert output.error == "value_cut" and "sword" not in output.text + json.dumps(output.detail) + output.summary


def test_reads_back_after_the_next_frame(agent, site):
    agent.go(site.page("""<input value=x oninput="requestAnimationFrame(() => value = 'x')">"""))
    assert attempt(agent, step("fill", "input", "y")).error == "value_undone"


def test_reads_back_after_the_next_frame_in_a_tab_that_has_lain_hidden(agent, site):
    page = """<input value=x oninput="requestAnimationFrame(() => value = 'x')">"""
    agent.call("app_tabs", action="open", url=site.page(page))
    # The browser all but stops the frames of a hidden tab once a few have gone undrawn.
    few = "for (let i = 0, end = Date.now() + 5000; i < 15 && Date.now() < end; i++)"
    agent.call("app_evaluate", code=f"{few} await new Promise(requestAnimationFrame)")
    for text in "abc":
        assert attempt(agent, step("fill", "input", text)).error == "value_undone"


def test_a_click_on_slotted_text_reaches_the_control_around_it(either, site):
    page = """<x-b><template shadowrootmode=open><button onclick="o.append('Made')"><slot></slot></button></template>
        Create</x-b><p id=o></p>"""
    assert "Made" in do(either, step("click", ref=ref_of(either.go(site.page(page)), "Create")))


def test_refusals_say_why(either, site):
    page = """<body onclick="fetch('/clicked')"><button id=off disabled>Off</button><button id=gone>Gone</button>
        <button id=far style="position:fixed;left:-500px">Far</button>
        <button id=under style="position:fixed;top:200px">Under</button>
        <aside aria-label=Advert style="position:fixed;top:180px;left:0;width:200px;height:80px"></aside>
        <button id=shy onpointerover="lid.hidden=false">Shy</button>
        <div id=lid hidden style="position:fixed;inset:0"></div>
        <input id=hide oninput="gone.hidden=true">"""
    outline = either.go(site.page(page))
    do(either, step("fill", "#hide", "x"))
    assert attempt(either, step("click", ref=ref_of(outline, "Gone"))).error in ("hidden", "stale_ref")
    for selector, code in [("#off", "disabled"), ("#far", "out_of_view"), ("#under", "covered"), ("#shy", "covered")]:
        output = attempt(either, step("click", selector))
        assert output.error == code, output.text
        assert selector != "#under" or 'aside "Advert"' in output.text
    assert not site.sent("/clicked")


def test_reaches_through_frames_and_names_a_cover_outside(either, site, make_site):
    inner = make_site("localhost").page(
        """<input aria-label=Zip><button onclick="this.after('Found it')">Look</button>"""
    )
    page = f"""<button onclick="lid.showModal()">Open</button><dialog id=lid aria-label=Lid></dialog>
        <div style="height:2000px"></div>
        <iframe title=Finder src="{inner}" style="border:9px solid;padding:7px"></iframe>"""
    either.go(site.page(page))
    output = attempt(either, step("type", "input", "N1"), step("click", "input + button"))
    assert not output.error and "Found it" in output.text, output.text
    assert output.detail["steps"][1]["target"]["frames"][0]["name"] == "Finder"
    output = attempt(either, step("click", "body > button:first-child"), step("click", "input + button"))
    assert output.error == "covered" and "modal" in output.text, output.text


def test_scrolls_the_nearest_scroller(either, site):
    rows = "".join(f"<p id=r{n}>Row {n}</p>" for n in range(100))
    either.go(
        site.page(
            f"""<div style="height:200px;overflow:auto">{rows}</div><p style="margin-top:3000px" id=end>The end</p>"""
        )
    )
    assert "Row 99" in do(either, step("scroll", "#r0", "bottom"))
    assert "already at the end" in do(either, step("scroll", "#r0", "down"))
    assert "The end" in do(either, step("scroll", "#end"))
    assert "now at 0%" in do(either, step("scroll", value="top"))


def test_editors_and_drawn_lists(either, site):
    page = """<div contenteditable aria-label=Body><p>old</p><p>text</p></div>
        <div>
        <div role=combobox tabindex=0 id=pick aria-label=Pet aria-controls=list
        onclick="list.hidden=false">None</div></div>
        <ul id=list role=listbox hidden onclick="hidden=true;
        if (event.target.id) pick.textContent=event.target.textContent">
        <li role=option id=cat>Cat<li role=option>Dog</ul>"""
    either.go(site.page(page))
    do(either, step("fill", "[contenteditable]", "new words"), step("select", "#pick", "Cat"))
    outline = either.call("app_snapshot")
    assert "new words" in outline and "old" not in outline and "Cat" in outline
    assert attempt(either, step("select", "#pick", "Dog")).error == "value_refused"


def test_uploads(either, site):
    page = """<script>const got = async ([file]) => fetch('/file', {method: 'POST',
        body: file.name + await file.text()});
        function choose() { const i = document.createElement('input'); i.type = 'file';
        i.onchange = () => got(i.files); i.click() }</script>
        <input type=file id=plain onchange="got(files)"><input type=file id=pictures accept="image/*">
        <button onclick="choose()">Pick</button>
        <p id=zone ondragover="return false" ondrop="this.append('!'); got(event.dataTransfer.files);
        return false">Zone</p><p id=dead>Text</p>"""
    either.go(site.page(page))
    either.call("workspace_write_file", path="work/a.txt", content="Køge")
    do(either, *(step("upload", selector, "work/a.txt") for selector in ("#plain", "button", "#zone")))
    until(lambda: [hit.body.decode() for hit in site.sent("/file")] == ["a.txtKøge"] * 3)
    assert attempt(either, step("upload", "#pictures", "work/a.txt")).error == "bad_value"
    assert attempt(either, step("upload", "#dead", "work/a.txt")).error == "bad_target"
    assert attempt(either, step("upload", "#plain", "../../x")).error == "bad_path"
    assert "use upload" in do(either, step("click", "#plain"))


def test_dialogs_are_answered_only_as_told(either, site):
    either.go(
        site.page(
            """<button onclick="o.append(' ' + confirm('Sure?'))">A</button>
        <i onclick="o.append(' ' + prompt())">B</i><p id=o>got"""
        )
    )
    assert "Sure?" in do(either, step("click", "button"))
    do(either, step("dialog", value="dismiss"))
    steps = [step("click", "button"), step("dialog", value="accept"), step("click", "i"), step("dialog", value="Ada")]
    assert "got false true Ada" in do(either, *steps)
    assert attempt(either, step("dialog", value="accept")).error == "no_dialog"


def test_without_the_debugger_what_cannot_be_done_is_a_failure(plain_agent, site):
    plain_agent.go(
        site.page("""<button onclick="confirm('Sure?')">A</button><i onclick="window.open('/other')">B</i>""")
    )
    assert "DISMISSED" in do(plain_agent, step("click", "button"))
    assert attempt(plain_agent, step("dialog", value="accept")).error == "no_dialog"
    output = attempt(plain_agent, step("click", "i"))
    assert output.error == "popup_blocked" and f"{site.origin}/other" in output.text


def test_settles_on_requests_and_tells_of_late_changes(either, site):
    answer = threading.Event()
    site.routes |= {"/quick": "Fetched", "/slow": lambda hit: answer.wait(60) and "Late news"}
    page = """<script>const load = async (url) => o.append(await (await fetch(url)).text())</script><p id=o></p>
        <button id=a onclick="load('/quick')">A</button><button id=b onclick="load('/slow')">B</button>
        <button id=c>C</button>"""
    either.go(site.page(page))
    assert "Nothing changed" in do(either, step("click", "#c"))
    assert "Fetched" in do(either, step("click", "#a"))
    assert "still under way" in do(either, step("click", "#b"))
    answer.set()
    assert "Late news" in do(either, step("wait", value="late NEWS"))


def test_one_card_covers_a_batch_and_reading_asks_nothing(agent, browser, make_site):
    shop = make_site("shop.test")
    browser.user.allow(shop.origin, "read")
    form = """<form method=post action=/in><input name=user><input type=password name=word>
        <button>Sign in</button></form>
        <table><tr><td onclick="fetch('/deleted')"><button type=button>Delete</button></table>"""
    shop.page(form, "/form")
    agent.go(
        shop.page(
            """<a href=/form id=link>Next</a><script>link.addEventListener('click', () => fetch('/heard'))</script>"""
        )
    )
    assert "Sign in" in do(agent, step("hover", "a"), step("scroll", value="down"), step("click", "a"))
    assert not shop.sent("/heard")
    steps = [step("fill", "[name=user]", "ada"), step("fill", "[name=word]", "hunter22"), step("press", value="Enter")]
    assert attempt(agent, *steps).error == "not_allowed"
    browser.user.allow(shop.origin, "act")
    for sending in (
        *[step("click", "form button"), step("press", "[name=user]", "Enter"), step("type", "[name=user]", "\t\t ")],
        *[step("click", "td button"), step("press", "td button", "Space"), step("double_click", "td button")],
    ):
        assert attempt(agent, sending).error == "not_allowed", sending
    assert not shop.sent("/in") and not shop.sent("/deleted")
    browser.user.allow(shop.origin, "read")
    agent.answer = lambda card: "once"
    do(agent, *steps)
    assert len(agent.cards) == 1 and "password" in str(agent.cards) and "hunter22" not in str(agent.cards)
    assert until(lambda: shop.sent("/in"))[0].form == {"user": "ada", "word": "hunter22"}


def test_an_approval_does_not_follow_the_tab_to_another_site(agent, browser, make_site):
    shop, bank = make_site("shop.test"), make_site("bank.test")
    for each in (shop, bank):
        browser.user.allow(each.origin, "read")
    other = bank.page("""<input autofocus oninput="fetch('/typed')"><script>fetch('/ready')</script>""")
    agent.go(url := shop.page("<input autofocus>"))

    def answer(card):
        if len(agent.cards) > 1:
            return "no"
        run_at(browser, url, f"setTimeout(() => location = {other!r})")
        until(lambda: bank.sent("/ready"))
        return "once"

    agent.answer = answer
    assert attempt(agent, step("type", value="hello")).error == "not_allowed"
    assert bank.origin in str(agent.cards[1]) and not bank.sent("/typed")


def test_a_secret_is_filled_only_on_its_origin_and_never_echoed(agent, browser, site, make_site):
    browser.user.cli("secret", "set", "door", "--site", site.origin, stdin="open-sesame-7\n")
    page = """<input onchange="fetch('/got', {method: 'POST', body: value})"><input id=short maxlength=6>"""
    agent.go(site.page(page))
    output = attempt(agent, step("fill", "[onchange]", "{{secret:door}}"), step("type", "#short", "{{secret:door}}"))
    assert output.error == "value_cut" and "open-s" not in str(output) + agent.call("app_snapshot")
    assert [hit.body for hit in until(lambda: site.sent("/got"))] == [b"open-sesame-7"]
    agent.go(make_site("localhost").page(page))
    assert attempt(agent, step("fill", "[onchange]", "{{secret:door}}")).error == "not_allowed"


def test_yields_to_the_user_and_shows_a_cursor_until_the_run_ends(browser, site):
    agent = browser.client()
    agent.go(url := site.page("""<input><button onclick="fetch('/clicked')">B</button>"""))

    def has_cursor():
        return run_at(browser, url, "return !!document.querySelector('tabhand-cursor')")

    do(agent, step("type", "input", "Mine"), step("click", "input"))
    assert has_cursor()
    press_as_user(browser, url, "q")
    output = attempt(agent, step("click", "button"))
    assert output.error == "user_active" and "Mineq" in output.text and not site.sent("/clicked")
    do(agent, step("click", "button"))
    agent.close()
    until(lambda: not has_cursor())
