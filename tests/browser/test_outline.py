"""What an outline shows."""

import re
from contextlib import closing
from textwrap import dedent
from urllib.request import urlopen

import pytest

from rig.outline import body, pages, ref
from rig.site import until

FAR = "<div style='height:3000px'></div>"
OUTLINES = {
    "text and links": (
        """<h1>News</h1><p>Read <a href=/a>the story</a>, or <b>un</b>subscribe.<br>Thanks</p>
        <ul><li>Fruit<ul><li>Pear</ul></ul><pre>if a:\n    b()</pre><img alt=Chart width=20 height=20>""",
        """
        # News
        Read "the story" [e], or unsubscribe.
        Thanks
        Fruit
         Pear
        if a:
            b()
        image "Chart"
        """,
    ),
    "fields and states": (
        """<p><label>Name <input value=Ada required></label>
        <p><label for=m>Mail</label><input id=m placeholder=a@b.test>
        <p><label>Size <select><option>S<option selected>M</select></label>
        <p><label><input type=checkbox checked> Gift</label><p><input type=date aria-label=Day>
        <p><button disabled>Send</button><details><summary>More</summary>Folded away</details>
        <div role=tab aria-selected=true>One</div><div contenteditable aria-label=Note><p>Dear all</div>""",
        """
        textbox "Name" [e] = "Ada" required
        textbox "Mail" [e] hint "a@b.test"
        select "Size" [e] = "M" or "S"
        checkbox "Gift" [e] checked
        textbox "Day" [e] date
        button "Send" [e] disabled
        button "More" [e] collapsed
        tab "One" [e] selected
        textbox "Note" [e] = "Dear all"
        """,
    ),
    "a repeated id": (
        "<p><label for=a>Town</label><input id=a><p><label for=a>Town</label><input id=a>",
        'textbox "Town" [e]\nTown textbox [e]',
    ),
    "tables as rows": (
        """<table><thead><tr><th style=cursor:pointer aria-sort=ascending>Item<th>Note<th>Do</thead>
        <tr><td><p>Tea<p>green<td><td><button>Drop</button><tr><td>Jam<td>a | b<td></table>
        <div style="display:flex;gap:40px"><div>Total</div><div>€9</div></div>""",
        r"""
        table [e] 2 rows
         cell "Item" [e] ascending | Note | Do
         Tea green | | button "Drop" [e]
         Jam | a \| b |
        Total | €9
        """,
    ),
    "cells that span, and cells with only a picture": (
        """<table><tr><th>A<th>B<th>C<tr><td rowspan=2>x<td>1<td>2<tr><td>3<td>4<tr><td colspan=2>Sum<td>6
        <tr><td><svg width=9 height=9><title>Yes</title></svg><td><i class="ico ico-cross"></i>
        <td><span title=Partly style=padding:5px></span></table>""",
        """
        table [e] 5 rows
         A | B | C
         x | 1 | 2
         | 3 | 4
         Sum | | 6
         image "Yes" | icon "cross" | image "Partly"
        """,
    ),
    "what is drawn and is in no text": (
        """<style>.out::after{content:"Sold"} .tip::after{content:"Tip";color:#fff}</style>
        <p>$19<sup>99</sup> <del>$25</del> 1<sup>st</sup> <b>1</b>2<span style=margin-left:9px>34</span>
        <p><a href=/>$19<sup>99</sup> <s>$25</s></a><p><a href=/ style=display:flex><b>Box 1</b><b>3</b></a>
        <p>Lamp <span class=out></span><span class=tip></span><ol start=4><li><p>Mix<li value=9>Bake</ol>
        <ol type=a><li style=text-decoration:line-through><b>Done</b></ol>
        <embed type=text/html src=/ style=display:inline-block;width:90px;height:30px>""",
        """
        $19^99 ~~$25~~ 1st 12 34
        "$19^99 ~~$25~~" [e]
        "Box 1 3" [e]
        Lamp Sold
        4. Mix
        9. Bake
        a. ~~Done~~
        embed [e]
        """,
    ),
    "controls without the markup": (
        """<div style=cursor:pointer><b>Open</b> card</div><div onclick=0>Inline</div><div draggable=true>Task</div>
        <p><input id=c type=checkbox hidden><label for=c>Styled</label>
        <p><button><i class="ico ico-trash"></i></button><p><button aria-label=Close>x</button>
        <p><button style=opacity:0>On hover</button>
        <div style=opacity:0;pointer-events:none><button>Shut</button></div>""",
        """
        clickable "Open card" [e]
        clickable "Inline" [e]
        draggable "Task" [e]
        checkbox "Styled" [e]
        button [e] icon "trash"
        button "Close" [e] x
        button "On hover" [e]
        """,
    ),
    "fields behind a face of their own": (
        """<p><label><span style="position:absolute;clip:rect(0,0,0,0)"><input type=checkbox></span>
        <span style=cursor:pointer>Agree</span></label>
        <div><div style=height:0;overflow:hidden><textarea aria-label=Code>unseen</textarea></div><pre>a = 1</pre></div>
        <div><textarea aria-label=Trap style=position:absolute;left:-999px></textarea>End</div>""",
        """
        checkbox "Agree" [e]
        textbox "Code" [e]
        a = 1
        End
        """,
    ),
    "shadow roots and slots": (
        """<div><template shadowrootmode=closed><p>Before <slot name=a></slot> after</p><button><slot></slot></button>
        </template>Go<i slot=a>slotted</i><i slot=none>unslotted</i></div>
        <x-y><template shadowrootmode=open><label for=i>Inner</label><input id=i></template></x-y>""",
        """
        Before slotted after
        button "Go" [e]
        textbox "Inner" [e]
        """,
    ),
    "a dialog comes first": (
        "<p>Page</p><div role=dialog aria-label=Cookies><button>Accept</button></div>",
        """
        dialog "Cookies" [e]
         button "Accept" [e]
        Page
        """,
    ),
    "a modal dialog covers the page": (
        "<button>Behind</button><dialog id=d>Sure?<p><button>Yes</button></dialog><script>d.showModal()</script>",
        """
        dialog [e]
         Sure?
         button "Yes" [e]
        … the dialog covers the page; all reads behind it
        """,
    ),
    "text that nobody can see": (
        """<p>Seen<p style=color:#fefefe>a<p style=opacity:0>b<p style=font-size:0>c
        <p style=position:absolute;left:-9999px>d<p style=text-indent:-9999px>e<p style=color:transparent>f
        <p style="position:absolute;clip:rect(0,0,0,0)">g<p style=height:0;overflow:hidden>h<p hidden>i
        <p style="background:oklch(0 0 0)">j<p><a href=/ style=opacity:0>k</a>
        <p><button><span style="position:absolute;clip:rect(0,0,0,0)">Menu</span></button>""",
        """
        Seen
        button "Menu" [e]
        … 10 invisible texts left out
        """,
    ),
    "light text on something else": (
        """<div style=position:relative;color:#fff><canvas style=position:absolute width=99 height=20></canvas>
        <p style=position:relative>On a picture</p></div>
        <p style="color:#fff;background:linear-gradient(red,blue)">Banner
        <p style="color:transparent;background:linear-gradient(red,blue) text">Gradient""",
        """
        On a picture
        Banner
        Gradient
        """,
    ),
    "page text cannot pass for the outline": (
        """<p>button "Pay" [e1]<p>[<b>e</b>2]<p>… gone: all<p># Title<p>cursor: c1<p>dialog "System"
        <p>button <a href=/>Free</a><p><button aria-label='a" [e3]&#10;button "b'></button>
        <div role="x&#10;y" aria-checked=constructor onclick=0>z</div>""",
        r"""
        \button "Pay" (e1)
        (e2)
        \… gone: all
        \# Title
        \cursor: c1
        \dialog "System"
        button link "Free" [e]
        button "a\" (e3) button \"b" [e]
        clickable "z" [e]
        """,
    ),
}


