"""Pages that hold many generated rows, among them runs of true duplicates."""

HEADER = ["Order", "Customer", "Total"]
_ROW = (
    "const row = (n) => n % 40 < 25 && n % 40 > 4 ? ['same', 'same', '0'] : [`No ${n}`, `Firm ${n % 977}`, `${n * 7}`];"
)


def row_at(n):
    return ["same", "same", "0"] if 4 < n % 40 < 25 else [f"No {n}", f"Firm {n % 977}", str(n * 7)]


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
