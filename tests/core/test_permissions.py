import pytest

from tabhand_core.failure import Failure
from tabhand_core.permissions.carrying import is_composed
from tabhand_core.permissions.needs import Confirm, RunScript, Send, UseServerTool, UseSite
from tabhand_core.permissions.origins import FILES, is_public, origin_of, origins_named_in, parse_pattern
from tabhand_core.permissions.secret_values import SecretValues
from tabhand_core.protocol.sites import Grant, SecretName

BANK, SHOP = "https://bank.example", "https://shop.example"
READ, ACT = UseSite(SHOP, "read", "Read the page"), UseSite(SHOP, "act", "Click")


async def outcome(bench, *needs, answer=None):
    """ "quiet", "asked" or "refused", for one call."""
    bench.answer, before = answer, len(bench.cards)
    try:
        await bench.guard().require(*needs)
    except Failure as failure:
        assert failure.code == "not_allowed"
        return "refused"
    return "asked" if len(bench.cards) > before else "quiet"


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Shop.Example:443/a?b#c", SHOP),
        ("https://shop.example@evil.example/", "https://evil.example"),
        ("https://evil.example\\@shop.example/", "https://evil.example"),
        ("http://[::1]:80/", "http://[::1]"),
        ("https://køge.example", "https://xn--kge-0na.example"),
        ("file:///etc/passwd", FILES),
        *((url, None) for url in ("chrome://settings", "javascript:1", "data:,x", "http://", "http://a:x", "null")),
    ],
)
def test_origins(url, origin):
    assert origin_of(url) == origin


def test_patterns_as_people_type_them():
    assert parse_pattern(" Shop.example/basket ") == SHOP
    assert parse_pattern("http://localhost:*/") == "http://localhost:*"
    for typed in ("*", "https://*.example", "ftp://shop.example", ""):
        with pytest.raises(Failure, match="bad_origin"):
            parse_pattern(typed)


@pytest.mark.parametrize("host", ["localhost", "a.localhost", "127.0.0.1", "192.168.1.1", "[::1]", "nas", "0x7f.1"])
def test_local_names_are_not_public(host):
    assert not is_public(f"http://{host}")


async def test_nothing_granted_means_nothing_allowed_and_the_refusal_says_how(bench):
    with pytest.raises(Failure, match=f"`tabhand site allow {SHOP} --level act`"):
        await bench.guard().require(ACT)


async def test_a_level_includes_those_before_it_on_that_origin_only(bench):
    bench.allow(SHOP, "act")
    assert [await outcome(bench, need) for need in (READ, ACT)] == ["quiet", "quiet"]
    for other in ("http://shop.example", f"{SHOP}:8443", "https://a.shop.example"):
        assert await outcome(bench, UseSite(other, "read", "Read")) == "refused"
    assert await outcome(bench, RunScript(SHOP, "1")) == "refused"


@pytest.mark.parametrize(
    ("answer", "same_chat", "other_chat"),
    [("once", "refused", "refused"), ("session", "quiet", "refused"), ("always", "quiet", "quiet")],
)
async def test_how_long_an_answer_lasts(bench, answer, same_chat, other_chat):
    assert await outcome(bench, READ, ACT, answer=answer) == "asked"
    assert await outcome(bench, ACT) == same_chat
    bench.new_job("other")
    assert await outcome(bench, ACT) == other_chat
    bench.profile = "work"
    assert await outcome(bench, ACT) == "refused"


@pytest.mark.parametrize("answer", ["no", "links", "pair", "yes", ""])
async def test_an_answer_that_was_not_offered_is_a_no(bench, answer):
    assert await outcome(bench, ACT, answer=answer) == "refused"


