// Gathers all of a source's rows, scrolling for those that are drawn only when they are in view.
import type { Gather, Rows } from "../../protocol.generated";
import { nextFrame, nextTask } from "../act/time";
import type { Visit } from "../visit";
import { withRefs } from "./engine";
import { Ledger, type Sighting } from "./ledger";
import { Scroller } from "./scroller";
import { isLoading, isPlaceholder } from "./signs";
import { type Cells, type Line, Settings, type Source } from "./source";

const SLICE = 2_500; // rows in one reading, between which the page gets its turn
const FIRST_LOOK_MS = 250; // for a list to answer a scroll, when nothing says that it will
const DRAW_MS = 1_500;
const LOAD_MS = 10_000;
const BLANK_MS = 600;
const FRAME_MS = 16;
const CAREFUL_STEPS = 4; // each must have been right at first sight before later ones are taken at that
const MOST_TRIES = 40;
const RECHECK_EVERY = 25;

interface Placed extends Line {
  index: number | undefined;
  top: number;
  bottom: number;
}

const isBlank = ({ cells }: Sighting) => !cells.some(Boolean);
const isAnnounced = (row: Sighting) => !isBlank(row) && isPlaceholder(row.cells);

export class Sweep {
  rows: Cells[] = [];
  readonly doubts = new Set<Rows["doubts"][number]>();
  grew = false;
  stopped = false;
  private ledger = new Ledger();
  private readonly down: Scroller;
  private readonly across: Scroller;
  private readonly observer = new MutationObserver(() => this.changes++);
  private changes = 0;
  private trust = 0;
  private steps = 0;
  private room = 0;
  /** How far above the view the list draws. A leap of that much more still leaves no row out. */
  private lead = 0;
  private leaps = true;
  private stripes = [0];
  private readonly everBlank = new Set<number>();

  constructor(
    private readonly source: Source,
    private readonly wish: Gather,
    private readonly visit: Visit,
  ) {
    const lines = withRefs(visit, () =>
      source
        .lines()
        .slice(0, 3)
        .flatMap((line) => line.parts),
    );
    const row = lines.sort((one, other) => other.childElementCount - one.childElementCount)[0] ?? source.root;
    this.down = Scroller.of(row, source.root, false);
    this.across = Scroller.of(row, source.root, true);
  }

  get count(): number {
    return Math.max(this.rows.length, this.ledger.rows.length);
  }

  async run(): Promise<void> {
    await this.watching(async () => {
      await this.surveyColumns();
      for (const stripe of this.stripes) {
        this.ledger = new Ledger();
        if (this.stripes.length > 1) {
          await this.shift(this.across, stripe);
          this.reading((settings) => this.source.survey(settings));
        }
        if (!this.down.isPage || this.mayHideRows()) await this.shift(this.down, 0);
        await this.descend();
      }
    });
  }

  /** Goes on from the last row, after the page has fetched something. */
  async resume(): Promise<void> {
    if (this.stripes.length === 1) await this.watching(() => this.descend());
  }

  /** Waits for the list to draw where it was, so that what comes next does not see the last rows. */
  async goBack(): Promise<void> {
    this.stopped = false;
    if (this.grew) await this.watching(() => this.shift(this.down, this.down.home));
  }

  restore(): void {
    this.down.restore();
    this.across.restore();
  }

  private async watching(work: () => Promise<void>): Promise<void> {
    const all = {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ["aria-rowindex", "aria-busy", "style"],
    };
    this.observer.observe(this.source.root, all);
    await work().finally(() => this.observer.disconnect());
  }

  private reading<T>(read: (settings: Settings) => T): T {
    const drawsAhead = this.steps > 0 || this.source.root.hasAttribute("aria-rowcount");
    return withRefs(this.visit, () =>
      read(
        new Settings(this.visit.private, drawsAhead ? { left: this.across.origin, top: this.down.origin } : undefined),
      ),
    );
  }

