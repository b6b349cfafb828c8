// Which column each cell of a table stands in, where cells span rows or columns.
import { perReading } from "../dom/memo";

const WIDEST = 30;

/** How many columns come before the cell that no cell of its own row starts in. */
export function columnsSkipped(cell: Element): number {
  if (!(cell instanceof HTMLTableCellElement)) return 0;
  const row = cell.parentElement;
  return (row?.parentElement && isShort(row) && skipsIn(row.parentElement).get(cell)) || 0;
}

const widthOf = perReading((table: Element | null) => {
  const first = table?.querySelector("tr");
  return first ? [...first.cells].reduce((sum, cell) => sum + cell.colSpan, 0) : 0;
});

const isShort = perReading((row: Element) => row.childElementCount < widthOf(row.closest("table")));

const skipsIn = perReading((section: Element) => {
  const skips = new Map<Element, number>();
  if (!section.querySelector("[rowspan], [colspan]")) return skips;
  const freeFrom: number[] = []; // for each column, the first row that no cell above reaches into
  const rows = [...section.children].filter((row) => row instanceof HTMLTableRowElement && row.checkVisibility());
  for (const [at, row] of rows.entries()) {
    let [column, started] = [0, 0];
    for (const cell of (row as HTMLTableRowElement).cells) {
      while ((freeFrom[column] ?? 0) > at) column++;
      if (column > started) skips.set(cell, Math.min(column - started, WIDEST));
      started = column + 1;
      for (let left = Math.min(cell.colSpan, WIDEST); left; left--)
        freeFrom[column++] = at + (cell.rowSpan || Infinity);
    }
  }
  return skips;
});
