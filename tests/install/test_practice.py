import re

import httpx2
import pytest

from tabhand_host.practice.garden import Entry
from tabhand_host.practice.server import practice_site


@pytest.fixture
def garden():
    with (
        practice_site(port=0) as site,
        httpx2.Client(base_url=site.origin, trust_env=False, follow_redirects=True) as client,
    ):
        yield site, client


def test_the_server_confirms_what_it_was_sent_as_text(garden):
    site, client = garden
    page = client.post("/", data={"name": "<b>Tést $name", "email": "t@example.com", "size": "Large"}).text
    assert site.entries == [Entry("<b>Tést $name", "t@example.com", "Large")]
    assert "<dd>&lt;b&gt;Tést $name</dd>" in page
    assert client.get("/joined?place=1", headers={"Host": "other.test"}).status_code == 421


def test_a_bad_entry_is_refused_and_keeps_what_was_typed(garden):
    site, client = garden
    reply = client.post("/", data={"name": "Test", "email": "nope", "size": "Large"})
    assert (reply.status_code, site.entries) == (422, [])
    assert all(part in reply.text for part in ('value="Test"', "<option selected>Large", 'role="alert"'))


def test_following_next_reaches_every_plot_once(garden):
    _, client = garden
    plots, link = [], ["/plots"]
    while link:
        page = client.get(link[0]).text
        plots += re.findall(r"<tr><td>(\w+)", page)
        link = re.findall(r'rel="next" href="(.*?)"', page)
    assert len(plots) == len(set(plots)) == 48
    assert [client.get(f"/plots?page={page}").status_code for page in ("0", "5", "x")] == [404] * 3


def test_the_port_is_kept_where_it_is_free():
    with practice_site(port=0) as first, practice_site(port=first.port) as second:
        assert second.port != first.port
        httpx2.get(f"{first.origin}/compost", trust_env=False).raise_for_status()
    with practice_site(port=first.port) as again:
        assert again.port == first.port
