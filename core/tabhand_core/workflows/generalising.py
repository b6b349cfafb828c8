"""Turns what one run did into steps that fit other days and other values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from urllib.parse import quote, quote_plus, urlsplit

from tabhand_core.permissions.carrying import is_composed
from tabhand_core.permissions.origins import origin_of
from tabhand_core.workflows.dates import relative_forms
from tabhand_core.workflows.definition import LOOKING, MOVING, Expect, Step, Target
from tabhand_core.workflows.outlines import Words, values_between, words_in
from tabhand_core.workflows.placeholders import ANYTHING, NUMBER, literal
from tabhand_core.workflows.recording import FIELD_ACTIONS, Done, slug

SHORTEST_VALUE = 3  # a shorter one turns up in pages by chance
LONGEST_CHECK = 80
_NAMED_BY_DATA = ("link", "option", "cell", "row", "listitem", "treeitem", "heading", "menuitem", "")
_PASSING_NEWS = re.compile(r"…|\.\.\.|•••|\b(loading|saving|sending|please wait)\b", re.IGNORECASE)
_AGE = re.compile(r"\b(\d+|an?|a few) ?(s|sec|second|m|min|minute|h|hr|hour|day)s? ago\b|\bjust now\b", re.IGNORECASE)
_RANKS = ("status", "alert", "heading", "text")


@dataclass
class Generaliser:
    words: Sequence[str]  # the user's
    today: date  # of the run
    values: dict[str, str] = field(default_factory=dict)  # of the parameters and of what was read, in that run
    fixed: bool = False  # makes no new parameters
    parameters: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def steps(self, done: Sequence[Done], site: str) -> list[Step]:
        steps: list[Step] = []
        places: list[int] = []  # where each of `done` is among the steps
        for at, each in enumerate(done):
            places.append(len(steps))
            step = each.step
            if found := self._source_of(step, done[: at + 1]):
                source, reading = found
                steps.insert(places[source], reading)
                places[source:] = [place + 1 for place in places[source:]]
            changes: dict[str, object] = {"site": each.site if each.site != site else ""}
            changes |= {"target": self._target(step.target), "to": self._target(step.to), "value": self._value(step)}
            following = next((later.step for later in done[at + 1 :] if later.step.action not in LOOKING), None)
            changes["expect"] = self._expect(each, ends_page=not following or following.action in ("go", "open"))
            steps.append(step.model_copy(update=changes))
            destination = step.expect.url or (step.values[0] if step.action in ("go", "open") else "")
            site = origin_of(destination) or each.site or site
        return steps

    def _source_of(self, step: Step, done: Sequence[Done]) -> tuple[int, Step] | None:
        """A step that reads the value, if it came from a page, and the step before which it goes."""
        value = step.value if step.action in ("fill", "type") and isinstance(step.value, str) else ""
        if (
            len(value) < SHORTEST_VALUE
            or "{{" in value
            or value in self.values.values()
            or not is_composed(value, self.words)
        ):
            return None
        for at in reversed(range(len(done))):
            for outline in reversed(done[at].seen):
                for after, before in _surroundings(outline, value):
                    if values_between(outline, after, before) == {value}:
                        name = self._name(slug(step.target.name if step.target else "") or slug(after), value)
                        return at, Step(action="read", into=name, after=literal(after), before=literal(before))
        return None

    def _value(self, step: Step) -> str | list[str] | None:
        value = step.value[0] if isinstance(step.value, list) and len(step.value) == 1 else step.value
        if not isinstance(value, str) or not value or "{{" in value:
            return value
        if step.action in ("go", "open"):
            return self._url(value)
        if step.action == "wait":
            return self._text(value)
        if step.action not in ("fill", "type", "select"):
            return value
        text, ending = value.rstrip("\n\t"), value[len(value.rstrip("\n\t")) :]
        if step.action != "type":
            text, ending = value, ""
        label = slug(step.target.name if step.target else "") or "text"
        same = [name for name, known in self.values.items() if known == text]
        # Two fields that hold 1 are two parameters, while "Email" and "Repeat email" are one.
        shared = [name for name in same if name == label or name not in self.parameters or name in label.split("_")]
        if shared or self.fixed or not text:
            name = label if label in shared else shared[0] if shared else ""
            return f"{{{{{name}}}}}{ending}" if name and (name == label or len(same) == 1) else value
        name = self._name(label, text)
        self.parameters[name] = self._default(name, text)
        return f"{{{{{name}}}}}{ending}"

    def _default(self, name: str, value: str) -> str:
        forms = relative_forms(value, "\n".join(self.words), self.today) if is_composed(value, self.words) else []
        if len(forms) > 1:
            self.notes.append(f"{name} is the fixed date {value}. To follow the calendar, write {' or '.join(forms)}.")
        return forms[0] if len(forms) == 1 else value

    def _name(self, wish: str, value: str) -> str:
        names = (f"{wish or 'value'}_{number}" if number > 1 else wish or "value" for number in range(1, 10_000))
        name = next(name for name in names if name not in self.values and name != "today")
        self.values[name] = value
        return name

    def _target(self, target: Target | None) -> Target | None:
        if not target:
            return None
        general = target.reworded(lambda text: _AGE.sub(ANYTHING, self._text(text)))
        if general.context != target.context:  # with other values, it is cut short at another place
            general = general.model_copy(update={"context": re.sub(r"[^\s}]*…$", ANYTHING, general.context)})
        return general if target.role in _NAMED_BY_DATA else general.model_copy(update={"name": target.name})

    def _text(self, text: str) -> str:
        names = {value: name for name, value in reversed(self.values.items()) if len(value) >= SHORTEST_VALUE}
        if not names:
            return text
        known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        whole = rf"\{{\{{.*?\}}\}}|(?<![A-Za-z0-9])({known})(?![A-Za-z0-9])"
        return re.sub(whole, lambda found: f"{{{{{names[found[1]]}}}}}" if found[1] else found[0], text)

    def _url(self, url: str) -> str:
        forms = {
            form(value): name
            for name, value in self.values.items()
            if len(value) >= SHORTEST_VALUE
            for form in (quote_plus, lambda text: quote(text, safe=""))
        }
        return re.sub(
            r"(?<=[/=])(?<!//)[^/=&?#]+(?=[/&?#]|$)",
            lambda found: f"{{{{{forms[found[0]]}}}}}" if found[0] in forms else found[0],
            url,
        )

    def _expect(self, done: Done, *, ends_page: bool) -> Expect:
        """Where the next step's target is on the same page, finding it is a check too, so less is asked for here."""
        step, text = done.step, ""
        if step.action not in (*LOOKING, *MOVING, "extract"):
            wanted = _RANKS if ends_page else _RANKS[:2] if step.action not in FIELD_ACTIONS else ()
            wanted = _RANKS[:2] if step.action in FIELD_ACTIONS and ends_page else wanted
            wanted = _RANKS if step.expect.dialog else wanted
            news = sorted((w for w in done.news if w.kind in wanted), key=lambda words: _RANKS.index(words.kind))
            text = next(filter(None, map(self._lasting_part, news)), "")
        url = self._expected_url(step.expect.url) if step.expect.url else ""
        changed = step.expect.changed and not (text or url or step.expect.dialog)
        return Expect(url=url, text=text, dialog=step.expect.dialog, changed=changed)

    def _lasting_part(self, words: Words) -> str:
        """Numbers differ from run to run."""
        if _PASSING_NEWS.search(words.text):
            return ""
        pieces, piece = [], list[str]()
        for word in [*self._text(literal(words.text)).split(), "0"]:
            if re.search(r"\d", re.sub(r"\{\{\w+\}\}", "", word)) or sum(map(len, piece)) > LONGEST_CHECK:
                pieces.append(" ".join(piece))
                piece = []
            else:
                piece.append(word)
        best = max(pieces, key=_letters)
        return best if _letters(best) >= (SHORTEST_VALUE if best.isascii() else 2) else ""

    def _expected_url(self, url: str) -> str:
        slugs = {slug(value) for value in self.values.values() if len(value) >= SHORTEST_VALUE} - {""}
        parts = [
            NUMBER if re.search(r"\d", part) else ANYTHING if any(each in slug(part) for each in slugs) else part
            for part in urlsplit(url).path.split("/")
        ]
        return f"{origin_of(url)}{'/'.join(parts)}"


def _letters(text: str) -> int:
    return sum(map(str.isalpha, re.sub(r"\{\{\w+\}\}", "", text)))


def _surroundings(outline: str, value: str) -> Iterator[tuple[str, str]]:
    """The words before and after each place where a page shows the value."""
    previous = ""
    for _, text in words_in(outline):
        if found := re.search(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", text):
            lead = re.split(r"\S*\d\S*", text[: found.start()] or previous)[-1].split()
            tail = re.match(r"\s*([^\s\d]*(?: [^\s\d]+)?)", text[found.end() :])
            if lead and tail:
                yield " ".join(lead[-6:]), tail[1]
        previous = text