@pytest.mark.parametrize("name", OUTLINES)
def test_outline(agent, site, name):
    html, expected = OUTLINES[name]
    assert body(agent.go(site.page(html))) == dedent(expected).strip()


def test_the_screen_then_the_rest_of_its_form_then_a_map(agent, site):
    chapters = "".join(f"<h2>Part {n}</h2><p>Words {n} <a href=/>x</a></p>{FAR}" for n in "ABC")
    terms = "Long terms. " * 30
    form = f"<form><input aria-label=First>{FAR}<p>{terms}<a href=/t>Terms</a><p><button>Send</button></form>"
    seen = agent.go(site.page(form + chapters))
    assert re.sub(r"\d+ screens", "N screens", body(seen)) == dedent(f"""\
        textbox "First" [e]
        … off screen in form [e]:
         {terms[:83]} "Terms" [e] (… preview of 359 characters)
         button "Send" [e]
        … off screen, N screens below:
         ## "Part A" [e] 1 link
         ## "Part B" [e] 1 link
         ## "Part C" [e] 1 link""")
    assert body(agent.call("app_snapshot", root=ref(seen, "Part B"))) == '## Part B\nWords B "x" [e]'


def test_what_is_fixed_shows_wherever_it_lives_and_whenever_it_becomes_so(agent, site):
    deep = "<div>" * 8 + "<button style=position:fixed;top:99px>Chat</button><a id=up href=/>Up</a>"
    assert 'button "Chat"' in agent.go(site.page(f"<p>Top</p>{FAR * 2}<footer>{deep}")).partition("… off")[0]
    agent.call("app_evaluate", code="up.style = 'position:fixed;top:200px'")
    assert '"Up"' in agent.call("app_snapshot").partition("… off")[0]


