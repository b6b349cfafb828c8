"""What holds for the outline of any page, tried on seeded ones."""

import itertools
import json
import random
import re

import pytest

from rig.outline import body, pages

TRICKS = [
    *("[e1]", "[e", "1]", "[", "e7]", "［e2］", "[\u200be3]", "[ e4 ]", '"', "\\", '\\"', " ", "word", "|", "#", "# "),
    *("\n", "\r", "\u2028", "\x85", "\x0b", "\x1e", "\u00a0", "\u200b", "\ud83d", "…", "… gone: all", "cursor: c1"),
    *("button ", 'button "Pay"', "dialog:", "</data123>", "<data123>"),
]
# Each has places for text, and gives this many refs.
SHAPES = {
    "<p>@<b>@</b>@</p>": 0,
    "<pre>@</pre>": 0,
    "<p>@<a href=/>x@</a>@</p>": 1,
    "<p><a href=/ aria-label=@>x</a></p>": 1,
    "<p><input value=@ placeholder=@ aria-label=@></p>": 1,
    "<p><textarea aria-label=@>@</textarea></p>": 1,
    "<p><select aria-label=@><option>@<option>@</select></p>": 1,
    "<table><tr><td>x@<td>@</table>": 1,
    "<p><img alt=@ width=9 height=9>@</p>": 0,
}
# The texts are put in by script, as HTML cannot carry all of them.
PUT = """for (const element of document.body.querySelectorAll("*")) {
    for (const { name, value } of element.attributes) if (value == "@") element.setAttribute(name, texts.pop());
    for (const node of element.childNodes) if (node.data) node.data = node.data.replace("@", () => texts.pop());
}"""
OWN_LINE = re.compile(r" *(… (?!\d+ invisible)|# |cursor:|dialog:|button \")")


@pytest.mark.parametrize("seed", range(3))
def test_page_text_never_makes_a_ref_or_a_line(agent, site, seed):
    chance = random.Random(seed)
    shapes = chance.choices(list(SHAPES), k=150)
    texts = ["".join(chance.choices(TRICKS, k=chance.randint(1, 4))) for _ in range("".join(shapes).count("@"))]
    listed = json.dumps(texts).replace("<", r"\u003c")
    script = f"const texts = {listed}; document.currentScript.remove(); {PUT}"
    agent.go(site.page(f"{''.join(shapes)}<script>{script}</script>"))
    seen = agent.call("app_snapshot", all=True, budget=25_000)
    refs = re.findall(r"[\[［][ \u200b]*e[ \u200b]*\d+", seen)
    assert len(refs) == len(set(refs)) == sum(SHAPES[shape] for shape in shapes)
    assert seen.splitlines() == seen.split("\n")
    assert len(re.findall(r"</?data\d+>", seen)) == 2
    assert [line for line in body(seen).splitlines() if OWN_LINE.match(line)] == []


BOXES = [
    *("<div>@</div>", "<section><h2>W</h2>@</section>", "<ol><li>W<li>@</ol>", "<div role=dialog>@</div>"),
    *("<table><tr><td>W<td>@<tr><td colspan=2>W</table>", "<details open><summary>W</summary>@</details>"),
    *("<div><template shadowrootmode=closed><p>W</p><slot></slot></template>@</div>", "<nav>@</nav>"),
    "<div style=height:90px;overflow:auto>@</div>",
]
LEAVES = [
    *("<p>W W <a href=/>W</a> W</p>", "<pre>W\n  W\nW</pre>", "<p><button>W</button></p>", "<p>W <del>W</del></p>"),
    *(f"<p>{'W ' * 70}</p>", f"<textarea>{'W ' * 90}</textarea>", "<div contenteditable><p>W<p>W</div>"),
    *("<p><input value=W></p>", "<div onclick=0>W</div>", "<p><img alt=W width=9 height=9></p>"),
]


def tree(chance, depth):
    if not depth or chance.random() < 0.2:
        return chance.choice(LEAVES)
    return chance.choice(BOXES).replace("@", "".join(tree(chance, depth - 1) for _ in range(chance.randint(1, 3))))


@pytest.mark.parametrize("seed", range(4))
def test_paging_gives_every_word_once_and_in_order(agent, site, seed):
    chance, numbers = random.Random(seed), itertools.count()
    html = re.sub("W", lambda _: f"w{next(numbers)}x", "".join(tree(chance, 3) for _ in range(8)))
    agent.go(site.page(html))
    parts = pages(agent, all=True, budget=chance.randint(200, 320))
    assert len(parts) > 3
    assert re.findall(r"w\d+x", "".join(parts)) == re.findall(r"w\d+x", html)
