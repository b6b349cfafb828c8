"""`app_extract` in a real browser."""

import json
import re
from pathlib import Path

import openpyxl
import pytest

from rig.grids import HEADER, all_rows, feed, feed_cards, guessing_grid, html_table, row_at, sliding_grid, virtual_grid
from rig.pages import evaluate, extract, name_of, open_as_user, ref_of
from rig.pdfs import pdf_of
from rig.site import until
from tabhand_core.browser.extraction.harvest import Harvest
from tabhand_core.protocol.extraction import Rows


def markdown(agent, **arguments):
    return agent.call("app_extract", **{"as": "markdown"}, **arguments)


def plain_table(numbers):
    rows = "".join("<tr><td>" + "<td>".join(row_at(n)) for n in numbers)
    return f"<table><tr><th>{'<th>'.join(HEADER)}{rows}</table>"


def test_spans_and_stacked_headers(agent, site):
    agent.go(
        site.page("""<table><tr><td>small<td>one</table><table><thead>
        <tr><th colspan=3>Sales<tr><th rowspan=2>Region<th colspan=2>2024<tr><th>Q1 ▲<th>Q2</thead>
        <tr><td rowspan=2>North<td>1<td>two<br>lines<tr><td colspan=2>closed<tr hidden><td>a<td>b<td>c
        <tr><td><img alt=South src=x width=20 height=20><td><input value=7><td><input type=checkbox checked>
        <tfoot><tr><th>Total<td>8<td></table>""")
    )
    rows, text = extract(agent)
    assert rows == [
        ["Region", "2024 / Q1", "2024 / Q2"],
        ["North", "1", "two\nlines"],
        ["North", "closed", "closed"],
        ["South", "7", "true"],
        ["Total", "8", ""],
    ]
    assert "complete: yes" in text


def test_no_format_holds_a_formula(agent, site):
    agent.go(site.page("<table><tr><th>=A<th>N<th>Zip<tr><td>=1+1<td>-5.50<td>007<tr><td>@x<td>3<td>1</table>"))
    assert extract(agent)[0] == [["'=A", "N", "Zip"], ["'=1+1", "-5.50", "007"], ["'@x", "3", "1"]]
    row = openpyxl.load_workbook(extract(agent, "work/t.xlsx")[0]).active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), (-5.5, "n"), ("007", "s")]
    assert json.loads(extract(agent, "work/t.json")[0].read_bytes())[0] == {"=A": "=1+1", "N": "-5.50", "Zip": "007"}
    assert "=1+1,-5.50,007" in agent.call("app_extract", **{"as": "table"})
    for path in ("../t.csv", "attachments/t.csv", "work/t.exe"):
        assert agent.attempt("app_extract", **{"as": "table", "to": path}).error == "bad_path"


UNSEEN = """<span hidden>LEAK</span><span style="color: white">LEAK</span><span style="opacity: 0">LEAK</span>
<span style="position: absolute; left: -9999px">LEAK</span><span style="font-size: 0">LEAK</span>
<span data-tabhand-omit>LEAK</span><span data-tabhand-sensitive>LEAK</span><input type=password value=LEAKY1>
4111 1111 1111 1111 kept-stored-value"""


def test_files_hold_nothing_that_a_snapshot_would_not(browser, agent, site):
    browser.user.cli("secret", "set", "extracted", "--site", "http://bank.test", stdin="kept-stored-value")
    prose = "<p>" + "The harbour was dredged in spring, and the ferries came back. " * 8
    agent.go(
        site.page(f"""<article><h1>Harbour</h1>{prose}<p>Seen {UNSEEN}</p>{prose}</article>
        <table><tr><th>A<th>B<tr><td>Seen<td>{UNSEEN}<tr><td data-tabhand-omit>LEAK<td>b
        <tr data-tabhand-omit><td>LEAK<td>LEAK</table>
        <ul id=cards>{f"<li><h3>Seen</h3><p>text {UNSEEN}</p>" * 4}</ul>""")
    )
    table, _ = extract(agent, selector="table")
    assert table[2:] == [["", "b"]]
    article = Path(re.search("file: (.*)", markdown(agent, to="work/a.md"))[1]).read_text()
    for text in (str(table), str(extract(agent, selector="#cards")[0]), article):
        assert "Seen" in text and "•••" in text and "{{secret:extracted}}" in text
        assert not re.search("LEAK|4111|kept-stored", text)