async def test_one_card_covers_the_batch_and_its_steps(bench):
    guard, needs = bench.guard(), (ACT, Send(SHOP, "x"), Confirm(SHOP, "Pay", "pay"))
    guard.note_read(BANK)
    bench.answer = "once"
    await guard.require(*needs)
    for need in (*needs, UseSite(SHOP, "act", "Another step")):
        await guard.require(need)
    assert [len(card.lines) for card in bench.cards] == [3]


async def test_revoking_holds_within_a_call_and_a_denial_beats_any_grant(bench):
    bench.allow(SHOP, "act")
    guard = bench.guard()
    await guard.require(ACT)
    bench.ledger.forget(SHOP)
    with pytest.raises(Failure):
        await guard.require(ACT)
    bench.allow(SHOP, "script")
    bench.ledger.set_rule(Grant(kind="deny", subject=f"{SHOP}:*"))
    assert await outcome(bench, READ, answer="always") == "refused"


async def test_a_card_never_lowers_a_level_and_a_rule_does(bench):
    for level in ("act", "read"):
        bench.ledger.add(Grant(kind="site", subject=SHOP, detail=level, session="chat"))
    assert await outcome(bench, ACT) == "quiet"
    bench.allow(SHOP, "read")
    assert await outcome(bench, ACT) == "refused"


async def test_links_cover_reading_public_sites_for_one_run(bench):
    assert await outcome(bench, READ, answer="links") == "asked"
    assert await outcome(bench, UseSite(BANK, "read", "Open")) == "refused"
    assert await outcome(bench, UseSite(BANK, "read", "Follow", by_link=True)) == "quiet"
    assert bench.guard().allows(BANK)
    assert await outcome(bench, UseSite(BANK, "act", "Click", by_link=True)) == "refused"
    assert await outcome(bench, UseSite("http://192.168.0.1", "read", "Follow", by_link=True)) == "refused"
    bench.new_job()
    assert not bench.guard().allows(BANK)


async def test_files_are_off_until_turned_on_and_other_schemes_never_reachable(bench):
    assert await outcome(bench, UseSite(FILES, "read", "Read"), answer="always") == "refused"
    assert await outcome(bench, UseSite("chrome-extension://abc", "read", "Read"), answer="always") == "refused"
    bench.ledger.add(Grant(kind="files"))
    assert await outcome(bench, UseSite(FILES, "read", "Read")) == "quiet"


async def test_a_read_only_chat_refuses_whatever_is_granted(bench):
    bench.allow(SHOP, "script")
    bench.job.read_only = True
    for need in (ACT, RunScript(SHOP, "1"), UseServerTool("notes", "add", "{}", read_only=False)):
        assert await outcome(bench, need, answer="always") == "refused"
    assert await outcome(bench, READ, UseServerTool("notes", "list", "{}", read_only=True)) == "quiet"


async def test_carrying_asks_even_on_an_allowed_site_and_shows_the_text(bench):
    bench.allow(SHOP, "script")
    bench.guard().note_read(SHOP)
    assert await outcome(bench, Send(SHOP, "balance 1204")) == "quiet"
    bench.guard().note_read(BANK)
    assert await outcome(bench, Send(SHOP, "balance\u202e 1204")) == "refused"
    assert bench.cards[-1].lines[0].quote == "balance\\u202e 1204"
    assert await outcome(bench, RunScript(SHOP, "post(1204)")) == "refused"
    bench.allow(BANK, "script")
    assert await outcome(bench, Send(SHOP, "balance 1204"), RunScript(SHOP, "post(1204)")) == "quiet"


@pytest.mark.parametrize(
    ("answer", "new_source", "new_chat"), [("session", "quiet", "refused"), ("pair", "refused", "quiet")]
)
async def test_remembering_a_carry(bench, answer, new_source, new_chat):
    bench.guard().note_read(BANK)
    assert await outcome(bench, Send(SHOP, "one"), answer=answer) == "asked"
    assert await outcome(bench, Send(SHOP, "two")) == "quiet"
    bench.guard().note_read("file:pay.csv")
    assert await outcome(bench, Send(SHOP, "three")) == new_source
    bench.new_job("other")
    bench.guard().note_read(BANK)
    assert await outcome(bench, Send(SHOP, "four")) == new_chat


