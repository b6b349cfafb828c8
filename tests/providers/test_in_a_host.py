"""Connections as a panel uses them, in a real host."""

import contextlib

import pytest

from rig.chat import PipedHost
from rig.client import Refused
from rig.dialects import APIS, CACHED, SIGNATURE, Answer
from rig.provider import KEY, Provider


@pytest.fixture
def panel(user):
    user.env["TABHAND_LOCAL_MODELS"] = ""
    with contextlib.closing(PipedHost(user)) as host:
        yield host.panel()


def draft_of(provider, **fields):
    return {"name": provider.api, "api": provider.api, "url": provider.url, "model": "m", "key": KEY} | fields


def test_a_key_reaches_only_its_server_and_the_vault(panel, user):
    def refused(link, method, **params):
        with pytest.raises(Refused) as caught:
            link.request(method, **params)
        heard.append(str(caught.value))
        return caught.value.code

    with Provider("openai-chat", Answer(calls=[("ping", {})])).listening() as provider:
        provider.key, draft = KEY, draft_of(provider)
        heard = [panel.request("models.presets"), panel.request("models.save", **draft), panel.request("models.list")]
        assert panel.request("models.find_local") == {"servers": []}
        assert panel.request("models.offered", api=provider.api, url=provider.url, key=KEY)["models"][0]["id"] == "m"
        assert panel.request("models.test", **draft | {"key": None, "editing": provider.api})["calls_tools"]
        assert refused(panel.host.worker, "models.list") == "forbidden"
        refused(panel, "models.save", key=KEY)
        refused(panel, "models.save", **draft | {"key": [KEY]})

        provider.key = "revoked"  # its refusal repeats the key
        assert refused(panel, "models.test", **draft) == "bad_key"
        panel.open(new=True)
        run = panel.say("Hello")
    assert run["status"] == "failed" and "did not accept the key" in str(run)
    assert [record["text"] for record in panel.records("user")] == ["Hello"]
    assert panel.heard("models.changed") and KEY[-12:] not in str([heard, panel.notices, panel.records()])
    holders = [file for file in user.folder.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
    assert [file.parent.name for file in holders] == ["vault"]


def test_one_chat_goes_through_every_api_and_stops_when_its_connection_is_gone(panel):
    panel.open(new=True)
    for number, api in enumerate(APIS):
        write = ("workspace_write_file", {"path": f"work/{api}.txt", "content": "kept"})
        with Provider(api, Answer("", f"Thought of {api}.", [write]), Answer(f"Saved by {api}.")).listening() as mock:
            panel.request("models.save", **draft_of(mock))
            panel.request("models.use", name=api)
            run = panel.say(f"Save note {number}.")
        assert run["status"] == "completed"
        assert run["usage"]["cached"] == 2 * CACHED * (api != "ollama")
        first, second = map(str, mock.bodies[-2:])
        assert all(f"Saved by {earlier}." in first and f"work/{earlier}.txt" in first for earlier in APIS[:number])
        assert "Thought of" not in first and SIGNATURE not in first
        assert f"Thought of {api}." in second or SIGNATURE in second
    assert [result["error"] for result in panel.records("result")] == [None] * len(APIS)

    assert panel.request("models.remove", name=APIS[-1])["in_use"] is None
    with pytest.raises(Refused, match=r"no_model.*Choose one"):
        panel.send("And now?")
