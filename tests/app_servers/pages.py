"""An MCP server on stdio whose pages do whatever a test tells them. Arguments: a journal file, a declared origin."""

import json
import sys
from pathlib import Path

JOURNAL, DECLARED = Path(sys.argv[1]), sys.argv[2]
HTML = Path(__file__).with_name("page.html").read_text()
PAGES = {  # the tool NAME shows ui://NAME, which declares this
    "plain": {},
    "other": {},
    "surface": {},
    "silent": {},
    "wrong": {},
    "largest": {},
    "too_large": {},
    "retained": {"backgroundRetention": True},
    "inline": {"availableDisplayModes": ["inline"], "preferredDisplayMode": "fullscreen"},
    "fullscreen": {"availableDisplayModes": ["fullscreen"]},
    "pip": {"availableDisplayModes": ["pip"]},
    "prefers": {"preferredDisplayMode": "fullscreen"},
    "connected": {"csp": {"connectDomains": [DECLARED, "*", "https://x.test; img-src *"]}},
}


def tool(name, read_only=True, **ui):
    annotations = {"readOnlyHint": read_only}
    return {"name": name, "inputSchema": {"type": "object"}, "annotations": annotations, "_meta": {"ui": ui}}


TOOLS = [
    *(tool(name, resourceUri=f"ui://{name}", **({"surface": "one"} if name == "surface" else {})) for name in PAGES),
    *(tool(name, visibility=["app"]) for name in ("echo", "touch", "die")),
    tool("write", read_only=False, visibility=["app"]),
    tool("for_models", visibility=["model"]),
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def read(uri):
    name = uri.removeprefix("ui://")
    if name not in PAGES:
        return {"uri": uri, "text": f"The text of {uri}"}
    html = "<p>Never says hello" if name == "silent" else HTML
    if "large" in name:
        html = f"{html}<!--".ljust((16 << 20) + (name == "too_large"), "x")
    media_type = "text/plain" if name == "wrong" else "text/html;profile=mcp-app"
    return {"uri": uri, "mimeType": media_type, "text": html, "_meta": {"ui": PAGES[name]}}


def call(name, arguments):
    if name == "die":
        sys.exit()
    if name == "touch":
        send(method="notifications/resources/updated", params=arguments)
    if arguments.get("hang"):
        return None
    result = {"content": [{"type": "text", "text": "Done."}], "structuredContent": arguments}
    return result | {"isError": arguments.get("fail", False), "_meta": arguments.get("meta", {})}


for line in sys.stdin:
    message = json.loads(line)
    method, params = message.get("method"), message.get("params") or {}
    with JOURNAL.open("a") as journal:
        print(method, params.get("name") or params.get("uri") or "", file=journal)
    if method == "initialize":
        capabilities = {"tools": {}, "resources": {"subscribe": True}}
        about = {"name": "pages", "version": "1"}
        result = {"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": about}
    elif method == "tools/list":
        result = {"tools": TOOLS}
    elif method == "tools/call":
        result = call(params["name"], params.get("arguments") or {})
    elif method == "resources/read":
        result = {"contents": [read(params["uri"])]}
    elif method in ("resources/subscribe", "resources/unsubscribe"):
        result = {}
    else:
        result = None
        if "id" in message:
            send(id=message["id"], error={"code": -32601, "message": "Method not found"})
    if result is not None:
        send(id=message["id"], result=result)
