import json
import sys

import pytest

from rig.servers import UNRULY
from tabhand_core.failure import Failure
from tabhand_core.servers.elicitation import parse_answer
from tabhand_host.mcp.typed import read_import

LISTED = {"mcpServers": {"My Notes": {"command": UNRULY[0], "args": UNRULY[1:], "env": {"EXTRA": 2, "DIR": "Køge"}}}}


def test_add_import_list_and_remove(user, tmp_path):
    assert user.cli("server", "add", "box", "--", *UNRULY).stdout == "box: 10 tools\n"
    assert "Remove it first" in user.cli("server", "add", "box", "--", *UNRULY, check=False).stderr
    assert "no program 'nowhere'" in user.cli("server", "add", "x", "--", "nowhere", check=False).stderr
    (file := tmp_path / "servers.json").write_text(json.dumps(LISTED))
    assert user.cli("server", "import", file).stdout == "My-Notes: 12 tools\n"
    assert "there already" in user.cli("server", "import", file).stderr
    user.cli("server", "remove", "box")
    assert [server["name"] for server in json.loads(user.cli("server", "list", "--json").stdout)] == ["My-Notes"]


def test_a_server_that_cannot_start_says_why(user):
    added = user.cli("server", "add", "bad", "--", sys.executable, "-c", "raise SystemExit('Set BOX_HOME first')")
    assert "Set BOX_HOME first" in added.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_reads_like_a_clean_one(encoding, tmp_path):
    text = json.dumps(LISTED, indent=2, ensure_ascii=False)
    assert read_import(text.replace("\n", "\r\n").encode(encoding), tmp_path) == read_import(text.encode(), tmp_path)


def test_spaces_around_a_pasted_header_are_dropped(tmp_path):
    listed = {"mcpServers": {"web": {"url": "https://mcp.test", "headers": {"X-Key ": " abc "}}}}
    assert read_import(json.dumps(listed).encode(), tmp_path)[0].address.headers == {"X-Key": "abc"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"mcpServers": {\n// mine\n}}', "line 2"),
        ('{"a": {"command": "x"}}', "mcpServers"),
        ('{"mcpServers": {"a": {"command": "x", "args": "y"}}}', "a.args"),
        ('{"servers": {"a": {"command": "x", "env": {"K": "${input:key}"}}}}', "input:key"),
        ('{"servers": {"a": {"type": "sse", "url": "http://a.test"}}}', "SSE"),
        ('{"servers": {"a b": {"url": "http://a.test"}, "a.b": {"url": "http://b.test"}}}', "Rename"),
    ],
)
def test_a_bad_list_names_its_cause(text, cause, tmp_path):
    with pytest.raises(Failure, match=cause):
        read_import(text.encode(), tmp_path)


@pytest.mark.parametrize(
    ("field", "good", "value", "bad"),
    [
        ({"type": "number", "maximum": 3}, " 2.5", 2.5, "nan"),
        ({"type": "boolean"}, "no", False, "perhaps"),
        ({"type": "string", "format": "email"}, "a@b.test", "a@b.test", "a"),
        ({"type": "string", "oneOf": [{"const": "r", "title": "Red"}]}, "Red", "r", "Blue"),
        ({"type": "array", "maxItems": 2, "items": {"enum": ["a", "b", "c"]}}, "a, c", ["a", "c"], "a,b,c"),
    ],
)
def test_an_answer_to_a_server_keeps_to_its_schema(field, good, value, bad):
    assert parse_answer(field, good) == value
    with pytest.raises(ValueError, match=r"\w"):
        parse_answer(field, bad)
