import json
from urllib.parse import urlencode

import httpx2
import pytest

from rig.servers import open_desk
from tabhand_core.failure import Failure


def as_json(value, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(value)


@pytest.fixture
def guarded(site):
    """An MCP server that is its own authorization server. Only the newest of `site.tokens` is good."""
    origin, site.tokens = site.origin, []

    def mcp(hit):
        if (
            not site.tokens
            or {name.lower(): value for name, value in hit.headers.items()}.get("authorization")
            != f"Bearer {site.tokens[-1]}"
        ):
            return 401, {"WWW-Authenticate": f'Bearer resource_metadata="{origin}/resource"'}, ""
        message = json.loads(hit.body or "{}")
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "guarded", "version": "1"}}
        tool = {"name": "read", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
        result = {
            "initialize": {"protocolVersion": "2025-11-25", **about},
            "tools/list": {"tools": [tool]},
            "tools/call": {"content": [{"type": "text", "text": "Three letters"}]},
        }.get(message.get("method"))
        if not result:
            return 202 if message and "id" not in message else 405, {}, ""
        return as_json({"jsonrpc": "2.0", "id": message["id"], "result": result})

    def token(hit):
        site.tokens.append(f"access-token-{len(site.tokens)}")
        return as_json({"access_token": site.tokens[-1], "token_type": "Bearer"})

    def authorize(hit):
        return (
            302,
            {"Location": f"{hit.query['redirect_uri']}?{urlencode({'code': 1, 'state': hit.query['state']})}"},
            "",
        )

    endpoints = {f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "registration")}
    site.routes |= {
        "/mcp": mcp,
        "/resource": as_json({"resource": f"{origin}/mcp", "authorization_servers": [origin]}),
        "/.well-known/oauth-authorization-server": as_json(
            {"issuer": origin, "code_challenge_methods_supported": ["S256"], **endpoints}
        ),
        "/registration": lambda hit: as_json(json.loads(hit.body) | {"client_id": "tabhand"}, 201),
        "/authorization": authorize,
        "/token": token,
    }
    return site


async def test_a_page_opens_only_when_the_user_agrees_and_the_token_lasts(tmp_path, guarded):
    async def visit(url):
        async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
            await browser.get(url)

    async def open_page(url):
        desk.host.nursery.start_soon(visit, url)

    async with open_desk(tmp_path, open_page) as desk:
        with pytest.raises(Failure, match="tabhand server login mail"):
            await desk.add("mail", url=f"{guarded.origin}/mcp")
        assert desk.servers.reload()["mail"].view().state == "sign_in"
        assert guarded.sent("/authorization") == []
        await desk.servers.reload()["mail"].connect(open_page)

    async with open_desk(tmp_path, open_page) as desk:
        desk.start_run()
        assert await desk.call("mail__read") == "Three letters"
        guarded.tokens.append("the old one is revoked")
        desk.answer = lambda question: "Not now"
        assert (await desk.attempt("mail__read")).error == "sign_in"
        assert len(guarded.sent("/authorization")) == 1
        desk.answer = lambda question: "Sign in"
        assert await desk.call("mail__read") == "Three letters"
    assert not any(b"access-token" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
