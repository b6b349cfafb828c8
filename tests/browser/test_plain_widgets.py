"""Widgets made of plain elements and scripts, with no roles to go by."""

import time

from rig.outline import body, ref

SAY = "<p id=o></p><script>onclick = e => o.textContent = 'Hit ' + e.target.id</script>"


def act(agent, action, selector=None, **more):
    return agent.attempt("app_interact", steps=[{"action": action, "selector": selector, **more}])


def test_text_targets_the_whole_text_and_prefers_a_control(agent, site):
    html = """<p><span id=a>Archive</span> <span id=b>Archive all</span><h2>Send</h2><button id=c>Send</button>
        <p>Twice<p>Twice<p hidden>Unseen<p data-tabhand-sensitive>Private<p><label>Town <input></label>"""
    agent.go(site.page(html + SAY))
    assert "Hit a" in act(agent, "click", "text=archive").text
    assert "Hit c" in act(agent, "click", 'text="Send"').text
    assert not act(agent, "fill", "text=Town", value="Køge").error
    assert act(agent, "click", "text=Twice").error == "ambiguous"
    for text in ("Arch", "Unseen", "Private", "•••"):
        assert act(agent, "click", f"text={text}").error == "no_match"


def test_text_reaches_what_an_earlier_step_reveals_and_not_what_that_covers(agent, site):
    html = "<button onclick=d.showModal()>Rename</button><dialog id=d><button id=inner>Rename</button></dialog>"
    agent.go(site.page(html + SAY))
    agent.call("app_interact", steps=[{"action": "click", "selector": "text=Rename"}] * 2)
    assert "Hit inner" in agent.call("app_evaluate", code="return o.textContent")


def test_members_of_a_clickable_list_or_toolbar_get_their_own_refs(agent, site):
    html = """<style>div, ul {cursor: pointer} i {display: inline-block; width: 16px; height: 16px}
        .a {background: url(/art/pin.png)} .b {mask: url(/art/bin.svg)}</style>
        <ul><li>Small<li>Large</ul>
        <div><span><i class=a></i>Keep</span> <span><i class=b></i>Discard</span></div>
        <div>Letter <span><i class=a></i><i class=b></i></span></div>
        <div>Rated <span><i class=a></i><i class=a></i></span></div>
        <div><span>Tea</span> <span>€4</span></div>
        <p><a title=Earlier><i></i></a>"""
    assert body(agent.go(site.page(html))).splitlines()[-7:] == [
        'clickable "Small" [e]',
        'clickable "Large" [e]',
        'clickable "Keep" [e] clickable "Discard" [e]',
        'clickable "Letter" [e] clickable [e] icon "pin" clickable [e] icon "bin"',
        'clickable "Rated" [e]',
        'clickable "Tea €4" [e]',
        'clickable "Earlier" [e]',
    ]
    assert not act(agent, "click", "text=Earlier").error


def test_a_handle_is_not_named_after_its_button_and_scripted_rows_are_counted(agent, site):
    html = """<div style=cursor:move><button>Close</button></div><table id=t></table><script>
        t.append(document.createElement('tr')); t.rows[0].innerHTML = '<td>Tea<td>2'</script>"""
    assert 'draggable [e] button "Close" [e]\ntable [e] 1 row\n' in body(agent.go(site.page(html)))


def test_find_says_which_column_its_ref_is_for(agent, site):
    agent.go(site.page("<div style='display:flex;gap:40px'><p>Ash<p>Elm<p>Oak</div>"))
    assert body(agent.call("app_snapshot", find="Elm")) == 'Ash | text "Elm" [e] | Oak'


def test_a_record_scrolled_to_keeps_the_lines_that_it_shares_with_the_last(agent, site):
    records = "".join(f"<div style=height:200px><p>Train {n}<p>Direct</div>" for n in (1, 2))
    agent.go(site.page(f"<div id=s style='height:200px;overflow:auto'>{records}</div>"))
    assert " Train 2\n Direct" in act(agent, "scroll", "#s", value="bottom").text


def test_a_scripted_animation_is_waited_for(agent, site):
    html = """<button>More</button><p id=p style=opacity:0>Details</p><script>onclick = () => {
        let n = 0; const tick = () => { p.style.cssText = `opacity:${+(++n > 9)};margin-left:${n}px`
        if (n < 10) requestAnimationFrame(tick) }; tick() }</script>"""
    seen = agent.go(site.page(html))
    assert "Details" in act(agent, "click", ref=ref(seen, "More")).text


def test_a_drag_counts_if_its_item_moved_or_it_drew_or_selected(agent, site):
    html = """<body style=margin:0><p style='margin:0;font:20px/20px monospace'>Some words</p>
        <div id=day style='height:100px;user-select:none' onmouseup="this.innerHTML = '<p style=margin:0;height:90px>Event'"></div>
        <ul style=user-select:none onmousedown="held = event.target.parentNode"
        onmouseup="event.target.parentNode.after(held)"><li><div>Wash</div><li><div>Dry</div></ul>
        <svg onclick="c.setAttribute('fill', 'red')" style='position:fixed;left:300px;top:0'><circle id=c r=50 /></svg>"""  # noqa: E501
    agent.go(site.page(html))
    assert not act(agent, "drag", "text=Wash", to="text=Dry").error
    drawn = act(agent, "drag", x=50, y=40, to="50,80")
    assert not drawn.error and "Event" in drawn.text
    assert "it selected text" in act(agent, "drag", x=1, y=10, to="100,10").text
    assert "app_capture shows it" in act(agent, "click", x=310, y=10).text


def test_a_wait_can_be_a_pause_and_a_bare_number_is_not_taken_for_one(agent, site):
    agent.go(site.page("2 left"))
    began = time.monotonic()
    assert not act(agent, "wait", value="0.3s").error
    assert time.monotonic() - began >= 0.3
    assert "for a pause" in act(agent, "wait", value="2").text
    assert "at most 15s" in act(agent, "wait", value="60 s").text