def test_one_hidden_cell_in_a_huge_table_stays_hidden(agent, site):
    hiding = "<style>tr:nth-child(2001) td + td { opacity: 0 } [href='/order/2002'] { font-size: 0 }</style>"
    agent.go(site.page(hiding + html_table(2_100)))
    expected = all_rows(2_100)
    expected[2001][1:], expected[2003][0] = ["", ""], ""
    rows, text = extract(agent)
    assert rows == expected
    assert "complete: yes" in text and len(text) < 600


@pytest.mark.parametrize("kind", [{}, {"numbered": False}, {"late": 60}], ids=str)
def test_virtual_rows_are_exact_with_their_duplicates(agent, site, kind):
    agent.go(site.page(virtual_grid(170, **kind) + "<script>view.scrollTop = 900</script>"))
    rows, text = extract(agent)
    assert rows == all_rows(170)
    assert "complete: yes" in text
    assert evaluate(agent, "return view.scrollTop") == 900
    assert "170" in str(agent.notices)


def test_a_list_that_guesses_after_a_long_scroll(agent, site):
    agent.go(site.page(guessing_grid(40)))
    rows, text = extract(agent)
    assert rows[1:] == [[f"No {n}", str(n * 7)] for n in range(40)]
    assert "complete: yes" in text


def test_a_grid_that_numbers_only_the_columns_that_it_has_drawn(agent, site):
    agent.go(site.page(sliding_grid(11, 3)))
    rows, text = extract(agent)
    assert rows == [[f"Column {c}" for c in range(11)], *([f"{r}:{c}" for c in range(11)] for r in range(3))]
    assert "complete: yes" in text


@pytest.mark.parametrize(("ending", "complete"), [("", "yes"), ((500, {}, ""), "no")], ids=["to its end", "failing"])
def test_a_feed_loads_in_a_hidden_tab(browser, agent, site, ending, complete):
    site.routes["/more"] = lambda hit: feed_cards(at, at + 5) if (at := int(hit.query["from"])) < 50 else ending
    open_as_user(browser, url := site.page(feed(5)))
    rows, text = extract(agent, tab=name_of(agent, url))
    assert rows[1:] == [[f"Lamp {n}", f"{n} kr"] for n in range(50)]
    assert site.hits[-1].query == {"from": "50"}
    assert f"complete: {complete}" in text


def test_a_list_that_stops_short_or_is_cut_is_not_complete(agent, site):
    agent.go(site.page(virtual_grid(90, ends_at=70)))
    rows, text = extract(agent)
    assert rows == all_rows(70) and "complete: no" in text and "90 rows" in text
    rows, text = extract(agent, limit=30)
    assert rows == all_rows(30) and "complete: no" in text


def test_closing_the_run_stops_the_scrolling_and_writes_nothing(browser, site):
    agent = browser.client()
    tell = "<script>view.addEventListener('scroll', () => view.scrollTop || fetch('/back'))</script>"
    agent.go(site.page(virtual_grid(50_000) + tell))
    call = {"name": "app_extract", "arguments": {"as": "table", "to": "work/cancelled.csv"}}
    agent.socket.send(json.dumps({"jsonrpc": "2.0", "id": 99, "method": "tools.call", "params": call}))
    while "of 50,000 rows" not in str(agent.receive()):
        pass
    agent.close()
    until(lambda: site.sent("/back"), what="the return to the top")
    assert not list(browser.user.home.root.rglob("*cancelled.csv*"))


