import re
from pathlib import Path

from playwright.sync_api import expect

from rig.model import Hold, Refusal, call, think
from rig.panel import audit, button, choose, composer, finished, send
from rig.site import until

FORM = "<title>Move house</title><label>Town <input></label><label>Street <input></label><label>Zip <input></label>"
RICH = """## Three plots fit

The **south** ones get more sun; see [the guide](https://garden.test/guide) or `plots.csv`.

| Plot | Size | Rent |
|---|---|--:|
| A4 | Small | 40 |
| B2 | Large | 120 |

- [x] Compared rents
- [ ] Visit on Saturday

```python
def rent(plot):  # a year
    return 40 * plot.size + len("water and tools come with every plot, and so does a key to the shed")
```

> Dogs stay outside.

Here is [plots.csv](work/plots.csv)."""
FROM_END = "e => e.scrollHeight - e.scrollTop - e.clientHeight"


def fill_town(asked):
    return call("app_interact", steps=[{"action": "fill", "ref": asked.ref("Town"), "value": "Køge"}])


def test_steps_fold_and_open_to_their_arguments_result_and_thumbnail(desk, panel, model, site):
    desk.visit(site.page(FORM))
    expect(button(panel, "Help me fill in this form")).to_be_visible()
    audit(panel, "welcome")
    model.script(
        lambda asked: [think("Town is empty."), "I will fill it in.", fill_town(asked)],
        call("app_capture"),
        call("app_snapshot", root="e999"),
        "The town is set.",
    )
    send(panel, "Set my town to Køge")
    finished(panel, "The town is set.")
    expect(panel.get_by_role("status").first).to_contain_text("Finished. The town is set.")
    expect(panel.locator(".enclosures")).to_have_text("Move house")
    expect(panel.locator(".step.failed")).to_contain_text("failed")
    expect(panel.get_by_text("Town is empty.")).to_have_count(0)
    audit(panel, "steps")

    button(panel, "Thought").click()
    expect(panel.get_by_text("Town is empty.")).to_be_visible()
    panel.get_by_role("button", name=re.compile("Filled .?Town.? with .?Køge")).click()
    arguments, result = panel.locator(".verbatim pre").nth(0), panel.locator(".verbatim pre").nth(1)
    expect(arguments).to_contain_text('"value": "Køge"')
    expect(result).to_have_text(model.requests[1].results[0])
    capture = panel.locator(".step > .fold-head", has=panel.locator(".icon-camera"))
    expect(panel.locator(".thumbnail")).to_have_count(0)
    capture.click()
    until(lambda: panel.locator(".thumbnail img").evaluate("image => image.naturalWidth"))
    audit(panel, "step-open")
    capture.click()
    expect(panel.locator(".thumbnail")).to_have_count(0)

    model.script(call("workspace_list_files"), "No files.")
    send(panel, "Any files?")
    finished(panel, "No files.")
    panel.reload()
    expect(button(panel, "3 steps")).to_have_attribute("aria-expanded", "false")
    expect(button(panel, "1 step")).to_have_attribute("aria-expanded", "true")
    expect(panel.get_by_text("The town is set.")).to_be_visible()


def test_an_answer_has_tables_code_links_and_files(desk, panel, model):
    model.script(call("workspace_write_file", path="work/plots.csv", content="plot\nA4\n"), RICH)
    send(panel, "Which plots fit?")
    answer = finished(panel, "Here is")
    expect(answer.get_by_role("cell", name="120")).to_be_visible()
    expect(answer.get_by_role("link", name="the guide")).to_have_attribute("target", "_blank")
    expect(answer.locator(".hljs-keyword").first).to_have_text("def")
    audit(panel, "answer")

    panel.evaluate("void (navigator.clipboard.writeText = async text => { window.copied = text })")
    button(answer, "Copy code").click()
    assert panel.evaluate("copied").startswith("def rent(plot):  # a year\n")
    with desk.downloads() as saved:
        button(answer, "plots.csv").click()
    assert (saved[0].name, Path(saved[0]).read_text()) == ("plots.csv", "plot\nA4\n")


