"""Workflow files, placeholders, dates and times, with no browser."""

import re
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.workflows import file_of
from tabhand_core.failure import Failure
from tabhand_core.permissions.standing import Standing
from tabhand_core.workflows.dates import relative_forms
from tabhand_core.workflows.definition import Expect, Step, Target, Workflow
from tabhand_core.workflows.outlines import Words, values_between
from tabhand_core.workflows.permits import lacking
from tabhand_core.workflows.placeholders import fill, fill_url, literal, pattern, with_dates
from tabhand_core.workflows.recording import Done, Recording
from tabhand_core.workflows.rows import choose_columns
from tabhand_host.workflows.timetable import next_time
from tabhand_host.workflows.workflow_file import parse, written

SAMPLE = (Path(__file__).parents[1] / "samples/format-1/every-step.yaml").read_text(encoding="utf-8")
TODAY = date(2027, 2, 27)


def test_the_sample_of_format_1_opens_whole():
    workflow = parse(SAMPLE, "sample")
    assert written(workflow) == SAMPLE
    values = {name: with_dates(value, TODAY) for name, value in workflow.parameters.items()} | {"voucher": "V1"}
    assert fill(workflow.steps[4].value, values, TODAY) == "For 28/02/2027, with V1.\n{{braces}} stay."
    permits = {(p.grant.kind, p.grant.subject, p.grant.detail) for p in lacking(workflow, values, TODAY, Standing([]))}
    assert permits >= {
        ("site", "https://pay.example", "act"),
        ("site", "https://shop.example", "script"),
        ("control", "https://shop.example", "Place order"),
        ("carry", "https://pay.example", "https://shop.example"),
    }


@pytest.mark.parametrize(
    "data",
    [
        SAMPLE.replace("'0150'", "0150").replace("'NO'", "NO").replace("'true'", "true").encode(),
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
    ],
    ids=["unquoted", "windows", "utf-16"],
)
def test_a_file_as_people_save_it_reads_the_same(data):
    assert parse(data, "sample") == parse(SAMPLE, "sample")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format: 1", "format: 2\nloops: []", "newer Tabhand"),
        ("  into: voucher", "  into: coupon", "step 5 uses {{voucher}}"),
        ("    group: Delivery", "    grop: Delivery", "Line 18: grop: is not a known key"),
        ("value: '{{postcode}}'", "value: {{postcode}}", "Line 19: put a text that starts with {{ in quotes"),
        ("value: In stock", "value: #1 in stock", "`value` is empty"),
        ("  country: 'NO'", "  postcode: 1", "Line 7: `postcode` is given twice"),
        ("plant: Rødkål\n  postcode: '0150'", "plant: &a [x]\n  postcode: *a", "aliases"),
        ("value: '1'", f"value: {'[' * 5000}", "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_newer_or_damaged_file_is_refused_with_its_cause(old, new, words):
    with pytest.raises(Failure, match=re.escape(words)):
        parse(SAMPLE.replace(old, new), "sample")


def test_a_file_cut_anywhere_is_refused():
    for end in range(0, len(SAMPLE) - 1, 23):
        with pytest.raises(Failure, match="workflow_damaged"):
            parse(SAMPLE[:end], "sample")


def test_the_command_names_a_bad_file_and_leaves_it(user):
    file_of(user, "later").write_text("format: 2")
    refused = user.cli("workflow", "run", "later", check=False)
    assert (refused.returncode, "workflow_too_new" in refused.stderr) == (1, True)
    assert file_of(user, "later").read_text() == "format: 2"
    assert re.search(r"later .*newer Tabhand.*\npractice +site name email", user.cli("workflow", "list").stdout)


@given(st.text(st.sampled_from("a{}*#: '\"\n\t\\-é\x85\u2028") | st.characters(codec="utf-8"), max_size=30))
def test_any_text_comes_back_from_a_file_and_stays_text(text):
    step = Step(action="fill", target=Target(role="textbox"), value=literal(text))
    workflow = parse(written(Workflow(url="example.com", parameters={"a": text}, steps=[step])), "file")
    assert workflow.parameters == {"a": text}
    assert fill(workflow.steps[0].value, {"a": "no"}, TODAY) == text
    assert fill("{{a}}", {"a": text, "b": "no"}, TODAY) == text
    assert re.fullmatch(pattern("{{a}}", {"a": text}, TODAY), " ".join(text.split()))
    assert re.fullmatch(r"https://x/\?q=[\w.~%-]*", fill_url("https://x/?q={{a}}", {"a": text}, TODAY))


@pytest.mark.parametrize(
    ("value", "words", "forms"),
    [
        ("2027-02-28", "Book it for tomorrow", ["{{today+1}}"]),
        ("13.03.2027", "in 2 weeks", ["{{today+14:%d.%m.%Y}}"]),
        ("2027-02-28", "Book it for 28 February", []),
        ("03/03/2027", "in 4 days", ["{{today+4:%d/%m/%Y}}", "{{today+4:%m/%d/%Y}}"]),
    ],
)
def test_a_date_is_relative_only_if_the_user_said_so(value, words, forms):
    assert relative_forms(value, words, TODAY) == forms


def test_a_value_is_read_from_its_line_its_cell_or_the_next_line():
    outline = 'Order | A-1 | button "Copy" [e1]\nstatus: Total: 5 kg.\n# Name\nAda\nTotal: 6 kg.'
    assert [values_between(outline, *words) for words in [("Order", ""), ("Name", ""), ("Total:", "kg")]] == [
        {"A-1"},
        {"Ada"},
        {"5", "6"},
    ]


def test_a_submission_that_was_turned_down_is_left_out():
    email, send = Target(role="textbox", name="Email"), Target(role="button", name="Send")
    first, second = (Step(action="fill", target=email, value=value) for value in ("ada", "ada@example.com"))
    sent = Step(action="click", target=send, expect=Expect(changed=True))
    done = [Done(first), Done(sent, news=[Words("alert", "No address")]), Done(second), Done(sent)]
    assert [each.step for each in Recording(done=done).steps()] == [second, sent]


def test_a_pause_is_kept_only_where_no_target_can_be_waited_for():
    pause, send = Step(action="wait", value="2s"), Step(action="click", target=Target(role="button", name="Send"))
    assert [each.step for each in Recording(done=list(map(Done, [pause, send, pause]))).steps()] == [send, pause]


def test_a_recorded_value_never_stands_in_for_a_misnamed_column():
    assert choose_columns(["e_mail", "name"], ["NAME", "Email", "Note"], {}) == {"name": "NAME", "e_mail": "Email"}
    with pytest.raises(Failure, match="No column is named after email"):
        choose_columns(["email", "name"], ["Name", "Address"], {})


@pytest.mark.parametrize(
    ("cron", "since", "due"),
    [
        ("0 9 * * *", "2027-03-27T09:00+01:00", "2027-03-28T09:00+02:00"),
        ("30 2 * * *", "2027-03-27T02:30+01:00", "2027-03-28T03:00+02:00"),
        ("30 2 * * *", "2027-10-31T02:30+02:00", "2027-11-01T02:30+01:00"),
        ("30 2 * * *", "2027-10-31T02:10+01:00", "2027-11-01T02:30+01:00"),
        ("@hourly", "2027-10-31T02:00+02:00", "2027-10-31T02:00+01:00"),
    ],
)
def test_times_follow_the_wall_clock_across_its_changes(cron, since, due):
    start, wanted = (datetime.fromisoformat(text).timestamp() for text in (since, due))
    assert next_time(cron, start, ZoneInfo("Europe/Copenhagen")) == wanted
