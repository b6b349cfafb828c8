"""The approval card for what a call lacks, and the grants that each answer gives."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from tabhand_core.permissions.origins import is_public
from tabhand_core.permissions.policy import Lack
from tabhand_core.protocol.approvals import Card, CardLine, Choice
from tabhand_core.protocol.sites import Grant

_LIFTED = {
    "script": "A script can do anything on its site, so paying, deleting and signing in there will no longer ask.",
    "control": "Controls of this name on this site will no longer ask.",
    "carry": "Sending data between these places will no longer ask.",
}
# Variation selectors and fillers count as printable, and draw nothing.
_BLANKS = re.compile(r"[\u034f\u115f\u1160\u180b-\u180f\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]|\ufe0f{2,}")
_GAP = re.compile(r"\s{80,}|\n(?:[^\S\n]*\n){3,}")  # would push what follows out of sight
_TITLES = {
    "read": "Allow reading this site?",
    "act": "Allow acting on this site?",
    "script": "Run this script?",
    "control": "Confirm this step?",
    "carry": "Send data to another place?",
    "tool": "Use this tool?",
}


def card_for(lacking: Sequence[Lack]) -> Card:
    grants = [grant for lack in lacking for grant in lack.grants]
    kinds = {grant.detail if grant.kind == "site" else grant.kind for grant in grants}
    choices = [Choice(answer="once", label="Allow once")]
    if all(lack.grants for lack in lacking):
        choices += _lasting_choices(grants, kinds)
    else:
        kinds.add("script")
    gravest = next(kind for kind in ("script", "control", "carry", "tool", "act", "read") if kind in kinds)
    lines = [_shown(line, times) for line, times in Counter(lack.line for lack in lacking).items()]
    choices.append(Choice(answer="no", label="Don't allow"))
    return Card(title=_TITLES[gravest], topic=gravest, lines=lines, choices=choices)


def _lasting_choices(grants: Sequence[Grant], kinds: set[str]) -> Iterator[Choice]:
    lifted = {kind: note for kind, note in _LIFTED.items() if kind in kinds}
    yield Choice(answer="session", label="Allow in this chat", note=lifted.get("script", ""))
    # A search's own URL is a text to approve, and its results are where the links begin.
    if kinds - {"carry"} == {"read"} and all(is_public(grant.subject) for grant in grants):
        yield Choice(answer="links", label="Allow any public site that this run reaches by links")
    if kinds == {"carry"}:
        yield Choice(answer="pair", label="Always allow between these places")
    else:
        yield Choice(answer="always", label="Always allow", note=" ".join(lifted.values()))


def _shown(line: CardLine, times: int) -> CardLine:
    return CardLine(text=f"{times} times: " * (times > 1) + visible(line.text), quote=visible(line.quote))


def remembered(lacking: Sequence[Lack], answer: str, session: str, profile: str) -> list[Grant]:
    grants = [grant.model_copy(update={"profile": profile}) for lack in lacking for grant in lack.grants]
    if answer in ("always", "pair"):
        return grants
    if answer == "session":  # for that destination, whatever else the session goes on to read
        return [
            grant.model_copy(update={"session": session, "detail": "" if grant.kind == "carry" else grant.detail})
            for grant in grants
        ]
    return []


def visible(text: str) -> str:
    """Writes out the characters that could hide or reorder what the user is asked to approve."""
    text = _BLANKS.sub(lambda found: ascii(found[0])[1:-1], text)
    text = _GAP.sub(lambda found: f"[{len(found[0]):,} blanks]", text)
    if text.isprintable():
        return text
    hidden = ("Cc", "Cf", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if c not in "\n\t" and unicodedata.category(c) in hidden else c for c in text)