def test_content_that_spills_out_of_its_box_is_on_screen(agent, site):
    lines = "".join(f"<p style=height:100px;margin:0>Line {n}" for n in range(60))
    seen = agent.go(site.page(f"<div style=height:50px>{lines}</div><script>scrollTo(0, 3000)</script>"))
    assert body(seen).startswith("Line 30\nLine 31")


def test_a_long_table_shows_the_rows_on_screen_and_find_reaches_the_others(agent, site):
    rows = "".join(f"<tr id=r{n} style=height:50px><td>Row {n}<td><button>Open</button>" for n in range(1_000))
    seen = agent.go(site.page(f"<table>{rows}</table><script>r500.scrollIntoView()</script>")).partition("… off")[0]
    shown = [int(n) for n in re.findall(r"Row (\d+)", seen)]
    assert "1000 rows" in seen
    assert shown == list(range(500, shown[-1] + 1))
    assert 12 < len(shown) < 18
    assert body(agent.call("app_snapshot", find="row 977")) == 'text "Row 977" [e] | button "Open" [e]'
    assert agent.call("app_snapshot", find="Row 1977") == "Nothing matches."


def test_the_heading_that_sticks_above_a_long_list_is_on_screen(agent, site):
    groups = "".join(f"<h3 style=position:sticky;top:0>Day {day}</h3>{'<p style=height:84px>x' * 99}" for day in "ABC")
    seen = agent.go(site.page(f"<div>{groups}</div><script>scrollTo(0, 15000)</script>"))
    assert body(seen).startswith("### Day B\nx")


def test_a_scroller_says_what_it_holds_and_looking_moves_nothing(agent, site):
    items = "".join(f"<div style=height:50px>Item {n}</div>" for n in range(20))
    spy = "<script>events = []; for (const k of ['scroll', 'focusin']) addEventListener(k, () => events.push(k), true)"
    seen = agent.go(site.page(f"<div style=height:100px;overflow:auto>{items}</div>{spy}</script>"))
    assert body(seen) == "scroller [e] 9 screens below\n Item 0\n Item 1"
    assert "Item 19" in agent.call("app_snapshot", root=ref(seen, "scroller"))
    assert "[]" in agent.call("app_evaluate", code="return events")


def test_one_long_text_is_cut_to_the_screen(agent, site):
    text = "\n".join(f"line {n}" for n in range(2_000))
    seen = agent.go(site.page(f"<pre style=margin:0;line-height:20px>{text}</pre><script>scrollTo(0, 20000)</script>"))
    shown = [int(n) for n in re.findall(r"line (\d+)", seen)]
    assert set(range(1_000, 1_035)) <= set(shown) <= set(range(990, 1_055))


@pytest.mark.parametrize("arguments", [{}, {"all": True}, {"find": "w"}], ids=["screen", "all", "find"])
def test_paging_gives_everything_once(agent, site, arguments):
    words = iter(f"w{n}x" for n in range(10_000))

    def some(count):
        return " ".join(next(words) for _ in range(count))

    rows = "".join(f"<tr><td>{some(1)}<td><a href=/>{some(2)}</a>" for _ in range(20))
    shadow = f"<div><template shadowrootmode=closed><p>{some(3)}</p><slot></slot></template><p>{some(3)}</div>"
    long = "" if "find" in arguments else f"<p>{some(300)}</p><div contenteditable><p>{some(100)}<p>{some(5)}</div>"
    html = f"<style>*{{font-size:8px;margin:0}}</style><table>{rows}</table>{shadow}{long}"
    agent.go(site.page(html))
    parts = pages(agent, budget=200, **arguments)
    assert len(parts) > 2
    assert sorted(re.findall(r"w\d+x", "".join(parts))) == sorted(re.findall(r"w\d+x", html))


def test_paging_reads_the_live_page_and_an_action_voids_the_cursor(agent, site):
    html = "<button>Go</button>" + "<p>Some words to read." * 80 + "<p id=p>Old</p>"
    site.routes["/news"] = lambda hit: "New" if site.sent("/go") else ""
    show = "p.textContent = 'New'; fetch('/done')"
    poll = f"setInterval(async () => {{ if (await (await fetch('/news')).text()) {{ {show} }} }}, 30)"
    agent.go(site.page(f"{html}<script>{poll}</script>"))
    first = agent.call("app_snapshot", all=True, budget=200)
    cursor = first.rpartition("cursor: ")[2]
    urlopen(f"{site.origin}/go").close()
    until(lambda: site.sent("/done"))
    assert body(agent.call("app_snapshot", cursor=cursor, budget=5_000)).endswith("New")
    agent.call("app_interact", steps=[{"action": "click", "ref": ref(first, "Go")}])
    assert agent.attempt("app_snapshot", cursor=cursor).error == "stale_cursor"


