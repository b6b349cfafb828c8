"""Runs in a real host, with a scripted model behind HTTP."""

from rig.model import Hold, call, think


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