  /** Grids draw only the columns in view. Finds few places from which all are seen. */
  private async surveyColumns(): Promise<void> {
    const look = () => this.reading((settings) => this.source.survey(settings));
    const { across } = this;
    const drawn = look();
    if (across.room <= 1 || across.isPage || this.source.cards) return;
    if (!drawn.length) {
      const changes = this.changes;
      const text = () => this.placedLines()[0]?.parts[0]?.textContent;
      const before = text();
      await this.shift(across, across.position ? 0 : across.room);
      if (changes !== this.changes && text() !== before) this.doubts.add("columns");
      await this.shift(across, 0);
      return;
    }
    const stops: [number, number[]][] = [];
    for (let place = 0; !this.stopped && (stops.at(-1)?.[0] ?? -1) < across.room - 1; place += across.view / 3) {
      await this.shift(across, place);
      stops.push([Math.min(place, across.room), look()]);
    }
    const missing = new Set(stops.flatMap(([, columns]) => columns).sort((one, other) => one - other));
    this.stripes = [];
    for (const column of missing) {
      const gain = (columns: number[]) =>
        columns.includes(column) ? columns.filter((each) => missing.has(each)).length : 0;
      const [place, columns] = stops.reduce((best, stop) => (gain(stop[1]) > gain(best[1]) ? stop : best));
      for (const each of columns) missing.delete(each);
      this.stripes.push(place);
    }
    if (this.stripes.length > 1) return;
    await this.shift(across, this.stripes[0] ?? 0);
    look();
  }

  /** Scrolls, and waits until the page has stopped answering that. */
  private async shift(scroller: Scroller, place: number): Promise<void> {
    if (this.stopped || !scroller.moveTo(place)) return;
    const began = performance.now();
    for (
      let quiet = 0, seen = -1;
      quiet < 3 && performance.now() - began < DRAW_MS;
      seen = this.changes, await this.tick()
    ) {
      quiet = seen === this.changes ? quiet + 1 : 0;
    }
  }

  private async tick(): Promise<void> {
    const due = performance.now() + FRAME_MS;
    await nextFrame();
    do await nextTask();
    while (document.hidden && performance.now() < due); // a timer would take a second there
  }

  private placedLines(): Placed[] {
    return withRefs(this.visit, () => {
      const origin = this.down.origin;
      const placed = this.source.lines().map(({ parts, index }) => {
        const part = parts[0] as Element;
        let box = part.getBoundingClientRect();
        if (!box.height && part.firstElementChild) box = part.firstElementChild.getBoundingClientRect(); // display: contents
        return { parts, index, top: box.top - origin, bottom: box.bottom - origin };
      });
      const drawn = placed.filter(
        ({ top, bottom, index }) => bottom - top > 1 && (bottom > 0 || index !== undefined || this.down.position < 0),
      );
      // Lists that reuse their elements keep them in any order.
      const reused =
        drawn[0]?.index === undefined &&
        drawn[0]?.parts[0] &&
        getComputedStyle(drawn[0].parts[0]).position === "absolute";
      return reused ? drawn.sort((one, other) => one.top - other.top) : drawn;
    });
  }

  private async read(lines: Placed[]): Promise<Sighting[]> {
    const stretch: Sighting[] = [];
    const read = this.source.reader(lines.length);
    for (let start = 0; start < lines.length && !this.stopped && stretch.length <= this.wish.most; start += SLICE) {
      if (start) await nextTask();
      this.reading((settings) => {
        for (const line of lines.slice(start, start + SLICE)) {
          if (!line.parts[0]?.isConnected) this.doubts.add("changed");
          const cells = read(line, settings);
          if (cells) stretch.push({ cells, index: line.index, top: line.top, bottom: line.bottom });
        }
      });
    }
    // The empty rows that pad a virtual list out to its length are not rows.
    const heights = stretch
      .filter(({ cells }) => cells.some(Boolean))
      .slice(0, 50)
      .map(({ top, bottom }) => bottom - top);
    const pads = ({ cells, index, top, bottom }: Sighting) =>
      index === undefined && !cells.some(Boolean) && (cells.length < 2 || bottom - top > 1.5 * Math.max(...heights));
    return stretch.filter((row) => !pads(row));
  }

  private mayHideRows(): boolean {
    const total = withRefs(this.visit, () => this.source.total());
    if (total !== undefined && total > withRefs(this.visit, () => this.source.lines().length)) return true;
    return this.blankSpace("top") > this.down.view / 2 || this.blankSpace("bottom") > this.down.view / 2;
  }

