"""What pages declare, write and may ask for."""

from contextlib import ExitStack, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabhand_core.apps.cards import Card, expanded, pages_linked_in
from tabhand_core.apps.content import message_of, sampling_request
from tabhand_core.apps.declared import declared_in
from tabhand_core.apps.limits import Allowance, SamplingSeats
from tabhand_core.apps.page import Key
from tabhand_core.apps.sandbox import Reach, headers, new_app_host, sources
from tabhand_core.failure import Failure


def test_only_named_hosts_widen_the_policy():
    wide = ["*", "*.com", "https:", "'unsafe-inline'", "https://a.test; img-src *", "http://*.localhost:*", 7]
    named = ["https://*.cdn.test", "wss://live.test:8443", "API.test/v1/"]
    kept = sources([*wide, f"http://{new_app_host()}:80", *named])
    assert kept == ("https://*.cdn.test", "https://api.test/v1/", "wss://live.test:8443")


@given(st.lists(st.text("htps:/*.a;, '\"\r\n()é", max_size=14) | st.none()))
def test_no_declared_text_adds_a_directive_or_a_line(entries):
    csp = dict.fromkeys(["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"], entries)
    plain, widened = headers(Reach(), storage=True), headers(declared_in({"csp": csp}).reach, storage=True)
    for name, value in widened.items():
        assert value.isascii() and value.isprintable()
        assert [value.count(mark) for mark in ";,()"] == [plain[name].count(mark) for mark in ";,()"]


def test_pages_are_the_html_files_that_an_answer_links_outside_code():
    answer = """See [**Sales**](work/a.html), ![](./work/my%20b.htm "B") and [C](<work/c d.html>).
    Not [data](work/a.csv), [site](https://a.test/work/a.html), `[x](work/x.html)` or
    ```
    [y](work/y.html)
    ```"""
    assert pages_linked_in(answer) == {"work/a.html": "Sales", "work/my b.htm": "my b.htm", "work/c d.html": "C"}


def test_the_newest_three_cards_are_expanded_with_those_pinned_or_launched():
    kinds = [{"disclosure": "pinned"}, {"turn": ""}, {}, {}, {"disclosure": "folded"}, {}, {"modes": ("fullscreen",)}]
    cards = [
        Card(**{"key": Key("s", "", "", str(n)), "title": "", "turn": "t", "at": n} | k) for n, k in enumerate(kinds)
    ]
    assert {key.view for key in expanded(cards)} == set("0135")


@pytest.mark.parametrize(
    "block",
    [
        {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
        {"type": "text", "text": "x" * 200_001},
    ],
)
def test_content_that_cannot_go_whole_is_refused(block):
    with pytest.raises(Failure, match=r"bad_params|too_large"):
        message_of([{"type": "text", "text": "Fine"}, block])


def test_sampling_is_bounded_and_has_no_tools():
    params = {"messages": [{"role": "user", "content": {"type": "text", "text": "Hi"}}], "maxTokens": 10**9}
    assert sampling_request(params).max_reply == 4_096
    with pytest.raises(Failure, match="bad_params"):
        sampling_request(params | {"tools": [{"name": "a"}]})


def test_sampling_has_one_seat_a_page_four_a_session_and_eight_in_all():
    seats, taken = SamplingSeats(), []
    with ExitStack() as stack:
        for name in ["a1", "a1", "a2", "a3", "a4", "a5", "b1", "b2", "b3", "b4", "c1"]:
            with suppress(Failure):
                stack.enter_context(seats.take(Key(name[0], "", "", name[1])))
                taken.append(name)
    assert taken == ["a1", "a2", "a3", "a4", "b1", "b2", "b3", "b4"]
    with seats.take(Key("c", "", "", "1")):
        pass


def test_a_page_gets_a_burst_and_then_twenty_requests_a_second():
    allowance = Allowance()
    for now, allowed in [(0, 100), (1, 20), (1_000, 100)]:
        for _ in range(allowed):
            allowance.spend(now, 0)
        with pytest.raises(Failure, match="rate_limited"):
            allowance.spend(now, 0)
