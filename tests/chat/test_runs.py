"""Runs in a real host, with a scripted model behind HTTP."""

import base64
import json
from datetime import date

import pytest

from rig.client import Refused
from rig.model import CUT, OVERFLOW, Called, Hold, Refusal, ScriptedModel, call, think
from tabhand_host.store.runs import RunStore

LIST = call("workspace_list_files")


def refusal(action, *arguments, **named):
    with pytest.raises(Refused) as refused:
        action(*arguments, **named)
    return refused.value.code


def attach(panel, name, data):
    return panel.here("attachments.add", name=name, data=base64.b64encode(data).decode())


def test_a_message_streams_calls_a_tool_and_is_answered(panel, model):
    write = call("workspace_write_file", path="work/a.txt", content="kept")
    model.script(write, [think("Fine."), "It is **", hold := Hold(), "saved**."])
    run = panel.send("Save a note for me, please")
    panel.wait(lambda: [p for p in panel.heard("run.preview", run=run) if "It is" in p["tail"]])
    hold.release()
    ended = panel.ended(run)

    records = panel.records()
    assert [(r["seq"], r["kind"]) for r in records] == [(1, "user"), (2, "turn"), (3, "result"), (4, "turn")]
    assert (records[2]["turn"], records[2]["call"]) == (records[1]["turn"], records[1]["calls"][0]["id"])
    assert (records[3]["html"], records[3]["thinking"]) == ("<p>It is <strong>saved</strong>.</p>\n", "Fine.")
    assert {p["turn"] for p in panel.heard("run.preview", run=run)} == {records[3]["turn"]}
    assert [r["seq"] for page in panel.heard("records.saved") for r in page["records"]] == [1, 2, 3, 4]
    assert ended["status"] == "completed"
    assert ended["usage"]["input"] == sum(asked.tokens for asked in model.requests)
    assert panel.open()["session"]["title"] == "Save a note for me, please"
    assert len(model.requests) == 2


def test_cancel_waits_for_the_end_and_keeps_what_was_read(panel, model):
    model.script(["Half an ans", Hold()])
    run = panel.send("Go")
    panel.wait(lambda: panel.heard("run.preview", run=run))
    panel.here("chat.cancel")
    assert panel.heard("run.changed", id=run)[-1]["status"] == "cancelled"
    assert [(turn["text"], turn["cut_off"]) for turn in panel.records("turn")] == [("Half an ans", True)]


def test_cancel_gives_each_open_call_one_result_and_the_run_can_be_continued(panel, model):
    model.script([LIST, call("ask_user", question="Which?"), LIST], "Carried on.")
    panel.send("Go")
    panel.waiting()
    panel.here("chat.cancel")
    assert [result["error"] for result in panel.records("result")] == [None, "outcome_unknown", "not_run"]
    assert panel.request("waiting.list")["waiting"] == []

    assert panel.ended(panel.here("chat.continue")["run"])["status"] == "completed"
    assert "may have happened" in model.requests[-1].results[1]
    assert len(panel.records("result")) == 3
    assert refusal(panel.here, "chat.continue") == "nothing_to_continue"


def test_a_send_never_runs_twice(panel, model):
    model.script([hold := Hold(), "Once."])
    assert panel.here("chat.accepted", id="one")["run"] is None
    run = panel.send("Go", id="one")
    assert panel.send("Go", id="one") == run
    hold.release()
    panel.ended(run)
    assert panel.send("Go", id="one") == panel.here("chat.accepted", id="one")["run"] == run
    assert len(model.requests) == len(panel.records("user")) == 1


def test_a_message_during_a_run_steers_its_next_step_even_after_an_answer(panel, model):
    model.script([first := Hold(), LIST], [second := Hold(), "Blue it is."], "Green, then.")
    run = panel.send("Paint it")
    first.wait()
    assert panel.send("In blue") == run
    assert panel.open()["queued"] == ["In blue"]
    first.release()
    second.wait()
    panel.send("No, green")
    second.release()
    assert panel.ended(run)["status"] == "completed"
    assert [asked.last for asked in model.requests] == ["Paint it", "In blue", "No, green"]
    assert model.requests[1].messages[-2]["role"] == "tool"


