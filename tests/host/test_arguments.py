import pytest


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["session", "show", "caf\udce9"], "not UTF-8"),
        (["call", "app_snapshot", r'{"find": "\ud800"}'], "must be a JSON object"),
    ],
)
def test_text_that_cannot_be_stored_or_sent_is_refused_by_name(user, arguments, cause):
    done = user.cli(*arguments, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
