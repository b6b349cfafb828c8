"""Connections: addresses and keys as people type them, the command, the panel's methods, and the checks."""

import json
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from rig.dialects import APIS, Answer
from rig.provider import KEY, InMemory, Provider, Served
from tabhand_core.failure import Failure
from tabhand_core.protocol.models import ModelDraft
from tabhand_host.cli.commands.model import command
from tabhand_host.providers import setup
from tabhand_host.providers.connections import Connections
from tabhand_host.providers.endpoint import Endpoint, clean_key, clean_url
from tabhand_host.providers.http import Http
from tabhand_host.providers.presets import KEY_VARIABLES, URL_VARIABLES
from tabhand_host.vault import Vault

PING = Answer(calls=[("ping", {"word": "hello"})])


@pytest.fixture
def connections(user, monkeypatch):
    for name in [*KEY_VARIABLES, *URL_VARIABLES.values()]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TABHAND_HOME", str(user.home.root))
    monkeypatch.setenv("TABHAND_LOCAL_MODELS", "")
    monkeypatch.setattr(Vault, "_keyring", None)
    with user.storage() as storage:
        yield Connections(storage, Vault(user.home))


@pytest.fixture
def provider():
    with Provider("openai-chat", PING).listening() as provider:
        yield provider


@pytest.fixture
def closed_url():
    with socket.socket() as held:  # bound and not listening, so that nothing else can answer
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def model(*arguments, **options):
    result = CliRunner().invoke(command, arguments, **options)
    return str(result.exception) if isinstance(result.exception, Failure) else result.output


def add(name, provider, *more, **options):
    return model("add", name, "--api", provider.api, "--url", provider.url, "--model", "m", *more, **options)


def draft_of(provider, **fields):
    return ModelDraft(**{"name": "one", "api": provider.api, "url": provider.url, "model": "m"} | fields)


def files_holding(user, secret):
    return [file for file in user.folder.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    ("api", "typed", "clean"),
    [
        ("openai-chat", " localhost:8080/v1/\n", "http://localhost:8080/v1"),
        ("openai-chat", '"HTTPS://Models.Example/v1/chat/completions"', "https://models.example/v1"),
        ("openai-responses", "models.example/v1/responses", "https://models.example/v1"),
        ("anthropic", "https://models.example/v1/messages", "https://models.example"),
        ("gemini", "https://models.example/v1beta/", "https://models.example"),
        ("gemini", "https://models.example/v1/models", "https://models.example/v1"),
        ("ollama", "[::1]:11434/api", "http://[::1]:11434"),
    ],
)
def test_an_address_is_read_as_people_paste_it(api, typed, clean):
    assert clean_url(api, typed) == clean


@pytest.mark.parametrize(
    "typed", ["", KEY, "ftp://a.example", "http://a b", "http://a:x", f"https://a.example?key={KEY}"]
)
def test_a_bad_address_is_refused_without_being_repeated(typed):
    with pytest.raises(Failure, match="bad_url") as caught:
        clean_url("gemini", typed)
    assert KEY not in caught.value.message


def test_a_key_is_read_as_people_paste_it_and_never_crosses_the_internet_in_the_clear():
    assert clean_key(f'\ufeff"Bearer {KEY}"\r\n') == KEY
    for bad in ("sk-a\nX-Other: b", "sk-…", "k" * 9000):
        with pytest.raises(Failure, match="bad_key"):
            clean_key(bad)
    with pytest.raises(Failure, match="unencrypted"):
        Endpoint("openai-chat", "http://models.example/v1", KEY)


@pytest.mark.parametrize("api", APIS)
async def test_the_window_is_read_where_the_api_gives_it(api):
    http = InMemory(provider := Provider(api))
    endpoint = Endpoint(api, provider.url)
    assert [(it.id[0], it.window) for it in await setup.list_offered(http, endpoint)] == [("m", 64_000)]
    connection = await setup.settle(http, draft_of(provider), endpoint)
    expected = {"ollama": (32_768, 8388), "anthropic": (64_000, 8000), "gemini": (64_000, 8000)}
    assert (connection.context, connection.reply) == expected.get(api, (64_000, 16_384))
    assert connection.images == (api == "ollama")


@pytest.mark.parametrize(
    ("entry", "pages"),
    [
        ({"context_length": 4096, "architecture": {"input_modalities": ["text", "image"]}}, {}),
        ({"max_context_length": 4096, "capabilities": {"vision": True}}, {}),
        (
            {"owned_by": "llamacpp"},
            {"/props": {"default_generation_settings": {"n_ctx": 4096}, "modalities": {"vision": True}}},
        ),
        (
            {"owned_by": "organization_owner"},
            {
                "/api/v0/models": {
                    "data": [{"id": "m", "type": "vlm", "max_context_length": 9, "loaded_context_length": 4096}]
                }
            },
        ),
    ],
    ids=["OpenRouter", "Mistral", "llama.cpp", "LM Studio"],
)
async def test_each_chat_server_names_its_facts_its_own_way(entry, pages):
    provider = Provider("openai-chat")
    provider.pages = {"/v1/models": {"data": [{"id": "m"} | entry]}} | pages
    (facts,) = await setup.list_offered(InMemory(provider), Endpoint(provider.api, provider.url))
    assert (facts.window, facts.images) == (4096, True)


