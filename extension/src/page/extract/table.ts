// HTML tables and ARIA grids.
import type { Setting } from "../dom/setting";
import { boxOf, childrenOf, isOmitted, isVisible, lineage, perReading, shadowRootOf, styleOf } from "./engine";
import { enter, textOf } from "./seen";
import { type Cells, type Layout, type Line, numberIn, type Settings, type Source } from "./source";
import { Twins } from "./twins";

export const TABLES = "table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]";
const CELL_ROLE = /^(cell|gridcell|columnheader|rowheader)$/;
const SORT_MARKS = /^[▲▼△▽↑↓⇅↕⬆⬇▴▾]\s*|\s*[▲▼△▽↑↓⇅↕⬆⬇▴▾]+$/g;
const WIDEST = 2_000;
const HUGE = 2_000; // rows
const NEARBY = 3; // levels up, to a header that is a table of its own

function elementsIn(element: Element): Element[] {
  if (element.localName === "slot" || (element.localName !== "tr" && shadowRootOf(element))) {
    return childrenOf(element).filter((child) => child instanceof Element);
  }
  const children = [];
  for (let child = element.firstElementChild; child; child = child.nextElementSibling) children.push(child);
  return children;
}

/** Not those of a table inside one of its cells. */
const rowsIn = perReading((table: Element) => addRows(table, []));

function addRows(element: Element, rows: Element[]): Element[] {
  for (const child of elementsIn(element)) {
    if (child.localName === "tr" || child.getAttribute("role") === "row") rows.push(child);
    else if (!child.hasAttribute("data-tabhand-omit")) addRows(child, rows);
  }
  return rows;
}

function isCell(element: Element): boolean {
  const tag = element.localName;
  return tag === "td" || tag === "th" || CELL_ROLE.test(element.getAttribute("role") ?? "");
}

function cellsIn(element: Element): Element[] {
  return elementsIn(element).flatMap((child) => (isCell(child) ? child : cellsIn(child)));
}

function cellSettings(around: Setting, found: Setting[] = []): Setting[] {
  for (const child of elementsIn(around.element)) {
    const setting = enter(child, around);
    if (!setting) {
      if (isCell(child) && child.checkVisibility()) found.push({ ...around, element: child, opacity: 0 }); // omitted
    } else if (isCell(child)) found.push(setting);
    else cellSettings(setting, found);
  }
  return found;
}

function heads(cell: Element): boolean {
  const role = cell.getAttribute("role");
  return role ? role === "columnheader" : cell.localName === "th" && !/^row/.test(cell.getAttribute("scope") ?? "");
}

function isHeading(row: Element): boolean {
  if (row.parentElement?.localName === "thead") return true;
  const cells = cellsIn(row);
  if (cells.some((cell) => cell.getAttribute("role") === "columnheader")) return true;
  return cells.some(heads) && cells.every((cell) => heads(cell) || (cell === cells[0] && !cell.textContent.trim()));
}

export function isBold(elements: Element[]): boolean {
  const holders = elements.filter((element) => element.textContent.trim());
  const weightOf = (element: Element) => Number(styleOf(element.querySelector("b, strong") ?? element).fontWeight);
  return holders.length > 1 && holders.every((element) => weightOf(element) >= 600);
}

/** Places cells as a browser does. A cell that spans columns or rows stands in each of them. */
class Placer {
  private hanging: ({ text: string; rows: number } | undefined)[] = [];
  private group: Element | null = null;
  /** Whether the last row was one cell across the table, such as a title. */
  banner = false;

  /** `slid` gives a column's true number, in a grid that numbers only those that it has drawn. */
  constructor(private readonly slid = (column: number) => column) {}