def test_the_stream_is_followed_only_from_the_bottom(panel, model):
    def paragraphs(word):
        return "".join(f"{word} {number}\n\n" for number in range(60))

    holds = Hold(), Hold(), Hold()
    model.script([paragraphs("One"), holds[0], paragraphs("Two"), holds[1], paragraphs("Three"), holds[2], "End."])
    send(panel, "Write")
    transcript = panel.locator(".transcript")
    expect(panel.get_by_text("One 59")).to_be_in_viewport()
    expect(panel.locator(".status")).to_contain_text("Working")

    transcript.evaluate("e => e.scrollTop = 100")
    expect(button(panel, "Go to the latest")).to_be_visible()
    holds[0].release()
    expect(panel.get_by_text("Two 59")).to_be_attached()
    assert transcript.evaluate("e => e.scrollTop") == 100

    button(panel, "Go to the latest").click()
    holds[1].release()
    expect(panel.get_by_text("Three 59")).to_be_in_viewport()
    holds[2].release()
    finished(panel, "End.")
    until(lambda: transcript.evaluate(FROM_END) < 2)


def test_a_failed_run_says_why_and_continues_and_a_message_can_be_edited(panel, model):
    model.script(Refusal(400, "The moon is in the way."), "Back again.", "In Danish, then.")
    send(panel, "Say hello")
    expect(panel.locator(".notice")).to_contain_text("The moon is in the way.")
    audit(panel, "failed")
    button(panel, "Continue").click()
    finished(panel, "Back again.")
    expect(button(panel, "Continue")).to_have_count(0)

    composer(panel).fill("An unsent draft")
    button(panel, "Edit message").click()
    panel.get_by_role("textbox", name="Edited text").fill("Say hello in Danish")
    audit(panel, "editing")
    button(panel, "Send as new").click()
    finished(panel, "In Danish, then.")
    expect(panel.locator(".bubble")).to_have_text(["You said: Say hello", "You said: Say hello in Danish"])
    panel.reload()
    expect(composer(panel)).to_have_value("An unsent draft")


def test_a_run_is_steered_and_stopped(panel, model):
    model.script([think("Hm."), "Half an ", Hold()])
    send(panel, "Start")
    expect(panel.locator(".answer")).to_have_text("Half an")
    send(panel, "And be brief")
    expect(panel.locator(".message").last).to_contain_text("Goes in at the next step")
    audit(panel, "streaming")
    panel.evaluate("""() => {
        window.statuses = [];
        new MutationObserver(() => statuses.push(document.querySelector(".status")?.textContent))
            .observe(document.body, {subtree: true, childList: true, characterData: true});
    }""")
    button(panel, "Stop").click()
    expect(panel.locator(".notice")).to_contain_text("Stopped")
    assert any("Cancelling" in (status or "") for status in panel.evaluate("statuses"))
    expect(panel.locator(".answer .markdown")).to_have_text("Half an")
    expect(panel.locator(".bubble")).to_have_text(["You said: Start", "You said: And be brief"])


def test_the_ring_compacts_and_the_compaction_is_no_bubble_and_moves_nothing(panel, model):
    for number in range(4):
        model.script(f"Answer {number}.\n\n" + "A long line about gardens and their many plots.\n\n" * 150)
        send(panel, f"Question {number}")
        finished(panel, f"Answer {number}.")
    ring = panel.get_by_role("button", name=re.compile(r"Context \d+% full"))
    ring.click()
    counts = re.search(r"([\d,]+) tokens, compacted at ([\d,]+)", panel.get_by_role("menu").inner_text())
    count, point = (int(number.replace(",", "")) for number in counts.groups())
    assert model.requests[-1].tokens * 0.8 < count < point < model.window
    expect(ring).to_have_accessible_name(f"Context {round(100 * count / point)}% full")
    audit(panel, "ring")
    panel.keyboard.press("Escape")

    marker = panel.locator(".bubble", has_text="Question 1")
    marker.scroll_into_view_if_needed()
    marker.hover()  # which waits until it stands still
    place = marker.bounding_box()
    model.summary = [hold := Hold(), "They asked about gardens."]
    choose(panel, "Context", "Compact now")
    expect(panel.locator(".status")).to_contain_text("Compacting")
    hold.release()
    compaction = panel.get_by_role("button", name=re.compile(r"Compacted the context from [\d,]+ to [\d,]+ tokens"))
    expect(compaction).to_be_attached()
    assert marker.bounding_box() == place
    expect(panel.locator(".bubble")).to_have_count(4)
    compaction.click()
    expect(panel.get_by_text("They asked about gardens.")).to_be_visible()


