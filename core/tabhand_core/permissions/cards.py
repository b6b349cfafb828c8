"""The approval card for what a call lacks, and the grants that each answer gives."""

import unicodedata
from collections.abc import Sequence

from tabhand_core.permissions.origins import is_public
from tabhand_core.permissions.policy import Lack
from tabhand_core.protocol.approvals import Card, CardLine, Choice
from tabhand_core.protocol.sites import Grant

_SCRIPT_NOTE = "A script can do anything on its site, so paying, deleting and signing in there will no longer ask."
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
        note = _SCRIPT_NOTE if "script" in kinds else ""
        choices.append(Choice(answer="session", label="Allow in this chat", note=note))
        if kinds == {"read"} and all(is_public(grant.subject) for grant in grants):
            choices.append(Choice(answer="links", label="Allow any public site that this run reaches by links"))
        if kinds == {"carry"}:
            choices.append(Choice(answer="pair", label="Always allow between these places"))
        else:
            carrying = "Sending data between these places will no longer ask." if "carry" in kinds else ""
            choices.append(Choice(answer="always", label="Always allow", note=f"{note} {carrying}".strip()))
    else:
        kinds.add("script")
    gravest = next(kind for kind in ("script", "control", "carry", "tool", "act", "read") if kind in kinds)
    lines = dict.fromkeys(CardLine(text=visible(lack.line.text), quote=visible(lack.line.quote)) for lack in lacking)
    choices.append(Choice(answer="no", label="Don't allow"))
    return Card(title=_TITLES[gravest], topic=gravest, lines=list(lines), choices=choices)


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
    if text.isprintable():
        return text
    hidden = ("Cc", "Cf", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if c not in "\n\t" and unicodedata.category(c) in hidden else c for c in text)