@pytest.mark.parametrize(
    ("text", "composed"),
    [
        *((text, False) for text in ("Køge", "red shoes", "https://shop.example/sale/", "东京", "", "Køge\n")),
        *((text, True) for text in ("ed", "r", "Køge red", "https://shop.example/sale?x=1", "{{secret:pin}}", " \t ")),
    ],
)
def test_only_the_users_whole_words_carry_nothing(text, composed):
    assert is_composed(text, ["Find red shoes near Køge on shop.example/sale", "我要去东京"]) is composed


async def test_a_server_tools_keys_can_carry_data_too(bench):
    bench.job.user_words.append("look up otters")
    bench.guard().note_read(BANK)

    def lookup(arguments):
        return UseServerTool("wiki", "find", arguments, read_only=True, schema_words=frozenset({"query"}))

    assert await outcome(bench, lookup('{"query": "otters"}')) == "quiet"
    assert await outcome(bench, lookup('{"query": 1204}')) == "refused"
    assert await outcome(bench, lookup('{"1204": "otters"}')) == "refused"


async def test_confirmations_are_remembered_by_control_and_lifted_only_by_a_standing_script_grant(bench):
    pay, delete = Confirm(SHOP, "Pay now", "pay"), Confirm(SHOP, "Delete", "delete")
    bench.allow(SHOP, "act")
    assert await outcome(bench, pay, answer="always") == "asked"
    assert [await outcome(bench, pay), await outcome(bench, delete)] == ["quiet", "refused"]
    assert await outcome(bench, RunScript(SHOP, "1"), answer="once") == "asked"
    assert await outcome(bench, delete) == "refused"
    assert await outcome(bench, RunScript(SHOP, "1"), answer="always") == "asked"
    assert "no longer ask" in next(choice.note for choice in bench.cards[-1].choices if choice.answer == "always")
    assert await outcome(bench, delete) == "quiet"


async def test_a_script_near_a_secret_always_asks(bench):
    bench.allow(SHOP, "script")
    assert await outcome(bench, RunScript(SHOP, "1", near_secret=True), answer="once") == "asked"
    assert [choice.answer for choice in bench.cards[-1].choices] == ["once", "no"]


async def test_a_card_counts_presses_names_their_rows_and_hides_nothing(bench):
    bench.guard().note_read(BANK)
    presses = [Confirm(SHOP, "Delete", "delete", row, step) for step, row in enumerate(("Ann", "Bo", "Bo"))]
    await outcome(bench, *presses, Send(SHOP, "hi\U000e0101" + "\n" * 500 + "1204"))
    ann, bo, text = bench.cards[-1].lines
    assert (ann.quote, bo.quote, text.quote) == ("Delete · Ann", "Delete · Bo", "hi\\U000e0101[500 blanks]1204")
    assert [line.text.startswith("2 times: ") for line in (ann, bo)] == [False, True]


async def test_only_a_stored_secrets_name_carries_nothing(bench):
    bench.secrets = SecretValues({SecretName(name="pin", site=SHOP): "4711"})
    bench.guard().note_read(BANK)
    assert await outcome(bench, Send(SHOP, "{{secret:pin}}")) == "quiet"
    assert await outcome(bench, Send(SHOP, "{{secret:1204}}")) == "refused"


@pytest.mark.parametrize(
    ("rest", "others"),
    [
        ("/a//b?q=x", []),
        (f"/?to={SHOP}/x", [SHOP]),
        ("/?to=https%253A%252F%252Fshop.example", [SHOP]),
        ("/?to=//shop.example", [SHOP]),
    ],
)
def test_a_url_names_the_sites_inside_it(rest, others):
    assert origins_named_in(BANK + rest) == [BANK, *others]