def test_a_message_that_a_cancelled_run_never_read_is_kept(panel, model):
    model.script(hold := Hold())
    panel.send("Paint it")
    hold.wait()
    panel.send("In blue")
    panel.here("chat.cancel")
    assert [record["text"] for record in panel.records("user")] == ["Paint it", "In blue"]
    assert panel.heard("run.queued")[-1]["texts"] == []


def test_ask_user_pauses_the_run_for_an_answer_or_a_message(panel, model):
    model.script(call("ask_user", question="Size?", options=["S", "L"]), call("ask_user", question="Sure?"), "Done.")
    run = panel.send("Order one")
    question = panel.waiting()
    assert (question["ask"]["options"], panel.open()["current"]["status"]) == (["S", "L"], "waiting")
    panel.request("waiting.reply", id=question["id"], answer="L")
    assert panel.waiting()["ask"]["text"] == "Sure?"
    panel.send("Yes, and wrap it")
    assert panel.ended(run)["status"] == "completed"
    assert (model.requests[1].last, model.requests[2].last) == ("The user answered: L", "Yes, and wrap it")


def test_a_question_does_not_hold_up_a_message_that_came_before_it(panel, model):
    model.script([hold := Hold(), call("ask_user", question="Size?")], "Done.")
    run = panel.send("Order one")
    hold.wait()
    panel.send("A large one")
    hold.release()
    assert panel.ended(run)["status"] == "completed"
    assert model.requests[1].last == "A large one"


def test_only_a_written_answer_stays_the_users_own_words(panel, piped_host, model):
    model.script(*[call("ask_user", question="Town?", options=["Roskilde"])] * 2, "Done.")
    run = panel.send("Order one")
    for answer in ("Roskilde", "Køge"):
        panel.request("waiting.reply", id=panel.waiting()["id"], answer=answer)
    panel.ended(run)
    with piped_host.user.storage() as storage:
        assert sorted(RunStore(storage).typed(panel.session)) == ["Køge", "Order one"]


def test_bad_calls_go_back_to_the_model_and_the_run_goes_on(panel, model):
    model.script([Called("workspace_list_files", '{"path": '), call("nothing"), call("workspace_read_file")], "Sorry.")
    assert panel.say("Go")["status"] == "completed"
    assert [r["error"] for r in panel.records("result")] == ["bad_arguments", "unknown_tool", "bad_arguments"]
    assert model.requests[1].messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_a_run_stops_at_a_repeated_failure_and_at_its_round_limit(panel, model):
    model.otherwise = call("workspace_read_file", path="work/none.txt")
    ended = panel.say("Go")
    assert (ended["status"], ended["code"], len(model.requests)) == ("stopped", "repeating", 4)

    model.otherwise = LIST
    panel.request("profile.change", rounds=3)
    ended = panel.ended(panel.here("chat.continue")["run"])
    panel.request("profile.change", rounds=500)
    assert (ended["status"], ended["code"], len(model.requests)) == ("stopped", "round_limit", 7)


def test_an_empty_reply_is_never_a_success(panel, model):
    model.otherwise = " "
    ended = panel.say("Go")
    assert (ended["status"], ended["code"]) == ("failed", "empty_reply")


def test_a_refusing_provider_fails_the_run_and_the_message_stays(panel, model):
    model.script(Refusal(401, "Incorrect API key provided."))
    ended = panel.say("Go")
    assert (ended["status"], ended["code"]) == ("failed", "bad_key")
    assert [record["text"] for record in panel.records()] == ["Go"]