  /** How far the list's own box goes on beyond the rows that it has drawn. */
  private blankSpace(side: "top" | "bottom"): number {
    const { root } = this.source;
    const lines = withRefs(this.visit, () => this.source.lines());
    const [edge] = (side === "top" ? lines : lines.reverse()).filter(
      (line, at) => at < 3 && line.parts[0]?.textContent.trim(),
    );
    const row = edge?.parts[0];
    if (!row) return 0;
    const own =
      !this.down.isPage &&
      (root.contains(this.down.element) || this.down.element.textContent.length < root.textContent.length + 200);
    const outer = root.parentElement?.childElementCount === 1 ? root.parentElement : root;
    const { origin, room, view } = this.down;
    const box = own ? { top: origin, bottom: origin + room + view } : outer.getBoundingClientRect();
    return Math.abs(box[side] - row.getBoundingClientRect()[side]);
  }

  private async descend(): Promise<void> {
    if (!this.ledger.last) this.ledger.add(0, await this.firstStretch());

    while (!this.stopped && this.count <= this.wish.most && this.ledger.last) {
      if (!(this.wish.explore || this.grew || this.mayHideRows()) || !(await this.step(this.ledger.last))) break;
    }
    if (this.stopped || this.count > this.wish.most) this.doubts.add("limit");
    if (this.ledger.rows.some(isAnnounced)) this.doubts.add("loading");
    // Only a drawn frame tells a feed that its end has come into view.
    if (document.hidden && this.source.cards && this.down.room > 1 && !this.grew) this.doubts.add("unseen");
    this.keep();
  }

  private async firstStretch(): Promise<Sighting[]> {
    const began = performance.now();
    for (;;) {
      const changes = this.changes;
      const stretch = await this.read(this.placedLines());
      const blank = stretch.filter(isBlank).length * 2 > stretch.length;
      const loading = blank || stretch.some(isAnnounced);
      const midway = !this.down.position && !this.down.isPage && this.blankSpace("top") > this.down.view;
      const late = this.stopped || performance.now() - began > DRAW_MS;
      if (late && midway) this.doubts.add("gap");
      if (late && blank && stretch.every(isBlank)) this.doubts.add("loading");
      if (late || !(loading || midway)) return this.noted(stretch);
      while (changes === this.changes && performance.now() - began <= DRAW_MS) await this.tick();
    }
  }

  private noted(stretch: Sighting[]): Sighting[] {
    for (const { cells } of stretch) {
      for (let at = 0; at < cells.length; at++) if (!cells[at]) this.everBlank.add(at);
    }
    return stretch;
  }

  /** Scrolls past the last known row. Gives whether that brought more. */
  private async step(last: Sighting): Promise<boolean> {
    const { down, ledger } = this;
    // A feed hears of its end again only if a frame has been drawn in which that was out of view.
    if (down.room !== this.room) await this.tick();
    this.room = down.room;
    const known = ledger.rows.length;
    const height = last.bottom - last.top;
    let aim = this.leaps
      ? last.top + Math.max(this.lead - (last.index === undefined ? height : 0), 0)
      : Math.min(down.position + down.view / 2, last.top);

    for (let tries = 0; tries < MOST_TRIES && !this.stopped; tries++) {
      down.moveTo(Math.max(aim, down.position + 1));
      const stretch = await this.awaitStretch(last);
      const start = stretch && ledger.place(stretch, !this.leaps);
      if (stretch && start === undefined && this.leaps) return this.startOver();
      if (stretch) {
        if (start === undefined) this.doubts.add("gap");
        ledger.add(start ?? known, this.noted(stretch));
        this.grew ||= ledger.rows.length > known;
        if (ledger.rows.length > known) return true;
      }
      // Some lists draw nothing new until they are scrolled well into their padding, or to their very end.
      const further = this.hasRowsToShow(last) || this.blankSpace("bottom") > (down.isPage ? down.view / 2 : 1);
      if (down.position >= down.room - 1 || !further || (tries > 1 && !this.grew)) break;
      aim = down.position + down.view / 2;
    }
    if (!this.stopped && this.blankSpace("bottom") > Math.max(down.view, 400) * 1.5) this.doubts.add("stuck");
    return false;
  }

  private hasRowsToShow(last: Sighting): boolean {
    return last.bottom > this.down.position + this.down.view;
  }

  /** A list that is scrolled far at once may only guess which rows lie there. Short steps keep it exact. */
  private async startOver(): Promise<boolean> {
    this.leaps = false;
    this.ledger = new Ledger();
    await this.shift(this.down, 0);
    this.ledger.add(0, await this.firstStretch());
    return true;
  }

