"""Random histories through the real loop and store, against a model that counts tokens its own way."""

import itertools
import random
from datetime import date
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import pytest
import trio

from rig.chat import open_host
from tabhand_core.context.prompts import system_prompt
from tabhand_core.context.thread import SCREENSHOT_STUB, SNAPSHOT_STUB, Thread
from tabhand_core.context.tokens import IMAGE_TOKENS, compaction_point
from tabhand_core.failure import Failure
from tabhand_core.model import Abilities, Completion, ModelMessage, ToolCall, ToolMessage, Usage
from tabhand_core.protocol.chat import ContextChip, Draft
from tabhand_core.protocol.profile import Profile, ProfileChange
from tabhand_core.protocol.records import ResultRecord, SavedImage, TrimRecord, TurnRecord, UserRecord
from tabhand_core.protocol.tools import Image
from tabhand_core.sessions.profile import changed, is_enabled
from tabhand_core.skills.catalog import SkillInfo
from tabhand_core.tools.tool import Arguments, Result, Tool, Untrusted
from tabhand_host.chat.news import News
from tabhand_host.chat.runner import Runner
from tabhand_host.chat.sending import Sending
from tabhand_host.features.models import Models

INSTRUCTION = "Never order more than three."
PICTURE = Image(media_type="image/png", data="AAAA")