  place({ parts }: Line, settings: Settings, fields: boolean): Cells | undefined {
    const found: Setting[] = [];
    for (const part of parts) {
      const setting = enter(part, settings.around(part));
      if (!setting || setting.style.visibility === "collapse") continue;
      const before = found.length;
      if (cellSettings(setting, found).length === before && part.textContent.trim()) found.push(setting);
    }
    if (!found.length && !parts.some((part) => part.checkVisibility())) return undefined;
    const group = parts[0]?.parentElement ?? null;
    if (group !== this.group) this.hanging = [];
    this.group = group;
    const cells: Cells = [];
    this.hanging.forEach((cell, column) => {
      if (cell && cell.rows-- > 0) cells[column] = cell.text;
    });
    this.banner = false;
    let column = 0;
    for (const setting of found) {
      const cell = setting.element;
      const plain = !cell.hasAttributes();
      const stated = plain ? undefined : numberIn(cell, "aria-colindex");
      if (stated) column = this.slid(Math.min(stated, WIDEST) - 1);
      else while (cells[column] !== undefined) column++;
      const text = cell.hasAttribute("data-tabhand-omit") ? "" : textOf(setting, fields);
      const across = plain ? 1 : numberIn(cell, "colspan") || numberIn(cell, "aria-colspan") || 1;
      const down = plain ? 1 : (numberIn(cell, "rowspan") ?? numberIn(cell, "aria-rowspan") ?? 1) || Infinity;
      this.banner = found.length === 1 && across > 1 && !cells.length;
      for (const [first, end] = [column, Math.min(column + across, WIDEST)]; column < end; column++) {
        cells[column] = this.banner && fields && column > first ? "" : text;
        if (down > 1) this.hanging[column] = { text, rows: down - 1 };
      }
    }
    return cells;
  }
}

function linesOf(rows: Element[]): Line[] {
  const numbered = new Map<number, Line>();
  const lines: Line[] = [];
  for (const row of rows) {
    const index = numberIn(row, "aria-rowindex");
    const known = index === undefined ? undefined : numbered.get(index);
    // Parts of one row lie side by side. Rows that share a number by mistake do not.
    if (known?.parts[0] && Math.abs(boxOf(known.parts[0]).top - boxOf(row).top) < 4) known.parts.push(row);
    else {
      const line = { parts: [row], index };
      lines.push(line);
      if (index !== undefined && row.checkVisibility()) numbered.set(index, line);
    }
  }
  if (numbered.size * 2 < lines.length && !(numbered.size && lines.length < 3)) {
    if (numbered.size) for (const line of lines) line.index = undefined;
    return lines;
  }
  return [...numbered.values()].sort((one, other) => (one.index ?? 0) - (other.index ?? 0));
}

/** Where a known name has moved to another number, so have all the columns from the first that differs. */
function slideOf(names: Cells, known: Cells): (column: number) => number {
  const from = names.findIndex((name, at) => name && known[at] && name !== known[at]);
  const by = from < 0 ? 0 : Math.max(known.indexOf(names[from], from) - from, 0);
  return (column) => (column < from ? column : column + by);
}

export class Table implements Source {
  readonly cards = false;
  /** By header row, then by column. */
  private readonly stack: Cells[] = [];
  private footer: Cells[] = [];
  private width = 0;
  private slid = (column: number) => column;

  constructor(readonly root: Element) {}

  get shape(): string {
    return this.headRows(rowsIn(this.root)).length ? `table ${this.root.className.toString().split(" ")[0]}` : "table";
  }

  lines(): Line[] {
    const rows = rowsIn(this.root);
    const head = new Set(this.headRows(rows));
    return linesOf(rows.filter((row) => !head.has(row) && !/^t(head|foot)$/.test(row.parentElement?.localName ?? "")));
  }

  reader(count: number): (line: Line, settings: Settings) => Cells | undefined {
    const placer = new Placer(this.slid);
    let twins: Twins | undefined | null =
      count > HUGE && !this.root.querySelector("[rowspan], [aria-rowspan]") ? null : undefined;
    return (line, settings) => {
      if (twins === null) twins = Twins.in(this.root, settings);
      const inFull = () => placer.place(line, settings, true);
      const cells =
        twins && line.parts.length === 1 ? twins.read(line.parts[0] as Element, settings, inFull) : inFull();
      if (!cells || (this.repeatsHeader(cells) && line.parts.some(isHeading))) return undefined;
      this.width = Math.max(this.width, cells.length);
      return cells;
    };
  }