  /** The rows from the last known one on, once later ones are drawn and whole; or none if no more come. */
  private async awaitStretch(last: Sighting): Promise<Sighting[] | undefined> {
    const began = performance.now();
    const careful = this.trust < CAREFUL_STEPS || this.steps % RECHECK_EVERY === 0;
    let [seen, quiet] = [this.ledger.rows.length > SLICE && !this.grew ? this.changes : -1, 0];
    let stretch: Sighting[] | undefined;
    let first: string | undefined;
    const hides = !this.grew && this.mayHideRows();
    for (let looks = 0; !this.stopped; looks++) {
      await (looks ? this.tick() : nextTask());
      const waited = performance.now() - began;
      quiet = seen === this.changes ? quiet + 1 : 0;
      if (!quiet) {
        seen = this.changes;
        stretch = await this.beyond(last);
      }
      if (!stretch) {
        if (looks > 1 && this.hasRowsToShow(last) && this.down.position < this.down.room - 1) return undefined;
        const expected = this.grew || (this.down.position < this.down.room - 1 && hides);
        if (waited > (expected ? DRAW_MS : FIRST_LOOK_MS) && looks > 3 && !this.awaitsLoad(waited)) return undefined;
        continue;
      }
      const holes = stretch.some(({ cells }) => isPlaceholder(cells) || cells.length < last.cells.length);
      const announced = stretch.some(isAnnounced);
      const blank = stretch.some(isBlank);
      if (announced || blank) {
        if (waited < (this.doubts.has("loading") ? BLANK_MS : LOAD_MS / (announced ? 1 : 3))) continue;
        if (announced || stretch.filter(isBlank).length > 2) this.doubts.add("loading");
      }
      const fresh = stretch.some(({ cells }) => cells.some((text, at) => text === "" && !this.everBlank.has(at)));
      const text = careful ? JSON.stringify(stretch.map(({ cells }) => cells)) : "";
      if (!holes) first ??= text;
      if ((careful || fresh || holes) && quiet < 2 && waited < BLANK_MS) continue;
      if (careful && first !== undefined)
        this.trust = text.startsWith(first.slice(0, -1)) ? this.trust + 1 : -RECHECK_EVERY;
      this.steps++;
      return stretch;
    }
    return undefined;
  }

  private awaitsLoad(waited: number): boolean {
    if (!withRefs(this.visit, () => isLoading(this.source.root))) return false;
    if (waited > LOAD_MS / (this.grew ? 1 : 3)) this.doubts.add("loading");
    return waited <= LOAD_MS / (this.grew ? 1 : 3);
  }

  private async beyond(last: Sighting): Promise<Sighting[] | undefined> {
    const lines = this.placedLines();
    const isNew = (line: { index: number | undefined; top: number }) =>
      line.index !== undefined && last.index !== undefined ? line.index > last.index : line.top > last.top + 2;
    if (!lines.some(isNew)) return undefined;
    const { position, view } = this.down;
    const above = lines.filter((line) => line.top > position - 3 * view)[0];
    if (above) this.lead = Math.max(position - above.bottom, 0);
    const stretch = unbroken(await this.read(this.ledger.unsettled(lines)));
    return stretch.some(isNew) ? stretch : undefined;
  }

  /** Adds this stripe's columns to the rows. */
  private keep(): void {
    const seen = this.ledger.rows.map(({ cells }) => cells);
    if (this.stripes.length === 1 || !this.rows.length) this.rows = seen;
    else {
      if (seen.length !== this.rows.length) this.doubts.add(this.stopped ? "columns" : "changed");
      this.rows.forEach((cells, row) => {
        seen[row]?.forEach((text, at) => {
          cells[at] ||= text;
        });
      });
    }
  }
}

/** Grids keep a focused or pinned row drawn, far from the others, and may draw a stretch out of order. */
function unbroken(stretch: Sighting[]): Sighting[] {
  const end = stretch.findIndex((row, at) => {
    const before = stretch[at - 1];
    return (
      before?.index !== undefined &&
      row.index !== undefined &&
      row.index > before.index + 1 &&
      Math.abs(row.top - before.bottom) > 2
    );
  });
  return end < 0 ? stretch : stretch.slice(0, end);
}
