"""Setting a connection up: what a server offers, a draft made whole, and checks that it works."""

import os
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

import trio

from tabhand_core.failure import Failure
from tabhand_core.model import Request, UserMessage
from tabhand_core.protocol.models import (
    LocalModelServer,
    ModelConnection,
    ModelDraft,
    ModelPreset,
    ModelTrial,
    OfferedModel,
)
from tabhand_core.protocol.tools import ToolSpec
from tabhand_host.providers import budget
from tabhand_host.providers.connections import Connections
from tabhand_host.providers.dialects import DIALECTS
from tabhand_host.providers.endpoint import Endpoint
from tabhand_host.providers.errors import explain
from tabhand_host.providers.http import Http
from tabhand_host.providers.presets import KEY_VARIABLES, URL_VARIABLES, URLS_WITH_IMAGES
from tabhand_host.providers.remote import RemoteModel
from tabhand_host.providers.reply import WRONG_SHAPE

MOST_NAME_CHARACTERS, MOST_MODEL_CHARACTERS = 80, 300
LOOK_SECONDS = 4
TRIAL_SECONDS = 180  # a local server may first have to load the model

_TRIAL = Request(
    system="",
    messages=[UserMessage("Call the tool ping with the word hello.")],
    tools=[
        ToolSpec(
            name="ping",
            description="Tests the connection.",
            parameters={"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
        )
    ],
)


async def list_offered(http: Http, endpoint: Endpoint) -> list[OfferedModel]:
    try:
        return await DIALECTS[endpoint.api].offered(http, endpoint)
    except WRONG_SHAPE:
        pass
    except Failure as failure:
        if failure.code != "unknown_model":  # as "/v1/models not found" reads
            raise
    raise Failure("wrong_url", explain("wrong_url", endpoint))


async def find_local(http: Http, presets: Sequence[ModelPreset]) -> list[LocalModelServer]:
    found: dict[str, LocalModelServer] = {}

    async def look(preset: ModelPreset) -> None:
        with suppress(Failure), trio.move_on_after(LOOK_SECONDS):
            models = await list_offered(http, Endpoint(preset.api, preset.url))
            found[preset.name] = LocalModelServer(preset=preset, models=models)

    async with trio.open_nursery() as nursery:
        for preset in presets:
            nursery.start_soon(look, preset)
    return [found[preset.name] for preset in presets if preset.name in found]


async def settle(http: Http, draft: ModelDraft, endpoint: Endpoint) -> ModelConnection:
    """Fills in what the draft leaves out. A server that cannot be asked now does not stop this."""
    name = _checked("name", draft.name, MOST_NAME_CHARACTERS)
    model = _checked("model id", draft.model, MOST_MODEL_CHARACTERS)
    facts = OfferedModel(id=model)
    if draft.context is None or (draft.images is None and not endpoint.is_local):
        with suppress(Failure), trio.move_on_after(LOOK_SECONDS):
            facts = _match(model, await list_offered(http, endpoint)) or facts
    usual = budget.OLLAMA_WINDOW if endpoint.api == "ollama" else budget.DEFAULT_WINDOW
    context = max(budget.LEAST_WINDOW, min(usual, facts.window or usual)) if draft.context is None else draft.context
    if not budget.LEAST_WINDOW <= context <= budget.MOST_WINDOW:
        limits = f"from {budget.LEAST_WINDOW:,} to {budget.MOST_WINDOW:,}"
        raise Failure("bad_budget", f"The context window must be {limits} tokens, such as 128000.")
    reply = min(budget.reply_budget(context), facts.reply or context) if draft.reply is None else draft.reply
    if not budget.LEAST_REPLY <= reply < context:
        limits = f"at least {budget.LEAST_REPLY} tokens, and less than the window of {context:,}"
        raise Failure("bad_budget", f"The reply budget must be {limits}.")
    images = next(said for said in (draft.images, facts.images, endpoint.url in URLS_WITH_IMAGES) if said is not None)
    return ModelConnection(
        name=name,
        api=endpoint.api,
        url=endpoint.url,
        model=model,
        context=context,
        reply=reply,
        images=images,
        has_key=bool(endpoint.key),
    )


async def save(http: Http, connections: Connections, draft: ModelDraft) -> ModelConnection:
    endpoint = await connections.resolve(draft)
    connection = await settle(http, draft, endpoint)
    await connections.save(connection, endpoint.key, draft.editing)
    return connection


async def try_out(http: Http, connection: ModelConnection, endpoint: Endpoint) -> ModelTrial:
    start = trio.current_time()
    with trio.move_on_after(TRIAL_SECONDS):
        model = RemoteModel(http, connection, endpoint, patient=False)
        message = (await model.complete(_TRIAL, lambda delta: None)).message
        calls_tools = any(call.name == "ping" for call in message.calls)
        return ModelTrial(answer=message.text[:200], seconds=trio.current_time() - start, calls_tools=calls_tools)
    raise Failure("stalled", f"{endpoint.server} gave no answer in {TRIAL_SECONDS} s. Check it, and try again.")


async def check(connections: Connections, name: str) -> str:
    """Checks the address, the key and the model's id as far as the list of models shows. Sends no completion."""
    stored = connections.find(name)
    endpoint, model = await connections.endpoint_of(stored), stored.connection.model
    unconfirmed = f"`tabhand model test {name}` tries it."
    try:
        async with Http() as http:
            offered = await list_offered(http, endpoint)
    except Failure as failure:
        if failure.code not in ("wrong_url", "forbidden"):
            raise
        return f"{endpoint.server} answers, but does not list its models. {unconfirmed}"
    if facts := _match(model, offered):
        if facts.window and facts.window < stored.connection.context:
            sizes = f"{facts.window:,} tokens, not {stored.connection.context:,}"
            raise Failure("bad_budget", f"The window of {model} is {sizes}. Correct it in the settings.")
        return f"{model} is offered at {endpoint.server}"
    # Providers answer to aliases that they do not list, but Ollama lists all that it has.
    if endpoint.api == "ollama":
        raise Failure("unknown_model", f"{endpoint.server} has no model {model}. Run `ollama pull {model}`.")
    close = get_close_matches(model, [facts.id for facts in offered], 1)
    hint = f" (the closest is {close[0][:MOST_MODEL_CHARACTERS]!r})" if close else ""
    return f"{endpoint.server} answers, but does not list {model}{hint}. {unconfirmed}"


async def add_from_environment(connections: Connections) -> ModelConnection | None:
    """Connects the first provider whose usual key variable is set, unless there is a connection already."""
    variable = next((variable for variable in KEY_VARIABLES if os.environ.get(variable, "").strip()), None)
    if variable is None or connections.list().connections:
        return None
    preset = KEY_VARIABLES[variable]
    url = os.environ.get(URL_VARIABLES.get(preset.name, "")) or preset.url
    # Most servers that imitate OpenAI have only its older API.
    api = "openai-chat" if preset.api == "openai-responses" and url != preset.url else preset.api
    draft = ModelDraft(name=preset.name, api=api, url=url, model=preset.model, key=os.environ[variable])
    async with Http() as http:
        if not preset.model or url != preset.url:
            offered = await list_offered(http, await connections.resolve(draft))
            if offered and not _match(preset.model, offered):
                draft = draft.model_copy(update={"model": offered[0].id})
        return await save(http, connections, draft)


def _checked(what: str, typed: str, most: int) -> str:
    text = typed.strip()
    if not (0 < len(text) <= most and text.isprintable()):
        raise Failure("bad_name", f"The connection's {what} must be one line of 1 to {most} characters.")
    return text


def _match(model: str, offered: list[OfferedModel]) -> OfferedModel | None:
    spellings = (model, f"{model}:latest", model.removeprefix("models/"), f"models/{model}")
    return next((facts for facts in offered if facts.id in spellings), None)