  survey(settings: Settings): number[] {
    const rows = rowsIn(this.root);
    const own = this.headRows(rows);
    let head = this.readAll(own, settings, false);
    if (!head.length) head = this.readAll(this.headNearby(), settings, false);
    this.slid = slideOf(head.at(-1) ?? [], this.stack[head.length - 1] ?? []);
    head.forEach((cells, level) => {
      const known = this.stack[level] ?? [];
      cells.forEach((name, at) => {
        known[this.slid(at)] ||= name;
      });
      this.stack[level] = known;
    });
    const foot = rows.filter((row) => row.parentElement?.localName === "tfoot");
    this.footer = this.readAll(foot, settings, false).filter((cells) => !this.repeatsHeader(cells));
    const sample = rows.slice(own.length, own.length + 1).concat(rows.slice(-1), own.slice(-1));
    return [...new Set(sample.flatMap(cellsIn).flatMap((cell) => (numberIn(cell, "aria-colindex") ?? 0) - 1))]
      .filter((at) => at >= 0)
      .map(this.slid);
  }

  layout(): Layout {
    const levels = this.stack.filter((cells) => cells.some(Boolean));
    const width = Math.max(this.width, ...levels.map((cells) => cells.length));
    const columns = Array.from({ length: width }, (_, at) => {
      const names = levels.map((cells) => cells[at]?.replace(SORT_MARKS, "").replace(/\s*\n\s*/g, " "));
      const name = names.filter((each, level) => each && each !== names[level - 1]).join(" / ");
      return { at, name, key: `${at} ${name}` };
    });
    return { columns, named: levels.length > 0, footer: this.footer };
  }

  total(): number | undefined {
    const count = numberIn(this.root, "aria-rowcount");
    const rows = count ? rowsIn(this.root) : [];
    const foot = rows.filter((row) => row.parentElement?.localName === "tfoot");
    return count ? count - linesOf(this.headRows(rows)).length - foot.length : undefined;
  }

  private repeatsHeader(cells: Cells): boolean {
    return this.stack.some((names) => names.length === cells.length && names.every((name, at) => name === cells[at]));
  }

  private readAll(rows: Element[], settings: Settings, fields: boolean): Cells[] {
    const placer = new Placer();
    const read = linesOf(rows).map((line) => ({ cells: placer.place(line, settings, fields), banner: placer.banner }));
    const kept = read.filter(({ cells, banner }) => cells && !(banner && read.length > 1));
    return kept.some(({ cells }) => cells?.some(Boolean)) ? kept.map(({ cells }) => cells ?? []) : [];
  }

  private headRows(rows: Element[]): Element[] {
    const leading = rows.findIndex((row) => !isHeading(row) && cellsIn(row).length > 0);
    const head = rows.slice(0, leading < 0 ? rows.length : leading).filter(isHeading);
    // After a `thead`, a row of `th` is a section's title. A grid may draw pinned parts of its header later.
    if (head[0]?.parentElement?.localName === "thead")
      return rows.filter((row) => row.parentElement?.localName === "thead");
    if (head.length) {
      const last = head.findLastIndex((row) => cellsIn(row).length > 1);
      return head.slice(0, last < 0 ? 1 : last + 1);
    }
    const [first, second] = rows;
    return first && second && isBold(cellsIn(first)) && !isBold(cellsIn(second)) ? [first] : [];
  }

  /** Tables with a fixed header are often two: one for the header, and one that scrolls. */
  private headNearby(): Element[] {
    const top = (element: Element) => boxOf(element).top;
    for (const outer of [...lineage(this.root)].slice(1, 1 + NEARBY)) {
      for (const other of outer.querySelectorAll(TABLES)) {
        const rows = other === this.root || isOmitted(other) || !isVisible(other) ? [] : rowsIn(other);
        const aligned = Math.abs(boxOf(other).left - boxOf(this.root).left) < 20 && top(other) < boxOf(outer).bottom;
        if (rows.length && aligned && rows.every(isHeading)) return rows;
      }
    }
    return [];
  }
}

/** Roughly how much data it holds. A table that only lays out others holds none. */
export function sizeOfTable(root: Element): number {
  const rows = rowsIn(root);
  const sample = rows.slice(0, 20).filter((row) => !isHeading(row));
  const nesting = sample.filter((row) => row.querySelector(TABLES));
  if (!sample.length || (nesting.length && !rows.some((row, at) => at < 3 && isHeading(row)))) return 0;
  const chars = sample.reduce((sum, row) => sum + row.textContent.replace(/\s+/g, " ").length, 0);
  return (chars / sample.length) * Math.max(rows.length, numberIn(root, "aria-rowcount") ?? 0);
}
