"""Patterns from admin sites, trackers and notebooks that once misled a model or cost it calls."""

import re

import pytest

from rig.outline import body, ref


def do(agent, *steps):
    return agent.call("app_interact", steps=list(steps))


@pytest.mark.parametrize(
    ("present", "reach"), [("{} ", 9), ("<span>{}</span>", 2), ("<a class=is-active href=#>{}</a>", 9)]
)
def test_a_table_is_followed_through_bare_page_numbers(agent, site, present, reach):
    def strip(page):
        first = (page - 1) // reach * reach + 1
        last = min(first + reach - 1, 4)
        links = [present.format(n) if n == page else f"<a href=/p{n}>{n}</a> " for n in range(first, last + 1)]
        return "".join(links) + f"<a href=/p{last + 1}>…</a>" * (last < 4)

    years = "<p><a href=/y>2020</a> <a href=/y>2021</a></p>"
    for page in (4, 3, 2, 1):
        rows = "".join(f"<tr><td>Book {page}{n}<td>{n}" for n in range(3))
        url = site.page(f"{years}<table><tr><th>Title<th>Stock{rows}</table><p class=s>{strip(page)}</p>", f"/p{page}")
    agent.go(url)
    first = agent.call("app_extract", **{"as": "table"})
    assert "complete: no" in first
    whole = agent.call("app_extract", **{"as": "table", "next": re.search(r"next=(e\d+)", first)[1]})
    assert "12 rows" in whole and "Book 42" in whole and "complete: yes" in whole
    assert "next=" not in agent.call("app_extract", **{"as": "table"})


def test_select_types_in_the_search_box_that_a_list_opens(agent, site):
    page = """<input aria-label=Other id=other><div role=combobox aria-label=Author aria-expanded=false id=c
        onclick="p.hidden = false; c.ariaExpanded = true; show('')">None</div>
        <div hidden id=p style="position:absolute;top:200px"><input oninput="setTimeout(show, 100, value)">
        <ul role=listbox id=l onclick="c.textContent = event.target.textContent; p.hidden = true"></ul></div><script>
        const names = Array.from({length: 50}, (_, n) => `Author ${n}`);
        const show = (text) => l.innerHTML =
          names.filter((name) => name.includes(text)).slice(0, 3).map((name) => `<li role=option>${name}`).join("");
        </script>"""
    seen = agent.go(site.page(page))
    assert "read back" not in do(agent, {"action": "select", "ref": ref(seen, "Author"), "value": "Author 37"})
    assert body(agent.call("app_snapshot")).startswith('textbox "Other" [e]\ncombobox "Author" [e] = "Author 37"')


def test_select_leaves_the_fields_of_the_page_alone(agent, site):
    page = """<div style="position:absolute"><input aria-label=Other><div role=combobox aria-label=Size
        onclick="l.hidden = false">None</div><ul hidden id=l role=listbox><li role=option>Small</ul></div>"""
    step = {"action": "select", "ref": ref(agent.go(site.page(page)), "Size"), "value": "Huge"}
    assert agent.attempt("app_interact", steps=[step]).error == "no_option"
    assert "Huge" not in agent.call("app_snapshot")


def test_a_loading_sign_is_waited_out(agent, site):
    script = "o.textContent = 'Searching…'; setTimeout(() => o.textContent = 'Found', 250)"
    seen = agent.go(site.page(f'<button onclick="{script}">Go</button><p id=o>'))
    assert "Found" in do(agent, {"action": "click", "ref": ref(seen, "Go")})


def test_fill_goes_to_the_field_that_a_click_opened(agent, site):
    page = """<p ondblclick="i.hidden = false; i.focus()">bread</p>
        <input id=i hidden value=bread onchange="o.append('Kept ' + value)"><p id=o>"""
    agent.go(site.page(page))
    fill = {"action": "fill", "value": "rye"}
    assert "Kept rye" in do(agent, {"action": "double_click", "selector": "p[ondblclick]"}, fill)
    assert agent.attempt("app_interact", steps=[fill | {"selector": "#i"}, fill]).error == "bad_arguments"


