"""Steps that seem to work and do not."""

import pytest

from rig.outline import body


def attempt(agent, *steps):
    steps = [dict(zip(("action", "selector", "value"), step, strict=False)) for step in steps]
    return agent.attempt("app_interact", steps=steps)


@pytest.fixture(params=["agent", "plain_agent"])
def either(request):
    return request.getfixturevalue(request.param)


def test_a_form_that_the_browser_holds_back_stops_the_batch(either, site):
    own_check = "<button id=own onclick='form.checkValidity(); return false'>Check</button>"
    either.go(site.page(f"<form><input aria-label=Mail type=email value=x><button id=go>Send</button>{own_check}"))
    for send in ("click", "#go"), ("press", "input", "Enter"):
        output = attempt(either, send, ("click", "#own"))
        assert output.error == "form_invalid"
        assert 'textbox "Mail": "' in output.text
        assert "was not run" in output.text
    assert not attempt(either, ("click", "#own")).error


def test_a_field_that_a_later_step_empties_is_told_once(agent, site):
    agent.go(site.page("<p><input id=town aria-label=Town><p><button onclick=\"town.value = ''\">Land</button>"))
    output = attempt(agent, ("fill", "input", "Køge"), ("click", "button"))
    assert body(output.text).endswith('… no longer as it was filled:\n textbox "Town" [e]')
    assert "no longer" not in attempt(agent, ("click", "button")).text


def test_a_field_emptied_behind_an_alert_is_told(agent, site):
    agent.go(site.page("<input aria-label=Age onchange=\"alert('No'); value = ''\">"))
    assert "before it could be read back" in attempt(agent, ("fill", "input", "x")).text
    assert "no longer as it was filled" in agent.call("app_interact", steps=[{"action": "dialog", "value": "accept"}])


def test_a_field_that_is_drawn_anew_is_read_in_its_new_element(agent, site):
    agent.go(site.page("<div id=d><input name=a oninput=\"d.innerHTML = '<input name=a>'\"></div>"))
    assert attempt(agent, ("fill", "input", "abc")).error


def test_a_mixed_box_is_neither_checked_nor_unchecked(agent, site):
    agent.go(site.page("<input type=checkbox id=c aria-label=All><script>c.indeterminate = true</script>"))
    assert not attempt(agent, ("set_checked", "input", False)).error
    assert body(agent.call("app_snapshot")) == 'checkbox "All" [e]'
