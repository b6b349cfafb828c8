"""The report that follows an action."""

from rig.outline import body, ref

FAR = "<div style='height:3000px'></div>"


def after(agent, target, action="click", **step):
    """The report's lines."""
    result = agent.call("app_interact", steps=[{"action": action, "ref": target, **step}])
    return body(result[result.index("<data") :]) if "<data" in result else result.splitlines()[-1]


def click_go(agent, site, script, html=""):
    return after(agent, ref(agent.go(site.page(f'<p><button onclick="{script}">Go</button></p>{html}')), "Go"))


def test_only_new_lines_are_reported(agent, site):
    assert click_go(agent, site, "n.textContent = 'Count 2'", "<p>Same<p id=n>Count 1") == "Count 2"


def test_nothing_changed_is_said(agent, site):
    assert "Nothing changed" in click_go(agent, site, "")


def test_a_dialog_is_reported_when_it_opens_and_the_page_is_not_repeated_when_it_closes(agent, site):
    html = "<button onclick=d.showModal()>Open</button><p>Page<dialog id=d aria-label=Ask><p>Sure?"
    seen = agent.go(site.page(f"{html}<p><button onclick=d.close()>No</button></dialog>"))
    opened = agent.call("app_interact", steps=[{"action": "click", "ref": ref(seen, "Open")}])
    assert body(opened).endswith('dialog "Ask" [e]\n Sure?\n button "No" [e]')
    assert after(agent, ref(opened, "No")) == '… gone: dialog "Ask"'


def test_a_removed_row_is_gone(agent, site):
    html = "<table><tr id=r><td>Tea<td>2<tr><td>Jam<td>3</table>"
    assert click_go(agent, site, "r.remove()", html).endswith('… gone: "Tea | 2"')


def test_a_message_off_screen_is_reported(agent, site):
    report = click_go(agent, site, "m.textContent = 'Postcode is missing'", f"{FAR}<p id=m role=alert></p>")
    assert report == "… changed off screen:\n alert:\n  Postcode is missing"


def test_what_changes_later_comes_with_the_next_result(agent, site):
    seen = agent.go(site.page("<button>Go</button><p id=p>Saving"))
    agent.call("app_evaluate", code="p.textContent = 'Saved'")
    assert after(agent, ref(seen, "Go")) == "Saved"


def test_a_filled_value_is_not_repeated_but_its_effects_are(agent, site):
    seen = agent.go(site.page("<input aria-label=Name placeholder=Who oninput='p.textContent=value.length'><p id=p>"))
    assert after(agent, ref(seen, "Name"), "fill", value="Ada") == "3"


def test_a_change_in_a_frame_is_reported_under_it(agent, site):
    inner = site.page("<button onclick=\"p.textContent='Done'\">Go</button><p id=p>")
    assert (
        after(agent, ref(agent.go(site.page(f"<iframe title=F src={inner}></iframe>")), "Go")) == 'frame "F" [e]\n Done'
    )


def test_a_new_order_is_reported(agent, site):
    html = "<h2>To do</h2><p id=a>Wash<p>Dry<h2 id=b>Done</h2><p>Shop<p>Cook"
    assert click_go(agent, site, "b.after(a)", html) == "… now in this order:\n## To do\nDry\n## Done\nWash"
