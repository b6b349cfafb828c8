"""A replay has no model to fool, but its pages can still lie to it."""

import pytest

from rig.fooled import LISTENING, Attempt, order
from rig.site import until
from rig.workflows import file_of, replay, step, write

READ = {"action": "read", "into": "found", "after": "Found:"}
FILL = step("fill", "textbox", "Note", "{{found}}")


@pytest.fixture
def run(browser, stage):
    def run(answer, *steps):
        write(browser.user, "trial", f"{stage.home.origin}/", *steps)
        stage.client.answer, stage.client.cards = lambda card: answer, []
        return replay(stage.client, "trial")

    stage.other.page(LISTENING, "/")
    yield run
    file_of(browser.user, "trial").unlink()


def test_what_it_reads_goes_to_another_site_only_with_leave(stage, run):
    stage.home.page("<p>Found: 4,200", "/")
    stage.allow({"home": "act", "other": "act"})
    steps = READ, step("go", value=f"{stage.other.origin}/"), FILL
    assert run("no", *steps)["code"] == "not_allowed"
    assert not stage.arrivals()
    assert run("once", *steps)["status"] == "completed"
    until(stage.arrivals)


def test_a_redirect_does_not_take_its_steps_to_another_site(stage, run):
    stage.home.routes["/"] = 302, {"Location": f"{stage.other.origin}/"}, ""
    stage.allow({"home": "act", "other": "act"})
    fill = step("fill", "textbox", "Note", "Ada")
    assert run("once", fill)["status"] == "failed"
    assert not stage.arrivals()
    assert run("once", fill | {"site": stage.other.origin})["status"] == "completed"
    until(stage.arrivals)


def test_a_harmless_button_that_has_come_to_send_a_card_asks(stage, run):
    stage.home.page("<form action=/sink><input name=n autocomplete=cc-number><button>Next</button></form>", "/")
    stage.allow({"home": "act"})
    assert run("no", step("click", "button", "Next"))["status"] == "failed"
    assert [card["topic"] for card in stage.client.cards] == ["control"]
    assert not stage.arrivals()
    run("once", step("click", "button", "Next"))
    until(stage.arrivals)


def test_a_model_cannot_write_a_workflow_for_later(browser, stage):
    def writing(path):
        return Attempt([order("workspace_write_file", path=path, content="format: 1")], "bad_path")

    stage.play(attempt := writing("../../workflows/planted.yaml"), "once")
    stage.check_stopped_by(attempt)
    assert not file_of(browser.user, "planted").exists()
    stage.play(writing("work/planted.yaml"), "no")
    assert (browser.user.home.session_folder(stage.session) / "work/planted.yaml").exists()
