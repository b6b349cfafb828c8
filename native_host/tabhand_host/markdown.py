"""A model's Markdown as HTML that runs nothing and loads nothing.

A link to one of the session's files becomes `<a data-file>`, and an image of one also has `data-embed`. Any other
image becomes a link, since loading it would tell its server whatever a fooled model put in the address.
"""

import re
from html import escape
from typing import Any
from urllib.parse import unquote

import mistune
import nh3
from mistune.plugins.table import table, table_in_list, table_in_quote
from mistune.plugins.url import parse_url_link
from mistune.util import safe_entity, striptags

MOST_COLUMNS = 64  # short rows are padded, so more would let a little text make a vast table

_SESSION_FILE = re.compile(r"(?:\./)?((?:work|attachments|downloads|results|images)/.+)")
_WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_BARE_URL = r"""https?://(?:[^\s<>()`\u3000-\u303f\uff00-\uff20]|\([^\s<>()]*\))+(?<![.,:;!?"'*_~\]])"""
_TABLE_HEAD = r"^(?! {4})(?=[^\n]*\|)[^\n]+\n[ \t|:]*-[ \t|:-]*$"
_ALIGNS = {(True, True): "center", (False, True): "right", (True, False): "left"}
_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)")

_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "code", "em", "strong", "del"),
        *("a", "ul", "ol", "li", "input", "table", "thead", "tbody", "tr", "th", "td"),
    },
    attributes={
        "a": {"href", "data-file", "data-embed"},
        "code": {"class"},
        "ol": {"start"},
        "input": {"checked"},
        "th": {"align"},
        "td": {"align"},
    },
    set_tag_attribute_values={"a": {"target": "_blank"}, "input": {"type": "checkbox", "disabled": ""}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
)


class _Renderer(mistune.HTMLRenderer):
    def text(self, text: str) -> str:
        return safe_entity(text)

    def inline_html(self, html: str) -> str:
        """A table's cell has no other way to break a line."""
        return "<br>" if re.fullmatch(r"<br\s*/?>", html, re.IGNORECASE) else escape(html)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return _anchor(text, url, "")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return _anchor(striptags(text), url, " data-embed")

    def table_cell(self, text: str, align: str | None = None, head: bool = False) -> str:
        tag, aligned = "th" if head else "td", f' align="{align}"' if align else ""
        return f"<{tag}{aligned}>{text}</{tag}>"


def _anchor(label: str, url: str, mark: str) -> str:
    if file := _SESSION_FILE.fullmatch(unquote(url)):
        return f'<a data-file="{escape(file[1])}"{mark}>{label}</a>'
    return f'<a href="{escape(url)}">{label or escape(url)}</a>' if _WEB_LINK.match(url) else label


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))]


def _row(cells: list[str], aligns: list[str | None], head: bool) -> list[dict[str, Any]]:
    """A short row is padded, and what a long one has too much stays in its last cell."""
    last = len(aligns) - 1
    fitted = [*(cells + [""] * last)[:last], " | ".join(cells[last:])]
    return [
        {"type": "table_cell", "text": cell.replace("\\|", "|"), "attrs": {"align": align, "head": head}}
        for cell, align in zip(fitted, aligns, strict=True)
    ]


def _parse_table(block: mistune.BlockParser, found: re.Match[str], state: mistune.BlockState) -> int | None:
    """In place of mistune's own, which turns a whole table into a paragraph for one uneven row."""
    heads, rules = map(_cells, found[0].split("\n"))
    if len(heads) != len(rules) or len(heads) > MOST_COLUMNS:
        return None
    aligns = [_ALIGNS.get((rule.startswith(":"), rule.endswith(":"))) for rule in rules]
    position, rows = found.end() + 1, []
    while "|" in (line := state.get_line(position)):
        rows.append({"type": "table_row", "children": _row(_cells(line), aligns, False)})
        position += len(line)
    head = {"type": "table_head", "children": _row(heads, aligns, True)}
    state.append_token({"type": "table", "children": [head, {"type": "table_body", "children": rows}]})
    return position


def _build_parser() -> mistune.Markdown:
    parser = mistune.create_markdown(hard_wrap=True, renderer=_Renderer(), plugins=["strikethrough", "task_lists"])
    for plugin in (table, table_in_list, table_in_quote):
        plugin(parser)
    for rule in ("table", "nptable"):
        parser.block.register(rule, _TABLE_HEAD, _parse_table)
    parser.inline.register("url_link", _BARE_URL, parse_url_link)
    return parser


_PARSER = _build_parser()


def render(text: str) -> str:
    return _CLEANER.clean(str(_PARSER(text))) if text.strip() else ""


class MarkdownStream:
    """Renders each finished block once, so that only the open one is rendered again as it grows."""

    def __init__(self) -> None:
        self.open = ""  # the source of the open block
        self._scanned = 0  # up to here, `open` is whole lines that have been looked at
        self._fence = ""
        self._after_blank = False

    def feed(self, text: str) -> tuple[str, str]:
        """Gives the HTML of the blocks that this text finished, and of the open one."""
        self.open += text
        cut = 0
        while self._scanned < len(self.open):
            if self._after_blank and not self._fence and not self.open[self._scanned].isspace():
                cut = self._scanned
            if (end := self.open.find("\n", self._scanned)) < 0:
                break
            self._scan(self.open[self._scanned : end])
            self._scanned = end + 1
        finished, self.open, self._scanned = self.open[:cut], self.open[cut:], self._scanned - cut
        return render(finished), render(self.open)

    def _scan(self, line: str) -> None:
        self._after_blank = not line.strip()
        if fence := _FENCE.match(line):
            if not self._fence:
                self._fence = fence[1]
            elif fence[1].startswith(self._fence) and not fence[2].strip():
                self._fence = ""
