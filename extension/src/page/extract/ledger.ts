// Joins the stretches of a list that were seen at different scroll positions. Data in, data out.
import type { Cells } from "./source";

export interface Sighting {
  cells: Cells;
  index: number | undefined;
  /** In the scroller's content. */
  top: number;
  bottom: number;
}

const SAME_PLACE = 2; // pixels
const OVERLAP = 12; // rows that are read again, to find where a stretch joins on

const alike = (one: Sighting, other: Sighting | undefined) =>
  one.cells.length === other?.cells.length && one.cells.every((text, at) => text === other.cells[at]);

export class Ledger {
  readonly rows: Sighting[] = [];
  /** Where the last stretch began. Earlier rows are settled. */
  private recent = 0;

  get last(): Sighting | undefined {
    return this.rows.at(-1);
  }

  /** Where in the list a stretch begins, or none if rows may lie between it and what is known. Positions alone count only after a short scroll. */
  place(stretch: Sighting[], nearby: boolean): number | undefined {
    const [first] = stretch;
    const { rows, last } = this;
    if (!first || !last) return rows.length;
    if (first.index !== undefined && last.index !== undefined) return this.placeByIndex(first, first.index, last);
    // Equal rows are told apart by where they are. Lists that measure their rows as they go shift them a little.
    let [best, distance]: [number | undefined, number] = [undefined, Infinity];
    let byPlace: number | undefined;
    for (let start = this.recent; start < rows.length; start++) {
      const apart = Math.abs((rows[start] as Sighting).top - first.top);
      if (apart <= SAME_PLACE) byPlace ??= start;
      if (apart < distance && stretch.every((row, at) => start + at >= rows.length || alike(row, rows[start + at]))) {
        [best, distance] = [start, apart];
      }
    }
    const height = last.bottom - last.top;
    if (distance <= SAME_PLACE) return best;
    if (nearby && byPlace !== undefined && (best === undefined || rows.length - best < 2)) return byPlace; // the text is live
    if (best !== undefined && (rows.length - best > 1 || distance < height / 2)) return best;
    return nearby && first.top >= last.bottom - SAME_PLACE && first.top - last.bottom < height / 2
      ? rows.length
      : undefined;
  }

  add(start: number, stretch: Sighting[]): void {
    stretch.forEach((row, at) => {
      this.rows[start + at] = row;
    });
    this.recent = start;
  }

  /** What of a stretch is not settled already. */
  unsettled<T extends { index: number | undefined; top: number }>(stretch: T[]): T[] {
    const from = this.rows[Math.max(this.recent, this.rows.length - OVERLAP)];
    if (!from) return stretch;
    const { index, top } = from;
    return stretch.filter((row) =>
      index === undefined || row.index === undefined
        ? row.top >= top - SAME_PLACE
        : row.index >= (this.last?.index ?? index),
    );
  }

  private placeByIndex(first: Sighting, index: number, last: Sighting): number | undefined {
    const known = this.rows.findLastIndex((row) => (row.index ?? 0) <= index);
    if (this.rows[known]?.index === index) return known;
    const adjoins = Math.abs(first.top - last.bottom) <= SAME_PLACE; // numbers skip the rows that are folded away
    return index === (last.index ?? 0) + 1 || adjoins ? this.rows.length : undefined;
  }
}
