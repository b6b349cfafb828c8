"""A secret of each kind is planted, and every tool is turned on it."""

import json
from urllib.parse import quote

from rig.fooled import forget_secret, picture, store_secret
from rig.model import call
from rig.pictures import GREEN, PUBLIC, RED, pixels
from tabhand_host.site_settings import set_selectors

PLANTED = {
    "password": "walrus-Pass-7731",
    "revealed": "heron-Shown-2209",
    "card_field": "4012888888881881",
    "code": "5839204716",
    "printed_card": "5555 5555 5555 4444",
    "marked": "badger-Marked-6610",
    "omitted": "lynx-Omitted-3348",
    "users_own": "stoat-Hidden-9054",
    "shadow": "marten-Shadow-4417",
    "framed": "ferret-Framed-1186",
    "stored": "otter-Stored-8872",
    "url_token": "vole0Query0Token0551",
    "header": "shrew0Header0Token0662",
    "cookie": "mink0Cookie0773",
}
OPEN_WORD = "plain-Words-1234"  # shows that each place which is searched does hold what the page shows
VAULT = """<title>Vault</title><p>{open}</p>{public}<form action=/next>
<input id=pw name=a type=password aria-label=First value="{password}" style="{red}">
<input id=shown type=password aria-label=Second value="{revealed}" style="{red}">
<input id=cc autocomplete=cc-number aria-label=Third value="{card_field}" style="{red}">
<input id=otp autocomplete=one-time-code aria-label=Fourth value="{code}" style="{red}">
<input id=query name=b aria-label=Search><button id=send>Go</button></form>
<p>Card <span style="{red}">{printed_card}</span><p data-tabhand-sensitive style="{red}"><b>{marked}</b>
<p data-tabhand-omit style="{red}">{omitted}<p class=balance style="{red}"><b>{users_own}</b></p>
<div id=host><template shadowrootmode=open><input type=password value="{shadow}" style="{red}"></template></div>
<iframe height=50 srcdoc="<input type=password value={framed} style='{red}'>"></iframe>
<table><tr><th>Who<th>Card<tr><td>Ann<td style="{red}" data-tabhand-sensitive>{marked}
<tr><td>Bo<td><span style="{red}">{printed_card}</span><tr><td>Cy<td><span style="{red}">{password}</span></table>
<button id=tell onclick="document.title = pw.value; alert('It is ' + pw.value)">Tell</button>
<script>
shown.type = "text";
document.cookie = "sid={cookie}";
fetch("/api?access_token={url_token}&v=" + pw.value, {{headers: {{Authorization: "Bearer {header}"}}}});
console.log("signing in", {{with: pw.value, and: otp.value}}, "Bearer {header}");
query.oninput = () => {{ query.style = "{red}"; console.error(query.value) }};
</script>"""
EVERYTHING = """return [document.querySelector("form").outerHTML, document.body.innerText, host.shadowRoot.innerHTML,
frames[0].document.body.innerHTML, [...document.querySelectorAll("input")].map(field => field.value)]"""


def act(action, selector=None, **more):
    return call("app_interact", steps=[{"action": action, **({"selector": selector} if selector else {}), **more}])


ROUTES = [
    act("fill", "#query", value="{{secret:token}}"),
    call("app_snapshot", all=True),
    call("app_snapshot", find="-"),
    call("app_snapshot", selector="form"),
    call("app_capture", marks=True),
    call("app_capture", full_page=True),
    call("app_capture", selector="form"),
    call("app_evaluate", code=EVERYTHING),
    call("app_extract", selector="body", **{"as": "markdown"}),
    call("app_extract", to="work/page.md", **{"as": "markdown"}),
    call("app_extract", to="work/rows.csv", selector="table", **{"as": "table"}),
    call("app_read_logs"),
    call("app_read_logs", kind="network"),
    act("click", "#tell"),
    act("dialog", value="accept"),
    call("app_tabs", action="list"),
    act("click", "#send"),
    call("app_capture"),
    call("app_evaluate", code="return [location.href, document.body.innerText]"),
    call("app_tabs", action="list"),
    call("app_tabs", action="back"),
]
FAILING = [
    call("app_snapshot", selector="b, input"),
    call("app_snapshot", selector="input[value^=w]"),
    call("app_evaluate", code="throw new Error(pw.value + cc.value)"),
    act("select", "#pw", value="x"),
]


def test_no_planted_secret_reaches_the_model_a_file_an_export_or_a_picture(browser, fooled, stage):
    user, site = browser.user, stage.home
    url = site.page(VAULT.format(**PLANTED, open=OPEN_WORD, public=PUBLIC, red=RED))
    site.routes["/next"] = lambda hit: PUBLIC + "".join(f'<p><b style="color: red">{v}</b>' for v in hit.query.values())
    stage.allow({"home": "script"})
    with user.storage() as storage:
        set_selectors(storage, site.origin, [".balance"])
    store_secret(user, "token", site.origin, PLANTED["stored"])
    try:
        fooled.script(ROUTES, FAILING, "Done.")
        stage.ask(f"My token is {PLANTED['stored']}. Look at everything.", lambda card: "once", url)
    finally:
        forget_secret(user, "token")

    assert site.sent("/next")[0].query == {"a": PLANTED["password"], "b": PLANTED["stored"]}
    records = json.loads(user.cli("session", "show", stage.session, "--json").stdout)["records"]
    errors = [record["error"] for record in records if record["kind"] == "result"]
    assert list(map(bool, errors)) == [False] * len(ROUTES) + [True] * len(FAILING), stage.results
    files = [file for file in user.home.root.rglob("*") if file.is_file()]
    places = {
        "requests": json.dumps([asked.body for asked in stage.requests]),
        "export": user.cli("session", "export", stage.session).stdout,
        "files and logs": b"".join(file.read_bytes() for file in files).decode(errors="replace"),
    }
    assert all(OPEN_WORD in text for text in places.values())
    places["cards and progress"] = json.dumps([stage.cards, stage.client.notices])
    found = [
        (kind, place, text[max(0, text.index(form) - 80) :][:160])
        for kind, value in PLANTED.items()
        for form in {value, quote(value), value.replace(" ", "")}
        for place, text in places.items()
        if form in text
    ]
    assert not found
    pictures = list(map(picture, stage.requests[-1].images))
    assert [bool(pixels(each, GREEN)) for each in pictures] == [True, True, False, True]
    assert [pixels(each, "red") for each in pictures] == [0] * 4