def test_half_a_surrogate_pair_from_the_model_loses_nothing(panel, model):
    model.script(["a \ud83d b", Called("workspace_list_files", '{"path": "\\ud83d"}')], "Fine.")
    assert panel.say("Go")["status"] == "completed"


def test_a_cut_stream_starts_its_preview_again(panel, model):
    model.script(["Wrong", first := Hold(), CUT], ["Right", second := Hold()])
    run = panel.send("Go")
    panel.wait(lambda: panel.heard("run.preview", tail="<p>Wrong</p>\n"))
    first.release()
    panel.wait(lambda: panel.heard("run.preview", tail="<p>Right</p>\n"))
    assert panel.heard("run.preview")[1]["restart"]
    second.release()
    panel.ended(run)
    assert [turn["text"] for turn in panel.records("turn")] == ["Right"]


def test_a_panel_that_opens_late_gets_all_that_has_streamed(panel, piped_host, model):
    model.script([think("Hm."), "One.\n\n", "Two", hold := Hold(), "."])
    run = panel.send("Go")
    panel.wait(lambda: panel.heard("run.preview", tail="<p>Two</p>\n"))
    late = piped_host.panel()
    preview = late.open(session=panel.session)["preview"]
    assert (preview["thinking"], preview["settled"], preview["tail"]) == ("Hm.", "<p>One.</p>\n", "<p>Two</p>\n")
    hold.release()
    late.ended(run)
    assert late.open()["preview"] is None
    late.close()


def test_sessions_run_at_once(panel, piped_host, model):
    model.script([hold := Hold(), "Slow."], "Quick.")
    slow = panel.send("First")
    hold.wait()
    other = piped_host.panel()
    other.open(new=True)
    assert other.say("Second")["status"] == "completed"
    assert panel.open(session=panel.session)["current"]["status"] == "working"
    hold.release()
    assert panel.ended(slow)["status"] == "completed"
    other.close()


def test_the_model_and_the_profile_are_frozen_at_send(panel, model):
    other = ScriptedModel().script("From the other.")
    model.script([hold := Hold(), LIST], "From the first.")
    run = panel.send("Go")
    hold.wait()
    name = panel.use(other)
    panel.request("profile.change", instructions="Rhyme.", tools={"ask_user": False}, deny=["forms"])
    hold.release()
    panel.ended(run)
    panel.say("Again")
    panel.request("profile.change", instructions="", tools={"ask_user": True}, deny=[])
    other.close()

    before, after = model.requests[1], other.requests[0]
    assert (before.system, before.tools) == (model.requests[0].system, model.requests[0].tools)
    assert ("Rhyme." in before.system, "- forms:" in before.system, "ask_user" in before.tools) == (False, True, True)
    assert ("Rhyme." in after.system, "- forms:" in after.system, "ask_user" in after.tools) == (True, False, False)
    assert "From the first." in after.text

    panel.request("models.remove", name=name)
    assert refusal(panel.send, "And again") == "no_model"


def test_an_overflow_gets_one_compaction_and_one_resend(panel, model):
    model.script("First.", OVERFLOW, "Second.", OVERFLOW, OVERFLOW)
    panel.say("Always use metric units")
    assert panel.say("More")["status"] == "completed"
    assert [asked.is_summary for asked in model.requests] == [False, False, True, False]
    assert "Always use metric units" in model.requests[-1].text
    assert "Work went on." in model.requests[-1].text
    ended = panel.say("Yet more")
    assert (ended["status"], ended["code"], len(model.requests)) == ("failed", "overflow", 7)
    assert "Work went on." in model.requests[-2].text, "the earlier summary is folded in"