def test_cards_become_columns_and_more_load_on_scroll(agent, site):
    def cards(start):
        return "".join(
            f"<div class=card style='height: 300px'><h3><a href='/p/{n}'>Lamp {n}</a></h3>"
            f"{'<b class=badge>Sale</b>' * (n == 4)}<span class=price>{n} kr</span></div>"
            for n in range(start, start + 6)
        )

    site.routes["/more"] = cards(6)
    agent.go(
        site.page(f"""<nav>{"<a href=/>A menu item</a>" * 9}</nav><div class=shop id=shop>{cards(0)}</div><script>
        onscroll = async () => {{ if (scrollY < 900) return; onscroll = null;
          shop.insertAdjacentHTML("beforeend", await (await fetch("/more")).text()) }}</script>""")
    )
    rows, text = extract(agent)
    assert rows[0] == ["title", "badge", "price", "link"]
    assert rows[1:] == [[f"Lamp {n}", "Sale" * (n == 4), f"{n} kr", f"{site.origin}/p/{n}"] for n in range(12)]
    assert "complete: yes" in text


def test_links_are_followed_with_leave_to_read_until_another_site(browser, agent, make_site):
    shop, other = make_site("paged.test"), make_site("elsewhere.test")
    browser.user.allow(shop.origin, "read")
    away = other.page(plain_table([900]))
    for page, after in enumerate(["/1", "/2", away]):
        shop.page(f"{plain_table(range(page * 3, page * 3 + 3))}<a href='{after}'>Next</a>", f"/{page}")
    agent.go(f"{shop.origin}/0")
    rows, text = extract(agent)
    assert rows == all_rows(3) and "complete: no" in text
    rows, text = extract(agent, next=re.search(r"next=(e\d+)", text)[1])
    assert rows == all_rows(9)
    assert "complete: no" in text and "not_allowed" in text


PAGER = """<div id=box></div><button id=more onclick="page++; setTimeout(draw, 80)">{}</button><script>let page = 0;
const pages = {}; function draw() {{ box.innerHTML = pages[page]; more.disabled = page == 2 }} draw()</script>"""


def test_a_button_needs_leave_to_act_and_must_be_harmless(browser, agent, site, make_site):
    pages = json.dumps([plain_table(range(start, min(start + 4, 10))) for start in (0, 4, 8)])
    rows, text = extract(agent, next=ref_of(agent.go(site.page(PAGER.format("On", pages))), "On"))
    assert rows == all_rows(10) and "complete: yes" in text
    rows, text = extract(agent, next=ref_of(agent.go(site.page(PAGER.format("Delete", pages))), "Delete"))
    assert rows == all_rows(4) and "bad_target" in text and evaluate(agent, "return page") == 0
    readable = make_site("readable.test")
    browser.user.allow(readable.origin, "read")
    agent.answer = lambda card: "once"
    view = agent.go(readable.page(PAGER.format("On", pages)))
    agent.answer = None
    rows, text = extract(agent, next=ref_of(view, "On"))
    assert rows == all_rows(4) and "complete: no" in text and "not_allowed" in text


@pytest.mark.parametrize(
    "pager",
    [
        "more.textContent = page ? 'Show more rows' : 'Load more'",
        "more.onclick = () => page ? fetch('/fails') : draw(page++)",
    ],
    ids=["renamed", "failing after a short page"],
)
def test_a_pager_that_gives_out_early_is_no_end(agent, site, pager):
    site.routes["/fails"] = (500, {}, "")
    pages = json.dumps([plain_table(range(4)), plain_table(range(4, 7)), plain_table([7])])
    page = PAGER.format("Load more", pages).replace("more.disabled", f"{pager}; more.disabled")
    rows, text = extract(agent, next=ref_of(agent.go(site.page(page)), "Load more"))
    assert rows == all_rows(7) and "complete: no" in text


@pytest.mark.parametrize(
    ("pager", "complete"),
    [
        ("<a href=/2>‹ Previous</a>", "no"),
        ("<a href=/1>1</a> <a href=/2>2</a> <b>3</b>", "no"),
        ("Page 3 of 3", "no"),
        ("<button disabled>Previous</button> Page 1 of 1", "yes"),
    ],
)
def test_the_last_page_alone_is_not_the_table(agent, site, pager, complete):
    agent.go(site.page(f"{plain_table(range(3))}<p>{pager}"))
    assert f"complete: {complete}" in extract(agent)[1]


