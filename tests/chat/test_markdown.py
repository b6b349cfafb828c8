from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabhand_host.markdown import MarkdownStream, render


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def links(text):
    return [{k: v for k, v in each.items() if k not in ("rel", "target")} for tag, each in elements(render(text))[1:]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("![chart](https://x.test/a.png?q=1&r=2)", [{"href": "https://x.test/a.png?q=1&r=2"}]),
        ("[rows](work/my%20rows.csv)", [{"data-file": "work/my rows.csv"}]),
        ("![shot](images/a.png)", [{"data-file": "images/a.png", "data-embed": ""}]),
        ("See https://x.test/Foo_(bar).", [{"href": "https://x.test/Foo_(bar)"}]),
        ("见https://x.test/a。好", [{"href": "https://x.test/a"}]),
        ("[a](javascript:alert(1)) [b](//x.test) [c](panel.html) ![d](data:image/png;base64,AA)", []),
        ("a <img src=https://x.test/a.png> <a href=https://x.test>", []),
    ],
)
def test_links(text, expected):
    assert links(text) == expected


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("| a | b |\n|---|--:|\n| 1 |\n| 2 | 3 | 4 |", '<td>1</td><td align="right"></td>'),
        ("| a | b |\n|---|---|\n| 2 | 3 | 4 |", "<td>3 | 4</td>"),
        ("Prices:\na | b\n-|-\n`x\\|y` | 1<br>2", "<td><code>x|y</code></td><td>1<br>2</td>"),
        ("- item\n\n  | a | b |\n  |---|---|\n  | 1 | 2 |", "<td>2</td>"),
        ("> | a |\n> |---|\n> | 1 |", "<td>1</td>"),
        ("a | b\n---", "<h2>a | b</h2>"),
        ("```python\n<b>\n```", '<code class="language-python">&lt;b&gt;'),
        ("- [x] done", "checked"),
        ("3. third", '<ol start="3">'),
        ("R&D &amp; Q&A &copy; <script>", "R&amp;D &amp; Q&amp;A © &lt;script&gt;"),
    ],
)
def test_what_models_write(text, part):
    assert part in render(text)


PIECES = [*"![]()<>\"'`*|\n :", "img ", "src=", "https://x.test/a", "javascript:", "style=", "onload=", "work/", "```"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_nothing_loads_or_runs(text):
    for tag, attributes in elements(render(text)):
        assert tag not in ("img", "script", "style", "iframe")
        assert not attributes.keys() & {"src", "style", "onload"}
        assert attributes.get("href", "https:").startswith("https:")


BLOCKS = ["# Title", "A **line**\nand more", "```js\na\n\nb\n```", "````\n```\n\nx\n````", "| a |\n|---|\n| 1 |", "> q"]


@given(st.lists(st.sampled_from([*BLOCKS, "Steps:\n- one\n\n  more\n- two"]), min_size=1), st.integers(1, 40))
def test_a_stream_cut_anywhere_renders_as_the_whole_and_each_block_once(blocks, size):
    text, stream, settled = "\n\n".join(blocks), MarkdownStream(), ""
    for at in range(0, len(text), size):
        finished, tail = stream.feed(text[at : at + size])
        settled += finished
        assert len(stream.open) <= max(map(len, blocks)) + 2
    assert settled + tail == render(text)