def test_the_command_adds_tests_chooses_and_removes(connections, provider, user):
    provider.key = KEY
    assert "window 64,000" in add("one", provider, "--key-env", "MY_KEY", env={"MY_KEY": KEY})
    assert "not in use" in add("two", provider, "--key-stdin", "--context", "16000", input="sk-wrong\n")
    assert not any(provider.bodies)  # only `test` sends a completion
    assert "called the test's tool" in model("test")
    wrong = model("test", "two")
    assert "did not accept the key" in wrong and "sk-wrong" not in wrong
    listed = json.loads(model("list", "--json"))
    assert [(it["name"], it["in_use"], it["reply"]) for it in listed] == [("one", True, 16_384), ("two", False, 4096)]
    (file,) = files_holding(user, KEY)
    assert file.parent.name == "vault" and file.stat().st_mode & 0o077 == 0
    assert "Choose another" in model("remove", "one") and not files_holding(user, KEY)
    assert "Choose one" in model("test")  # another never stands in unasked
    model("use", "two")
    assert model("list").startswith("* two")


def test_the_command_names_what_is_wrong(connections, provider, closed_url):
    assert "Give --api and --url" in model("add", "mine", "--model", "m")
    assert "MY_KEY is not set" in add("one", provider, "--key-env", "MY_KEY")
    assert KEY not in add("one", provider, "--key-env", KEY)
    assert "bad_budget" in add("one", provider, "--context", "0")
    assert "bad_budget" in add("one", provider, "--context", "4000", "--reply", "4000")
    assert "bad_name" in add("a\nb", provider)
    assert "no_model" in model("use", "one") and not connections.list().connections
    model("add", "ollama", "--url", closed_url, "--model", "m")
    assert f"Nothing answers at {closed_url}. Start the model's server" in model("test")
    model("add", "short", "--api", "openai-chat", "--url", provider.root, "--model", "m")
    assert "whether it needs /v1" in model("test", "short")


def test_local_servers_are_found_when_asked(connections, provider, closed_url):
    assert "No model server was found" in model("find", env={"TABHAND_LOCAL_MODELS": f"ollama={closed_url}"})
    found = model("find", env={"TABHAND_LOCAL_MODELS": f"ollama={closed_url} vllm={provider.url}"})
    assert found == f"vLLM:\n  tabhand model add vllm --url {provider.url} --model m\n"
    assert "Added vllm" in model(*found.split()[3:])


async def test_a_key_follows_no_redirect_and_no_change_of_address(connections, provider):
    with Provider("openai-chat").listening() as other:
        async with Http() as http:
            await setup.save(http, connections, draft_of(provider, key=KEY))
            provider.script(Served([], 307, {"location": f"{other.url}/chat/completions"}))
            with pytest.raises(Failure, match="wrong_url"):
                await provider.complete(http=http)
            with pytest.raises(Failure, match="Enter a key for the new address"):
                await setup.save(http, connections, draft_of(other, editing="one"))
            await setup.save(http, connections, draft_of(provider, editing="one", name="renamed"))
    assert not other.requests
    assert (await connections.endpoint_of(connections.find(None))).key == KEY


async def test_a_local_server_is_never_reached_through_a_proxy(provider, closed_url, monkeypatch):
    for name, value in {"http_proxy": closed_url, "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    async with Http() as http:
        assert (await provider.complete(http=http)).message.calls


async def test_the_usual_variables_connect_a_model_once(connections, provider, monkeypatch):
    assert await setup.add_from_environment(connections) is None
    provider.key = KEY
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    added = await setup.add_from_environment(connections)
    assert (added.api, added.url, added.model, added.has_key) == ("openai-chat", provider.url, "m", True)
    assert connections.list().in_use == "openai" and await setup.add_from_environment(connections) is None


async def test_the_doctors_check_names_each_fault_without_a_completion(connections, provider, closed_url):
    async def check(**fields):
        async with Http() as http:
            editing = "one" if connections.has("one") else ""
            await setup.save(http, connections, draft_of(provider, **{"key": KEY, "editing": editing} | fields))
        try:
            return await setup.check(connections, "one")
        except Failure as failure:
            return failure.code

    provider.key = KEY
    assert "m is offered" in await check()
    assert "the closest is 'm'" in await check(model="mm")
    assert "does not list its models" in await check(url=f"{provider.root}/other")
    assert await check(key="sk-wrong") == "bad_key"
    assert await check(context=100_000) == "bad_budget"
    assert await check(url=closed_url) == "unreachable"
    assert not any(provider.bodies)


def test_the_hosts_start_imports_no_http_client():
    script = "import sys, tabhand_host.features.models; sys.exit('httpx2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
