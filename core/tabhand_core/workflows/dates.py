"""Tells a date that the user meant as "tomorrow" from one that they meant as it stands."""

import re
from datetime import date, timedelta

from tabhand_core.workflows.placeholders import write_date

_DAYS = {
    0: "today|tonight|heute|aujourd.hui|hoy|hoje|oggi|vandaag|今天|今日",
    1: "tomorrow|morgen|demain|mañana|amanhã|domani|明天|明日",
    -1: "yesterday|gestern|hier|ayer|ontem|ieri|gisteren|昨天|昨日",
    2: "day after tomorrow|übermorgen|后天",
    7: "(?:in a|next) week|a week from",
    -7: "a week ago|(?:last|past) week",
}
_COUNTED = re.compile(r"\b(\d{1,3}) (day|week)s?\b")
_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%-d/%-m/%Y", "%-m/%-d/%Y", "%-d.%-m.%Y", "%-d %B %Y", "%-d %b %Y", "%B %-d, %Y", "%b %-d, %Y"),
)
_DAY_FIRST = re.compile(r"%-?d.%-?m")
_MONTH_FIRST = re.compile(r"%-?m.%-?d.%[Yy]")


def relative_forms(value: str, words: str, today: date) -> list[str]:
    """The placeholders that the value can stand for. With two, the order of day and month is not known."""
    words = words.lower()
    offsets = {days for days, names in _DAYS.items() if re.search(rf"(?<![a-z])(?:{names})(?![a-z])", words)}
    for count, unit in _COUNTED.findall(words):
        offsets |= {sign * int(count) * (7 if unit == "week" else 1) for sign in (1, -1)}
    found: dict[tuple[int, bool, bool], str] = {}
    for days in sorted(offsets):
        for form in _FORMS:
            if write_date(today + timedelta(days), form) == value:
                order = days, bool(_DAY_FIRST.search(form)), bool(_MONTH_FIRST.search(form))
                written = (f"{days:+}" if days else "") + (f":{form}" if form != _FORMS[0] else "")
                found.setdefault(order, f"{{{{today{written}}}}}")
    return list(found.values())