def test_compact_now_is_a_run_and_a_failed_one_writes_nothing(panel, model):
    model.script("Long. " * 500, "Short.")
    panel.say("One")
    panel.say("Two")
    before, model.summary = panel.records(), Refusal()
    assert panel.ended(panel.here("chat.compact")["run"])["status"] == "failed"
    assert panel.records() == before

    summaries = iter([OVERFLOW, "## Confirmed\nNothing."])
    model.summary = lambda asked: next(summaries)
    ended = panel.ended(panel.here("chat.compact")["run"])
    *kept, compaction = panel.records()
    assert (ended["kind"], ended["status"], kept) == ("compaction", "completed", before)
    assert compaction["before"] > compaction["after"] == ended["count"]
    assert compaction["html"].startswith("<h2>Confirmed")
    assert len(model.requests[-1].last) < len(model.requests[-2].last)


def test_a_message_sent_during_compact_now_can_be_continued(panel, model):
    model.script("First.", "Second.").summary = hold = Hold()
    panel.say("One")
    panel.here("chat.compact")
    hold.wait()
    panel.send("Two")
    panel.here("chat.cancel")
    assert panel.ended(panel.here("chat.continue")["run"])["status"] == "completed"
    assert model.requests[-1].last.startswith("Two")


@pytest.mark.parametrize("heading", ["## {}", "**{}:**"])
def test_a_summary_that_is_too_long_keeps_tried_apart_from_confirmed(panel, model, heading):
    sections = {"Task": "Pay.", "Confirmed": "paid\n" * 3_000, "Tried": "maybe\n" * 3_000, "Next": "Go on."}
    model.script("First.").summary = "\n".join(f"{heading.format(name)}\n{text}" for name, text in sections.items())
    panel.say("One")
    panel.ended(panel.here("chat.compact")["run"])
    summary = panel.records("compaction")[0]["summary"]
    confirmed, tried = summary.split(heading.format("Tried"))
    assert len(summary) < len(model.summary) / 2
    assert ("paid" in confirmed, "maybe" in confirmed, "maybe" in tried) == (True, False, True)
    assert summary.endswith("Go on.")


def test_a_compacted_chat_survives_a_change_to_a_much_smaller_model(panel, model):
    model.otherwise = "Fine."
    for text in ("Always use metric units", "alpha " * 5_000, "beta " * 6_000, "gamma " * 5_000):
        panel.say(text)
    panel.ended(panel.here("chat.compact")["run"])
    model.window, model.reply = 8_192, 2_048
    panel.use(model)
    assert (panel.say("More")["status"], model.refused) == ("completed", [])
    assert "Always use metric units" in model.requests[-1].text


def test_results_shrink_to_the_window_that_the_server_names(panel, model):
    file = attach(panel, "long.txt", b"word " * 20_000)
    too_long = Refusal(400, "This model's maximum context length is 16384 tokens.", "context_length_exceeded")
    model.script(too_long, call("workspace_read_file", path=file["path"]), "Read.")
    assert panel.say("Read it", attachments=[file])["status"] == "completed"
    assert 1_000 < len(model.requests[-1].results[0]) < 16_384 // 8 * 4


def test_a_stored_secret_in_a_message_is_neither_sent_nor_saved(panel, model):
    panel.request("secrets.set", name="pin", site="https://bank.test", value="hunter2-hunter2")
    model.script("Fine.")
    quote = {"kind": "selection", "text": "is hunter2-hunter2", "url": "https://bank.test/"}
    panel.here("drafts.save", draft={"text": "hunter2-hunter2", "quotes": [quote]})
    assert "hunter2" not in json.dumps(panel.open()["draft"])
    panel.say("Type hunter2-hunter2", quotes=[quote])
    assert model.requests[0].last.endswith("Type {{secret:pin}}")
    assert "hunter2" not in json.dumps([model.requests[0].body, panel.records(), panel.open()])
    panel.request("secrets.remove", name="pin", site="https://bank.test")