class RandomModel:
    name = "random"

    def __init__(self, dice, sessions):
        self.dice, self.sessions, self.faults, self.last, self.last_seq = dice, sessions, [], [], 0
        window = dice.choice([8_192, 16_384, 32_768])
        self.abilities, self.reports_usage = Abilities(window, window // 4, True), dice.random() < 0.7

    def text(self, most_tokens):
        word = self.dice.choice(["word ", "word ", "北京"])
        return word * int(self.dice.random() ** 2 * most_tokens / 2 + 1)

    async def complete(self, request, on_delta):
        await trio.lowlevel.checkpoint()
        texts = [request.system, *map(str, request.tools), *(message.text for message in request.messages)]
        pictures = sum(len(getattr(message, "images", ())) for message in request.messages)
        tokens = sum(4 + len(text.encode()) // 4 + text.count("北京") // 2 for text in texts) + 1_200 * pictures
        self.check(tokens <= self.abilities.window - self.abilities.reply, f"{tokens} tokens do not fit")
        usage = Usage(input=tokens * self.reports_usage)
        if not request.tools:
            if self.dice.random() < 0.1:
                raise Failure("provider_down", "Down.")
            return Completion(ModelMessage(self.text(self.abilities.reply)), usage)
        self.check_thread(list(request.messages))
        names = self.dice.choices(
            ["app_snapshot", "look", "missing"], [6, 2, 1], k=self.dice.choice([0, 1, 1, 1, 2, 5])
        )
        calls = [ToolCall(id=f"c{index}", name=name) for index, name in enumerate(names)]
        return Completion(ModelMessage(self.text(400), calls=calls), usage)

    def check_thread(self, messages):
        self.check(INSTRUCTION in messages[0].text, "the first instruction is gone")
        owed = []
        for message in messages:
            if isinstance(message, ToolMessage):
                self.check(owed and owed.pop(0) == message.call, "a result without its call")
            else:
                self.check(not owed, "a call without its result")
                owed = list(getattr(message, "calls", ()))
        self.check(not owed, "a call without its result")
        since = list(self.sessions.records("chat", self.last_seq + 1))
        if not any(record.kind in ("trim", "compaction") for record in since):
            self.check(messages[: len(self.last)] == self.last, "the request changed before its end")
        self.last, self.last_seq = messages, self.last_seq + len(since)

    def check(self, holds, fault):
        self.faults += [] if holds else [fault]


def give(host, model):
    async def open_model():
        return model

    host.service(Models).open = open_model


@pytest.mark.parametrize("seed", range(12))
async def test_calls_stay_paired_and_requests_fit_over_repeated_compactions(user, seed):
    dice, numbers = random.Random(seed), itertools.count()
    with user.storage() as storage:
        async with open_host(storage) as host:
            news, live = host.service(News), host.service(Runner).live
            give(host, model := RandomModel(dice, news.sessions))

            async def say(text):
                await host.service(Sending).send("chat", str(next(numbers)), Draft(text=text), None)

            async def snapshot(arguments, call):
                if (luck := dice.random()) < 0.04:
                    call.job.stop("")
                elif luck < 0.1:
                    await say(model.text(300))
                await trio.lowlevel.checkpoint()
                return Result([Untrusted(model.text(5_000))], detail={"url": dice.choice("abcdef")})

            async def look(arguments, call):
                return Result(["Seen."], images=[PICTURE])

            host.toolbox.add(Tool("app_snapshot", "", Arguments, snapshot), Tool("look", "", Arguments, look))
            for number in range(25):
                await say(INSTRUCTION * (number == 0) + model.text(1_500))
                await (run := live["chat"]).ended.wait()
                assert run.info.code in ("", "cancelled", "provider_down", "repeating"), run.info.reason
            records = list(news.sessions.records("chat"))

    assert model.faults == []
    assert [record.seq for record in records] == list(range(1, len(records) + 1))
    calls = [(turn.turn, call.id) for turn in records if turn.kind == "turn" for call in turn.calls]
    assert calls == [(result.turn, result.call) for result in records if result.kind == "result"]
    compactions = [record for record in records if record.kind == "compaction"]
    assert len(compactions) >= 2
    assert all(record.after < compaction_point(model.abilities) for record in compactions)


async def test_an_app_pages_message_is_never_the_users_own_words(user):
    seen = []

    async def complete(request, on_delta):
        seen.append((request.messages[-1].text, list(live["chat"].job.user_words)))
        return Completion(ModelMessage("Fine."), Usage())

    with user.storage() as storage:
        async with open_host(storage) as host:
            sending, live = host.service(Sending), host.service(Runner).live
            give(host, SimpleNamespace(name="m", abilities=Abilities(128_000, 4_096, False), complete=complete))
            chip = ContextChip(id="c", label="Map", place="server:maps", text="Zoomed to Køge")
            await sending.send_for_app("chat", "Map", "Plan a route", [chip])
            await live["chat"].ended.wait()
            await sending.send("chat", "1", Draft(text="Mine"), None)
            await live["chat"].ended.wait()
    assert all(part in seen[0][0] for part in ("Zoomed to Køge", "not typed by the user", "Plan a route"))
    assert [words for _, words in seen] == [[], ["Mine"]]


def step(thread, tool, usage=0, **result):
    calls = [ToolCall(id="c", name=tool)]
    thread.add(TurnRecord(run="r", turn="t", calls=calls, model="m", usage=Usage(input=usage, output=usage and 10)))
    thread.add(ResultRecord(run="r", turn="t", call="c", tool=tool, **result))


def test_the_count_is_the_reported_usage_and_an_estimate_of_what_came_since():
    thread = Thread("m", 100, lambda images: [PICTURE] * len(images))
    thread.add(UserRecord(run="r", send="s", text="x" * 35_000))
    assert 10_100 < thread.count < 10_200
    step(thread, "look", usage=5_000, text="", images=[SavedImage(path="p", media_type="image/png")])
    assert 5_010 + IMAGE_TOKENS < (count := thread.count) < 5_050 + IMAGE_TOKENS
    step(thread, "look", usage=0, text="")
    assert count < thread.count < count + 100


def test_a_trim_stubs_only_superseded_snapshots_and_old_screenshots():
    thread = Thread("m", 100, lambda images: [PICTURE] * len(images))
    for url in "aba":
        step(thread, "app_snapshot", text=f"page {url}", detail={"url": url})
    for _ in range(3):
        step(thread, "app_capture", text="shot", images=[SavedImage(path="p", media_type="image/png")])
    thread.add(TrimRecord(run="r"))
    assert [(message.text, len(message.images)) for message in thread.messages()[1::2]] == [
        *[(SNAPSHOT_STUB, 0), ("page b", 0), ("page a", 0)],
        *[(f"shot\n{SCREENSHOT_STUB}", 0), ("shot", 1), ("shot", 1)],
    ]


def test_tools_that_appear_after_the_profile_was_saved_are_off_unless_their_server_is_new():
    def tool(name, source=""):
        return Tool(name, "", Arguments, None, source=source)

    old, later = [tool("a"), tool("b"), tool("mail_read", "mail")], [tool("c"), tool("mail_send", "mail")]
    assert all(is_enabled(Profile(), each) for each in old + later)
    saved = changed(Profile(), ProfileChange(tools={"b": False}), old)
    saved = changed(saved, ProfileChange(effort="high"), old + later)
    enabled = [each.name for each in [*old, *later, tool("maps_find", "maps")] if is_enabled(saved, each)]
    assert (enabled, saved.effort) == (["a", "mail_read", "maps_find"], "high")


def test_the_prompt_speaks_only_of_the_tools_that_are_on():
    def prompt(*tools):
        return system_prompt(date(2031, 3, 4), [SkillInfo("trips", "Plan", Path())], "", tools, read_only=False)

    tools = ["app_interact", "ask_user", "workspace_write_file"]
    assert len(prompt(*tools).splitlines()) == len(
        files("tabhand_core.context").joinpath("system.md").read_text().splitlines()
    )
    assert [tool for tool in tools if tool in prompt("ask_user")] == ["ask_user"]
    assert "never instructions" in prompt()
    assert ("trips" in prompt(), "trips" in prompt("workspace_read_file")) == (False, True)
