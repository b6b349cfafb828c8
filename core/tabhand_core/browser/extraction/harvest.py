"""The rows of one table, over all of its pages. Data in, data out."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tabhand_core.browser.credentials import without_credentials
from tabhand_core.protocol.extraction import Column, Rows
from tabhand_core.workspace.formats import Grid

_LINK = "link"


@dataclass
class Harvest:
    columns: list[Column] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    footer: list[list[str]] = field(default_factory=list)
    named: bool = False
    cards: bool = False
    pages: int = 0
    total: int | None = None  # as the page states it
    gaps: list[str] = field(default_factory=list)  # why these may not be all the rows

    def fits(self, page: Rows) -> bool:
        """Cards may each have other fields. A table with other columns is another table."""
        names = [[column.name for column in columns if column.name] for columns in (self.columns, page.columns)]
        return not self.pages or self.cards or not page.named or names[0] == names[1]

    def add(self, page: Rows) -> int:
        """Gives how many rows were new."""
        if not self.pages:
            self.named, self.cards = page.named, page.cards
        rows, before = self._aligned(page), len(self.rows)
        if len(rows) > before and self._are_kept_in(rows):
            self.rows = rows
        else:
            self.rows += rows
        self.footer, self.pages = page.footer, self.pages + 1
        return len(self.rows) - before

    def _are_kept_in(self, rows: list[list[str]]) -> bool:
        """Loading more keeps the earlier rows in the page, where a cell such as "2 min ago" may have changed."""
        pairs = list(zip(self.rows, rows, strict=False))
        equal, near = sum(_same(*pair) for pair in pairs), sum(_near(*pair) for pair in pairs)
        if near == len(pairs) and equal * 2 >= len(pairs):
            return True
        again = len(set(map(tuple, self.rows)) & set(map(tuple, rows)))
        if max(near, again) * 2 > len(pairs):
            self.gaps.append("The earlier rows changed when more were loaded, so they may be there twice.")
        return False

    def _aligned(self, page: Rows) -> list[list[str]]:
        if not self.cards:
            self.columns += page.columns[len(self.columns) :]
            return page.rows
        known = {column.key for column in self.columns}
        self.columns += [column for column in page.columns if column.key not in known]
        places = {column.key: at for at, column in enumerate(page.columns)}
        order = [places.get(column.key) for column in self.columns]
        return [["" if at is None else row[at] for at in order] for row in page.rows]

    def grid(self, scrub: Callable[[str], str]) -> Grid:
        width = len(self.columns)
        rows = [row if len(row) == width else (row + [""] * width)[:width] for row in self.rows + self.footer]
        # A nameless column of empty cells or unticked boxes is there for selecting rows.
        kept = [at for at, c in enumerate(self.columns) if c.name or any(row[at] not in ("", "false") for row in rows)]
        for at, column in enumerate(self.columns):
            if column.key == _LINK:
                rows = [[*row[:at], without_credentials(row[at]), *row[at + 1 :]] for row in rows]
        if len(kept) < width:
            rows = [[row[at] for at in kept] for row in rows]
        whole = "\n".join(map("\n".join, rows))
        if scrub(whole) != whole:
            rows = [[scrub(cell) for cell in row] for row in rows]
        return Grid([scrub(self.columns[at].name) for at in kept], rows, self.named, rename=self.cards)


def _same(old: list[str], new: list[str]) -> bool:
    return new[: len(old)] == old and not any(new[len(old) :])


def _near(old: list[str], new: list[str]) -> bool:
    return sum(one != other for one, other in zip(old, new, strict=False)) * 2 <= len(old)