@pytest.mark.parametrize(
    ("later", "count", "doubtful"),
    [("a:1 b:1 c:1", 3, False), ("a:2 b:1 c:1", 3, False), ("c:3 d:4 e:5", 5, False), ("a:2 b:2 c:1", 5, True)],
    ids=["more", "more and a live cell", "a longer page", "all changed"],
)
def test_rows_that_stay_when_more_are_loaded_are_not_doubled_unsaid(later, count, doubtful):
    harvest, columns = Harvest(), [{"key": name, "name": name} for name in ("Name", "Age")]
    for text in ("a:1 b:1", later):
        rows = [row.split(":") for row in text.split()]
        harvest.add(Rows(columns=columns, named=True, cards=False, rows=rows, more=False, footer=[], doubts=[]))
    assert (len(harvest.rows), bool(harvest.gaps)) == (count, doubtful)


def test_a_frame_is_read_only_with_its_own_permission(agent, site, make_site):
    frame = "<iframe width=600 height=300 src='{}'></iframe>"
    agent.go(site.page(frame.format(make_site("localhost").page(plain_table(range(3))))))
    assert extract(agent)[0] == all_rows(3)
    agent.go(site.page(frame.format(make_site("closed.test").page(plain_table(range(3))))))
    assert agent.attempt("app_extract", **{"as": "table"}).error == "no_table"
    assert agent.attempt("app_extract", **{"as": "table", "selector": "iframe"}).error == "not_allowed"


def test_an_article_is_markdown_without_the_site_around_it(agent, site):
    prose = "<p>" + "Tides follow the moon, and the harbour follows the tides. " * 10
    agent.go(
        site.page(f"""<title>Tides</title><nav><a href=/>Home</a> <a href=/shop>Shop</a></nav><article><h1>Tides</h1>
        {prose}<h2>Tables</h2><p>See <a href=/chart>the chart</a> and <em>wait</em>.</p><pre><code>a\n  b</code></pre>
        {prose}</article><footer>Imprint</footer>""")
    )
    text = markdown(agent)
    for part in ("# Tides", "## Tables", f"[the chart]({site.origin}/chart)", "*wait*", "a\n  b"):
        assert part in text
    assert "Imprint" not in text and "Imprint" in markdown(agent, selector="body")


def test_a_pdf_in_a_tab(agent, site):
    site.routes["/paper.pdf"] = (200, {"Content-Type": "application/pdf"}, pdf_of("First words", "Last words"))
    assert "app_extract" in agent.go(f"{site.origin}/paper.pdf")
    assert "[Page 1]\nFirst words\n\n[Page 2]\nLast words" in markdown(agent)


def test_a_download_is_read_and_uploaded_elsewhere(browser, agent, site, make_site):
    content = "Export\r\n\r\nname;town\r\nAnn;Køge\r\n".encode("utf-8-sig")
    site.routes["/people.csv"] = (200, {"Content-Disposition": "attachment; filename=people.csv"}, content)
    agent.go(site.page("<a href=/people.csv>Export</a>"))
    told = agent.call("app_interact", steps=[{"action": "click", "selector": "a"}])
    found = until(lambda: re.search(r"downloads/people.*\.csv", told + agent.call("app_snapshot")))
    assert "name,town\nAnn,Køge" in agent.call("workspace_read_file", path=found[0])
    other = make_site("upload.test")
    browser.user.allow(other.origin, "act")
    agent.answer = lambda card: "once"
    agent.go(other.page("<input type=file onchange=\"fetch('/in', {method: 'POST', body: this.files[0]})\">"))
    agent.cards.clear()
    agent.call("app_interact", steps=[{"action": "upload", "selector": "input", "value": found[0]}])
    assert until(lambda: other.sent("/in"))[0].body == content
    assert site.origin in str(agent.cards)
