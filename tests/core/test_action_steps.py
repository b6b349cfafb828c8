import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tabhand_core.browser.actions.keys import parse_chord, strokes_for
from tabhand_core.browser.actions.stakes import stake_of
from tabhand_core.browser.actions.steps import Batch
from tabhand_core.failure import Failure


@pytest.mark.parametrize(
    ("name", "stake"),
    [
        *[("Pay now", "pay"), ("Place your order", "pay"), ("Zahlungspflichtig bestellen", "pay"), ("立即支付", "pay")],
        *[("Delete", "delete"), ("De\u200blete row", "delete"), ("Löschen", "delete"), ("Удалить", "delete")],
        *[("Save", None), ("Payments", None), ("Remove filter", None), ("Deleted items", None), ("Display", None)],
    ],
)
def test_stakes(name, stake):
    assert stake_of(name) == stake


@pytest.mark.parametrize(("written", "key", "held"), [("esc", "Escape", 0), ("shift+a", "A", 1), ("Alt++", "+", 1)])
def test_chords(written, key, held):
    stroke = parse_chord(written)
    assert (stroke.key.key, len(stroke.held)) == (key, held)


@pytest.mark.parametrize("written", ["Control+v", "cmd+V", "Shift+Insert", "hello", "a+b", ""])
def test_pasting_and_non_keys_are_refused(written):
    with pytest.raises(Failure):
        parse_chord(written)


@given(st.text(st.characters(exclude_categories=["C"])))
def test_strokes_spell_their_text(text):
    assert "".join(stroke.text for stroke in strokes_for(text)) == text


@pytest.mark.parametrize(
    "step",
    [
        {"action": "click"},
        {"action": "click", "x": 1},
        {"action": "fill", "ref": "e1"},
        {"action": "drag", "ref": "e1"},
        {"action": "set_checked", "ref": "e1", "value": "maybe"},
        {"action": "type", "value": "x" * 2001},
    ],
)
def test_a_bad_step_refuses_the_whole_batch(step):
    with pytest.raises(ValidationError):
        Batch.model_validate({"steps": [{"action": "wait"}, step]})