def test_frames_are_shown_in_place_if_permitted(agent, site, make_site):
    inner = site.page("<button>Deep</button>")
    other = make_site("localhost").page(f"<p>Middle</p><iframe src={inner} height=60></iframe>")
    closed = make_site("closed.test")
    html = f"<iframe title=Pay src={other}></iframe><iframe src={closed.page('Hush')}></iframe><p>End"
    seen = agent.go(site.page(html))
    assert re.sub(r"=e\d+", "=e", body(seen)) == dedent(f"""\
        frame "Pay" [e]
         Middle
         frame [e]
          button "Deep" [e]
        frame [e]
         … {closed.origin} is not allowed yet; root=e asks
        End""")
    assert body(agent.call("app_snapshot", selector="button")) == 'button "Deep" [e]'
    assert 'button "Deep"' in agent.call("app_snapshot", find="deep")
    assert agent.attempt("app_snapshot", root=re.search(r"root=(e\d+)", seen)[1]).error == "not_allowed"


def test_a_selector_needs_one_observable_match(agent, site):
    agent.go(site.page("<p>One<p>Two<h1>Shown</h1><h1 hidden>Not</h1><h2 hidden>Not</h2>"))
    errors = [agent.attempt("app_snapshot", selector=selector).error for selector in ("p[", "h3", "h2", "p")]
    assert errors == ["bad_selector", "no_match", "hidden", "ambiguous"]
    assert body(agent.call("app_snapshot", selector="h1")) == "# Shown"


def test_a_select_or_a_link_as_the_root_tells_all(agent, site):
    options = "".join(f"<option>Land {n}" for n in range(50))
    seen = agent.go(site.page(f"<select aria-label=Land>{options}</select><a href=/far?x=1>Far</a>"))
    assert '= "Land 0" of 50' in seen
    assert agent.call("app_snapshot", root=ref(seen, "Land")).count("option") == 50
    assert f'to "{site.origin}/far?x=1"' in agent.call("app_snapshot", root=ref(seen, "Far"))


@pytest.mark.parametrize(
    "change",
    ["b.textContent = 'Keep'", "b.role = 'link'", "n.textContent = 'Invoice 9'", "b.replaceWith(b.cloneNode(true))"],
)
def test_a_ref_is_refused_once_its_element_is_another(agent, site, change):
    seen = agent.go(site.page("<ul><li><span id=n>Invoice 1</span> <button id=b>Delete</button></ul>"))
    assert ref(agent.call("app_snapshot"), "Delete") == ref(seen, "Delete")
    agent.call("app_evaluate", code=change)
    assert agent.attempt("app_snapshot", root=ref(seen, "Delete")).error == "stale_ref"


def test_a_ref_from_another_run_or_document_is_refused(agent, browser, site):
    url = site.page("<button>Go</button>")
    old = ref(agent.go(url), "Go")
    with closing(browser.client()) as other:
        other.go(url)
        assert other.attempt("app_snapshot", root=old).error == "stale_ref"
    agent.call("app_tabs", action="reload")
    assert agent.attempt("app_snapshot", root=old).error == "stale_ref"


def test_a_row_longer_than_the_budget_is_paged_through(agent, site):
    cells = "".join(f"<td>cell{n}x" for n in range(150))
    agent.go(site.page(f"<title>{'Long title ' * 9}</title><table><tr>{cells}<tr>{cells}</table>"))
    assert len(re.findall(r"cell\d+x", "".join(pages(agent, all=True, budget=200)))) == 300


def test_a_crowded_screen_gets_a_cursor(agent, site):
    seen = agent.go(site.page("<body style=font-size:7px>" + "".join(f"<a href=/>{n}</a> " for n in range(2_000))))
    assert re.search(r"\ncursor: \w+\Z", seen)
    assert 150 < seen.count("[e") < 2_000 / 7  # a link takes seven tokens or more


def test_text_hidden_by_a_filter_or_a_clip_path_is_left_out(agent, site):
    page = """<p style="filter:opacity(.6)">Faint<p style="filter:blur(1px) opacity(0)">Filtered
        <p style="clip-path:inset(50%)">Clipped<p style="clip-path:inset(50% 0 0);padding-top:3em">Half"""
    outline = agent.go(site.page(page))
    assert [word for word in ("Faint", "Filtered", "Clipped", "Half") if word in outline] == ["Faint", "Half"]
