"""The practice site's pages and its waiting list. Requests in, HTML out."""

import re
from dataclasses import asdict, dataclass
from html import escape
from pathlib import Path
from string import Template

PAGES = Path(__file__).parent / "pages"
SIZES = ("Small", "Medium", "Large")
PLOT_COUNT, PLOTS_A_PAGE = 48, 12
TABLE_PAGES = PLOT_COUNT // PLOTS_A_PAGE
_LINKS = {"/": "Waiting list", "/plots": "Plots", "/compost": "Compost guide"}


@dataclass(frozen=True)
class Entry:
    name: str = ""
    email: str = ""
    size: str = ""

    @property
    def problem(self) -> str:
        if not self.name:
            return "Give your name."
        if not re.fullmatch(r"[^@\s]+@[^@\s]+", self.email):
            return "Give an email address, such as you@example.com."
        return "" if self.size in SIZES else "Choose a plot size."


def form_page(entry: Entry, problem: str = "") -> str:
    options = "".join(f"<option{' selected' * (size == entry.size)}>{size}</option>" for size in SIZES)
    content = _fill(
        "form",
        name=escape(entry.name),
        email=escape(entry.email),
        sizes=f'<option value="">Choose…</option>{options}',
        problem=problem and f'<p role="alert">{problem}</p>',
    )
    return _page("/", content)


def joined_page(entry: Entry, place: int) -> str:
    return _page("/", _fill("joined", place=place, **{key: escape(text) for key, text in asdict(entry).items()}))


def plots_page(page: int) -> str:
    plots = range((page - 1) * PLOTS_A_PAGE, page * PLOTS_A_PAGE)
    content = _fill(
        "plots",
        rows="".join(map(_plot_row, plots)),
        first=plots[0] + 1,
        last=plots[-1] + 1,
        count=PLOT_COUNT,
        page=page,
        pages=TABLE_PAGES,
        previous=f'<a rel="prev" href="/plots?page={page - 1}">Previous</a>' if page > 1 else "",
        next=f'<a rel="next" href="/plots?page={page + 1}">Next</a>' if page < TABLE_PAGES else "",
    )
    return _page("/plots", content)


def article_page() -> str:
    return _page("/compost", _fill("article"))


def _plot_row(index: int) -> str:
    area = 20 + index * 37 % 89  # scattered, and the same on every run
    light = ("Full sun", "Morning sun", "Full sun", "Part shade", "Evening sun")[index % 5]
    soil = ("Loam", "Clay", "Sand")[index // 4 % 3]
    name = f"{'ABCD'[index // PLOTS_A_PAGE]}{index % PLOTS_A_PAGE + 1}"
    words = "".join(f"<td>{text}</td>" for text in (name, SIZES[(area - 20) // 30], light, soil))
    return f'<tr>{words}<td class="number">{area}</td><td class="number">{15 + area * 0.75:.2f}</td></tr>'


def _page(section: str, content: str) -> str:
    current = ' aria-current="page"'
    links = "".join(f'<a href="{path}"{current * (path == section)}>{text}</a>' for path, text in _LINKS.items())
    return _fill("frame", title=_LINKS[section], links=links, content=content)


def _fill(template: str, **values: object) -> str:
    return Template((PAGES / f"{template}.html").read_text(encoding="utf-8")).substitute(values)