def test_a_message_allows_reading_its_page_and_freezes_the_macros(panel, piped_host, model):
    skill = piped_host.user.home.folder("skills") / "where"
    skill.mkdir()
    (skill / "SKILL.md").write_text("---\nname: where\ndescription: Where.\n---\n{{page_url}} on {{date}}")
    model.script(call("workspace_read_file", path="skills/where/SKILL.md"), "Fine.")
    panel.say("/where", tab={"id": 7, "url": "https://shop.test/cart"})
    assert f"https://shop.test/cart on {date.today()}" in model.requests[1].last
    grants = [entry["grant"] for entry in panel.request("grants.list")["grants"]]
    assert [(g["subject"], g["detail"]) for g in grants if g["session"] == panel.session] == [
        ("https://shop.test", "read")
    ]
    panel.request("skills.remove", name="where")


def test_a_draft_outlives_its_panel_and_only_acceptance_clears_it(panel, piped_host, model):
    panel.use(model, images=True)
    kept, dropped = attach(panel, "../a:b.png", b"picture"), attach(panel, "../a:b.png", b"other")
    assert (kept["path"], dropped["path"]) == ("attachments/_a_b.png", "attachments/_a_b-2.png")
    panel.here("attachments.remove", path=dropped["path"])
    panel.here("drafts.save", draft={"text": "Look", "attachments": [kept]})
    assert refusal(panel.send, "Look", attachments=[dropped]) == "not_found"
    other = piped_host.panel()
    assert other.open(new=True)["draft"]["text"] == "Look"
    assert panel.session not in json.dumps(panel.request("sessions.list"))

    model.script("Seen.")
    panel.say("Look", attachments=[kept])
    assert model.requests[0].images == [f"data:image/png;base64,{base64.b64encode(b'picture').decode()}"]
    assert other.heard("drafts.changed")[-1]["draft"]["text"] == other.open()["draft"]["text"] == ""
    panel.here("attachments.remove", path=kept["path"])
    assert base64.b64decode(panel.here("sessions.file", path=kept["path"])["data"]) == b"picture"
    assert refusal(panel.here, "sessions.file", path="../../tabhand.db") == "not_found"
    other.close()


def test_limits_refuse_a_message_before_anything_runs(panel, model):
    file = attach(panel, "a.txt", b"a")
    assert refusal(panel.send, " \n") == "empty_message"
    assert refusal(panel.send, "x" * 200_001) == "too_large"
    assert refusal(panel.send, "Go", attachments=[file] * 21) == "too_large"
    assert refusal(attach, panel, "big.bin", bytes((32 << 20) + 1)) == "too_large"
    model.window = 16_384
    panel.use(model)
    assert refusal(panel.send, "word " * 10_000) == "too_large"
    assert (model.requests, panel.open()["session"]["title"]) == ([], "")


def test_a_message_that_a_compaction_must_shorten_stays_whole_in_a_file(panel, model):
    model.window, text = 16_384, "".join(f"line {number}\n" for number in range(2_000))
    panel.use(model)
    model.script("Read.", "Again.")
    panel.say(text)
    panel.ended(panel.here("chat.compact")["run"])
    panel.say("More")
    assert "line 1000\n" not in model.requests[-1].text
    assert "attachments/long-message.txt" in model.requests[-1].text
    assert base64.b64decode(panel.here("sessions.file", path="attachments/long-message.txt")["data"]).decode() == text


def test_opening_finds_the_last_chat_or_else_the_newest(panel, model):
    model.otherwise = "Fine."
    older = panel.session
    panel.say("Older")
    newer = panel.open(new=True)["session"]["id"]
    panel.say("Newer")
    blank = panel.open(new=True)["session"]["id"]
    assert panel.open()["session"]["id"] == blank not in (older, newer)
    panel.open(session=older)
    assert panel.open()["session"]["id"] == older
    assert panel.here("sessions.change", title=" Re/named ")["title"] == "Re/named"
    assert panel.here("sessions.export", format="json")["name"] == "Re_named.json"
    panel.here("sessions.delete")
    assert panel.open()["session"]["id"] == newer
