import json

import pytest

from tabhand_core.browser.browsing import Browser
from tabhand_core.browser.capture import capture_tool
from tabhand_core.browser.credentials import without_credentials
from tabhand_core.browser.evaluate import evaluate_tool
from tabhand_core.browser.logs import logs_tool
from tabhand_core.browser.navigation import full_url
from tabhand_core.browser.tabs_tool import tabs_tool
from tabhand_core.tools.schema import spec_of


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" example.com ", "https://example.com/"),
        ("example.com:8443?q=1", "https://example.com:8443/?q=1"),
        ("localhost:3000/a", "http://localhost:3000/a"),
        ("/b", "https://shop.test/b"),
        ("?page=2", "https://shop.test/a?page=2"),
        ("mailto:a@shop.test", "mailto:a@shop.test"),
    ],
)
def test_urls_as_people_write_them(typed, url):
    assert full_url(typed, "https://shop.test/a") == url


@pytest.mark.parametrize(
    "text",
    [
        "https://me:SECRET@shop.test/",
        "https://shop.test/?a=1&api_key=SECRET&b=2",
        "https://shop.test/#access_token=SECRET",
        "https://shop.test/file?X-Amz-Signature=SECRET",
        "https://shop.test/back?code=SECRET",
        "https://shop.test/a;jsessionid=SECRET",
        "Authorization: Bearer SECRET-123",
        '{"user": "me", "password": "a SECRET b"}',
        '{accessToken: "SECRET"}',
        "eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.SECRET",
    ],
)
def test_credentials_are_withheld(text):
    assert "SECRET" not in without_credentials(text)


@pytest.mark.parametrize(
    "text", ["https://shop.test/@me?q=token&page=2", "Unexpected token '<'", "Basic information", "bypass: true"]
)
def test_ordinary_text_is_kept(text):
    assert without_credentials(text) == text


def test_four_definitions_fit_in_400_tokens():
    tools = [make(Browser(None, None)) for make in (tabs_tool, capture_tool, evaluate_tool, logs_tool)]
    assert len(json.dumps([spec_of(tool).model_dump() for tool in tools], separators=(",", ":"))) <= 400 * 4
