"""Pages that hold many generated rows, among them runs of true duplicates."""

HEADER = ["Order", "Customer", "Total"]
_ROW = (
    "const row = (n) => n % 40 < 25 && n % 40 > 4 ? ['same', 'same', '0'] : [`No ${n}`, `Firm ${n % 977}`, `${n * 7}`];"
)


def row_at(n):
    return ["same", "same", "0"] if 4 < n % 40 < 25 else [f"No {n}", f"Firm {n % 977}", str(n * 7)]


def all_rows(count):
    return [HEADER, *map(row_at, range(count))]


def html_table(count):
    return f"""<style>tr:nth-child(even) {{ background: #eee }}</style>
    <table><thead><tr><th>Order<th>Customer<th>Total</thead><tbody id=body></table><script>{_ROW}
    body.innerHTML = Array.from({{length: {count}}}, (_, n) => row(n))
      .map(([a, b, c], n) => `<tr><td><a href="/order/${{n}}">${{a}}</a><td>${{b}}<td>${{c}}`).join("")</script>"""


def virtual_grid(count, numbered=True, ends_at=None, late=0):
    """It draws in the frame after a scroll. With `late`, rows are blank for that many milliseconds first."""
    return f"""<style>[role=row] {{ display: flex; height: 28px }} [role=row] > * {{ width: 150px }}</style>
    <div role=grid {f"aria-rowcount={count + 1}" * numbered}>
    <div role=row>{"".join(f"<div role=columnheader>{name}</div>" for name in HEADER)}</div>
    <div id=view style="height: 500px; overflow: auto"><div id=body style="height: {count * 28}px; position: relative">
    </div></div></div><script>{_ROW}
    function draw(blank) {{
      const first = Math.max(Math.floor(view.scrollTop / 28) - 4, 0), rows = [];
      for (let n = first; n < Math.min(first + 27, {ends_at or count}); n++) {{
        const cells = row(n).map((text) => `<div role=gridcell>${{blank ? "" : text}}</div>`).join("");
        const index = {int(numbered)} ? `aria-rowindex=${{n + 2}}` : "";
        rows.push(`<div role=row ${{index}} style="position: absolute; top: ${{n * 28}}px">${{cells}}</div>`);
      }}
      body.innerHTML = rows.join("");
    }}
    let frame, timer;
    view.onscroll = () => {{
      cancelAnimationFrame(frame), clearTimeout(timer);
      frame = requestAnimationFrame(() => draw({late}));
      if ({late}) timer = setTimeout(draw, {late});
    }};
    draw()</script>"""


def guessing_grid(count):
    """Its rows differ in height, so after a long scroll it can only guess which of them lie there."""
    return f"""<style>[role=row] {{ display: flex }} [role=row] > * {{ width: 150px }}</style><div role=grid>
    <div role=row><div role=columnheader>Order</div><div role=columnheader>Total</div></div>
    <div id=view style="height: 300px; overflow: auto; overflow-anchor: none"><div id=body></div></div></div><script>
    const height = (n) => 30 + (n % 5) * 15;
    let [first, above, last] = [0, 0, 0];
    function draw() {{
      const y = view.scrollTop, rows = [];
      if (!y || Math.abs(y - last) > 300) [first, above] = [Math.min(Math.floor(y / 45), {count - 5}), y];
      while (first && above > y - 100) above -= height(--first);
      while (above + height(first) < y - 100) above += height(first++);
      let [n, end] = [first, above];
      for (; n < {count} && end < y + 700; end += height(n++))
        rows.push(`<div role=row style="height: ${{height(n)}}px">
          <div role=gridcell>No ${{n}}</div><div role=gridcell>${{n * 7}}</div></div>`);
      body.style.padding = `${{above}}px 0 ${{({count} - n) * 60}}px`;
      [body.innerHTML, last] = [rows.join(""), y];
    }}
    view.onscroll = draw, draw()</script>"""


def sliding_grid(columns, rows):
    """It draws only the columns in view, after a pinned one, and numbers them from 1 wherever it is scrolled to."""
    return f"""<style>[role=row] {{ display: flex; height: 28px }} [role=row] > * {{ flex: 0 0 100px }}</style>
    <div id=view style="width: 400px; overflow: auto"><div role=grid id=body style="width: {columns * 100}px">
    </div></div><script>function draw() {{
      const first = Math.min(Math.floor(view.scrollLeft / 100), {columns - 5});
      const line = (role, text) => `<div role=row style="padding-left: ${{first * 100}}px">
        ${{[0, 1, 2, 3, 4].map((at) => `<div role=${{role}} aria-colindex=${{at + 1}}>
          ${{text(at && at + first)}}</div>`).join("")}}</div>`;
      body.innerHTML = line("columnheader", (c) => `Column ${{c}}`)
        + Array.from({{length: {rows}}}, (_, r) => line("gridcell", (c) => `${{r}}:${{c}}`)).join("");
    }}
    view.onscroll = draw, draw()</script>"""


def feed(size):
    """It fetches `/more` when its end comes into view, until that gives nothing."""
    return f"""<div id=shop>{feed_cards(0, size)}</div><div id=end style="height: 1px"></div><script>
    new IntersectionObserver(async ([{{isIntersecting}}]) => {{
      const more = isIntersecting && await fetch(`/more?from=${{shop.children.length}}`);
      if (more.ok) shop.insertAdjacentHTML("beforeend", await more.text());
    }}).observe(end)</script>"""


def feed_cards(start, end):
    card = "<div class=card style='height: 300px'><h3>Lamp {0}</h3><span class=price>{0} kr</span></div>"
    return "".join(map(card.format, range(start, end)))
