"""A page's own words, taken from the outlines that tools give."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCED = re.compile(r"<(data\d+)>\n(.*?)\n</\1>", re.DOTALL)
_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_ROLES = (
    "button|link|tab|option|menuitem\\w*|treeitem|textbox|searchbox|combobox|spinbutton|slider|select|file|checkbox|"
    "radio|switch|clickable|draggable|text|image|frame|canvas|video|audio|progressbar|meter|scroller|table|grid|"
    "treegrid|row|cell|dialog|listbox|menu|tree|form|navigation|status|alert|tooltip"
)
_CONTROL = re.compile(rf"(?:\b(?:{_ROLES}) )?{_QUOTED} \[e\d+\]|\b(?:{_ROLES}) (?:\[e\d+\]|{_QUOTED})")
_HEAD = re.compile(rf"({_ROLES})(?: {_QUOTED})?:(?: |$)")
_OWN_LINE = re.compile(rf"…|(?:{_QUOTED} )?(?:https?|file)://\S+$")


class Words(NamedTuple):
    kind: str  # "status", "alert", "heading" or "text"
    text: str


def fenced(result: str) -> str:
    return "\n".join(found[2] for found in _FENCED.finditer(result))


def words_in(outline: str) -> Iterator[Words]:
    """One for each line or cell, as far as its first control."""
    region, region_depth = "text", -1
    for line in outline.splitlines():
        text = line.lstrip()
        depth = len(line) - len(text)
        if depth <= region_depth:
            region, region_depth = "text", -1
        if _OWN_LINE.match(text):
            continue
        if head := _HEAD.match(text):
            text = text[head.end() :]
            if head[1] in ("status", "alert"):
                region, region_depth = head[1], depth
        text, headings = re.subn(r"^#+ ", "", text)
        for cell in re.split(r"(?:^| )\|(?: |$)", text.removeprefix("\\")):
            if own := _CONTROL.split(cell, maxsplit=1)[0].replace("\\|", "|").strip():
                yield Words("heading" if headings and region == "text" else region, own)


def values_between(outline: str, after: str, before: str) -> set[str]:
    """A value follows its label on the same line, in the next cell, or on the next line."""
    text = "\n".join(words.text for words in words_in(outline))
    label = r"\s+".join(map(re.escape, after.split()))
    end = rf" ?{re.escape(before)}" if before else "$"
    found = re.findall(rf"(?<![A-Za-z0-9]){label}(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))\s?(.+?){end}", text, re.M)
    return {value.strip() for value in found}


def field_names(outline: str) -> list[str]:
    return re.findall(rf"\b(?:textbox|searchbox|combobox|spinbutton|select) {_QUOTED} \[e", outline)


def named(outline: str, ref: str) -> tuple[str, str] | None:
    """The role and name that stand before a ref."""
    if not (found := re.search(rf"(?:\b({_ROLES}) )?(?:{_QUOTED} )?\[{re.escape(ref)}\]", outline)):
        return None
    role = found[1] or "link"
    return "" if role in ("clickable", "text", "scroller") else role, re.sub(r"\\(.)", r"\1", found[2] or "")