def test_markup_stays_text_and_nothing_remote_loads(desk, panel, model, site, make_site):
    remote = make_site()
    markup = f'<img src="{remote.origin}/a" onerror="document.title=1"><b>bold</b>'
    escaped = markup.replace("<", "&lt;")
    desk.visit(site.page(f"<title>{escaped}</title><p>{escaped}"))
    expect(panel.locator(".chips")).to_have_text(markup)
    name = "<img src=x onerror=alert(1)>.txt"
    with panel.expect_file_chooser() as chooser:
        choose(panel, "Add to the message", "Files or images")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": b"text"})
    expect(panel.locator(".chips .icon-file")).to_be_visible()
    answer = f"""{markup}

![picture]({remote.origin}/b) [script](javascript:alert(1)) <iframe src="{remote.origin}/c"></iframe>
<style>@import "{remote.origin}/d";</style>

```html"><img src="{remote.origin}/e">
{markup}
```

```html
{markup}
```

The end."""
    model.script([think(markup), call("app_snapshot"), call("ask_user", question=markup, options=[markup])], answer)
    send(panel, markup)
    expect(panel.locator(".card h2")).to_have_text(markup)
    button(panel.locator(".card"), markup).click()
    expect(finished(panel, "The end.")).to_contain_text(markup)
    expect(panel.locator(".hljs-tag").first).to_be_attached()
    for fold in panel.locator(".step > .fold-head").all():
        fold.click()
    expect(panel.locator(".verbatim pre").nth(1)).to_contain_text("<b>bold</b>")
    expect(panel.locator(".thinking")).to_have_text(markup)
    button(panel, "History").click()
    panel.get_by_role("searchbox").fill("onerror")
    expect(panel.locator(".entry")).to_have_count(1)
    expect(panel.locator(".entry")).to_contain_text("<img src=")

    assert panel.locator("#app").locator("img, b, iframe, style, script, [href^=javascript]").count() == 0
    assert panel.title() == "Tabhand"
    # Even markup that did get through could load nothing.
    load = (
        "url => new Promise(done => Object.assign(new Image(), {onerror: done, onload: done, src: url})).then(() => 0)"
    )
    panel.evaluate(load, f"{remote.origin}/f")
    assert remote.hits == []


def test_a_streamed_answer_grows_in_place_and_ends_as_its_record_reads(panel, model):
    code = "".join(f"line_{number} = {number}\n" for number in range(90))
    loose = "1. First\n\n2. Second\n\n"  # two lists while it streams, and one in the end
    text = f"Intro\n\n{loose}{RICH}\n\n```\n{code}```\n\n" + "".join(f"Point {number}\n\n" for number in range(130))
    cuts = [text.index(mark) for mark in ("2. Second", "| B2", "| 120", "line_45", "line_85", "Point 5")]
    holds = [Hold() for _ in cuts]
    pieces = [text[start:end] for start, end in zip([0, *cuts], cuts, strict=False)]
    model.script([*(each for pair in zip(pieces, holds, strict=True) for each in pair), text[cuts[-1] :]])
    send(panel, "Stream")
    answer, early = panel.locator(".answer .markdown"), []
    for hold, seen in zip(holds, ["First", "A4", "B2", "line_44", "line_84", "Point 4"], strict=True):
        expect(answer).to_contain_text(seen)
        if seen in ("A4", "line_44"):
            early.append(answer.locator("td" if seen == "A4" else "pre").last.element_handle())
        hold.release()
    finished(panel, "Point 129")
    assert [element.evaluate("e => e.isConnected") for element in early] == [True, True]
    assert answer.locator("pre").last.text_content() == code
    shape = "blocks => blocks.map(block => [block.firstChild.nodeName, block.textContent])"
    streamed = answer.locator(".block").evaluate_all(shape)
    panel.reload()
    finished(panel, "Point 129")
    assert answer.locator(".block").evaluate_all(shape) == streamed
    expect(panel.get_by_text("Point 129")).to_be_in_viewport()


def test_a_failed_compaction_is_the_current_run_until_a_newer_message(panel, model):
    for number in range(3):
        model.script(f"Answer {number}. " + "Many words. " * 900)
        send(panel, f"Question {number}")
        finished(panel, f"Answer {number}.")
    model.summary = Refusal(401, "No key today.", "invalid_api_key")
    choose(panel, "Context", "Compact now")
    expect(panel.locator(".run").last).to_contain_text("Failed")
    expect(button(panel, "Try again")).to_be_visible()
    expect(button(panel, "Manage models")).to_be_visible()
    model.script("Onwards.")
    send(panel, "Never mind")
    finished(panel, "Onwards.")
    expect(button(panel, "Try again")).to_have_count(0)