def test_a_popup_that_closes_itself_leads_back_to_its_opener(agent, site):
    popup = site.page("""<button onclick="opener.o.append('Picked Ines'); window.close()">Pick</button>""")
    seen = agent.go(site.page(f"""<button onclick="window.open('{popup}')">Add</button><p id=o>"""))
    told = do(agent, {"action": "click", "ref": ref(seen, "Add")}, {"action": "wait"})
    seen = agent.call("app_tabs", action="switch", tab=re.search(r"opened: (t\d+)", told)[1])
    assert "Picked Ines" in do(agent, {"action": "click", "ref": ref(seen, "Pick")})
    assert 'button "Add"' in agent.call("app_snapshot")


def test_a_popup_on_screen_is_not_also_reported_as_off_it(agent, site):
    popup = "<div style=position:absolute;top:90px><p style=position:absolute>Choices</p></div>"
    script = f"document.body.insertAdjacentHTML('beforeend', '{popup}')"
    seen = agent.go(site.page(f'<button onclick="{script}">Go</button>'))
    assert do(agent, {"action": "click", "ref": ref(seen, "Go")}).count("Choices") == 1


def test_an_editor_keeps_its_lines_and_their_indentation(agent, site):
    page = """<div contenteditable style=white-space:pre><div>a,b</div><div>1,2</div></div>
        <div contenteditable style=white-space:pre><div>if x:</div><div>    <span>pass</span></div></div>
        <pre><span>try:</span>\n  <span>go()</span></pre>"""
    lines = ["textbox [e]", " a,b", " 1,2", "textbox [e]", " if x:", "     pass", "try:", "  go()"]
    assert body(agent.go(site.page(page))).splitlines() == lines


def test_controls_without_words_say_what_they_are(agent, site):
    seen = body(agent.go(site.page("<meta charset=utf-8><input type=password><p><a href=/x title=Edit>✏️</a>")))
    assert seen == 'textbox [e] password\n"Edit ✏️" [e]'


def test_items_that_take_turns_at_the_focus_keep_their_refs(agent, site):
    turn = "for (const s of document.querySelectorAll('span')) s.role = s === event.target ? 'button' : null"
    page = f"""<ul onclick="{turn}"><li><span role=button tabindex=0>data</span>
        <li><span tabindex=-1 style=overflow:hidden>old.txt</span></ul>"""
    seen = agent.go(site.page(page))
    do(agent, *({"action": "click", "ref": ref(seen, name)} for name in ("old.txt", "data")))
    assert 'button "data"' in agent.call("app_snapshot")


def test_an_application_that_starts_blank_is_given_time_to_draw(agent, site):
    site.routes["/start.js"] = "setTimeout(() => document.body.append('Ready'), 300)"
    assert "Ready" in agent.go(site.page("<body><script src=/start.js></script>"))


def test_the_yes_of_a_dialog_about_deleting_is_confirmed_once(agent, browser, make_site):
    shop = make_site("shop.test")
    browser.user.allow(shop.origin, "act")
    page = """<button id=icon onclick=d.show()>×</button><button id=named onclick=d.show()>Delete</button>
        <dialog id=d>Delete invoice 7? <button id=no onclick=d.close()>No</button>
        <button id=yes onclick="o.append('Gone')">Yes</button></dialog><p id=o>"""
    agent.go(shop.page(page))
    icon, named, no, yes = ({"action": "click", "selector": f"#{name}"} for name in ("icon", "named", "no", "yes"))
    refused = agent.attempt("app_interact", steps=[icon, no, icon, yes])
    assert refused.error == "not_allowed" and "4. click failed" in refused.text and "Gone" not in refused.text
    do(agent, no)
    agent.answer = lambda card: "once"
    asked = len(agent.cards)
    assert "Gone" in do(agent, named, yes)
    assert len(agent.cards) == asked + 1
