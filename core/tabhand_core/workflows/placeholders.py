"""`{{…}}` in a workflow's texts. A value is put in once, and is never itself read as a placeholder."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from urllib.parse import quote

from tabhand_core.failure import Failure
from tabhand_core.permissions.secret_values import PLACEHOLDER as SECRET

Values = Mapping[str, str]
NAME = re.compile(r"\w{1,64}")
ANYTHING, NUMBER = "{{*}}", "{{#}}"
_PLACEHOLDER = re.compile(r"\{\{\{\{|\{\{([^{}]{0,100})\}\}")
_DATE = re.compile(r"today(?:\s*([+-])\s*(\d{1,4}))?(?::(.+))?")
_WORD_EDGE = "(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))"
# These mean the same in Python and in JavaScript.
_WILDCARDS = {"*": f"{_WORD_EDGE}.*{_WORD_EDGE}", "#": r"(?=[^\s/]*\d)[^\s/]+"}


def literal(text: str) -> str:
    """Text from a page or a model, written so that it stands for itself. Secrets stay named."""
    return re.sub(r"\{\{(?!secret:)", "{{{{", text)


def names_in(text: str) -> Iterator[str]:
    """The parameters and read values that it uses."""
    for found in _PLACEHOLDER.finditer(text):
        name = (found[1] or "").strip()
        if found[1] is not None and not (name in _WILDCARDS or _DATE.fullmatch(name) or SECRET.fullmatch(found[0])):
            yield name


def with_dates(value: str, today: date) -> str:
    """For a parameter's value, in which nothing else is a placeholder."""
    return _PLACEHOLDER.sub(lambda found: _date(found[1] or "", today) or found[0], value)


def fill(text: str, values: Values, today: date) -> str:
    return _expand(text, values, today, str, lambda value, first: value, None)


def fill_url(text: str, values: Values, today: date) -> str:
    return _expand(text, values, today, str, _in_url, None)


def pattern(text: str, values: Values, today: date) -> str:
    return _expand(
        " ".join(text.split()), values, today, _escape, lambda v, _: _escape(" ".join(v.split())), _WILDCARDS
    )


def url_pattern(text: str, values: Values, today: date) -> str:
    return _expand(text, values, today, _escape, lambda value, first: _escape(_in_url(value, first)), _WILDCARDS)


def longest_word(text: str) -> str:
    return max(re.findall(r"[A-Za-z0-9]+", _PLACEHOLDER.sub(" ", text)), key=len, default="")


def check_plain(value: str, source: str) -> str:
    if "{{secret:" in value:
        raise Failure("bad_value", f"{source} names a secret, which only the workflow itself may do.")
    return value


def _expand(
    text: str,
    values: Values,
    today: date,
    own: Callable[[str], str],
    given: Callable[[str, bool], str],
    wildcards: Values | None,
) -> str:
    parts, end = [], 0
    for found in _PLACEHOLDER.finditer(text):
        parts.append(own(text[end : found.start()]))
        name, end = (found[1] or "").strip(), found.end()
        if found[1] is None:
            parts.append(own("{{"))
        elif wildcards and name in wildcards:
            parts.append(wildcards[name])
        elif (value := values.get(name, _date(name, today))) is not None:
            parts.append(given(value, found.start() == 0))
        else:
            parts.append(own(found[0]))
    return "".join([*parts, own(text[end:])])


def _date(name: str, today: date) -> str | None:
    if not (found := _DATE.fullmatch(name.strip())):
        return None
    return write_date(today + timedelta(int(f"{found[1]}{found[2]}") if found[1] else 0), found[3] or "%Y-%m-%d")


def write_date(day: date, form: str) -> str:
    """Not every system's strftime knows %-d and %-m."""
    return day.strftime(form.replace("%-d", str(day.day)).replace("%-m", str(day.month)))


def _in_url(value: str, first: bool) -> str:
    """A value that starts a URL is its site, or all of it. Any other is one piece."""
    return value if first else quote(value, safe="")


def _escape(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text)
