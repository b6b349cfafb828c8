// What tables and lists of cards have in common, as far as gathering their rows goes.
import type { Column } from "../../protocol.generated";
import type { Setting } from "../dom/setting";
import { pageSetting, parentOf, settingAround } from "./engine";

/** A row's texts by column number. A hole is a cell that was not drawn. */
export type Cells = (string | undefined)[];

export interface Line {
  /** More than one where a grid draws its pinned columns apart. */
  parts: Element[];
  /** Its place among all rows, if the page states it. */
  index?: number | undefined;
}

export interface Layout {
  columns: (Column & { at: number })[];
  named: boolean;
  footer: Cells[];
}

export interface Source {
  readonly root: Element;
  readonly cards: boolean;
  /** The same for this table on another page. */
  readonly shape: string;
  /** The rows of data that are in the page now. */
  lines(): Line[];
  /** Gives a function that reads `count` lines in their order, and nothing for one that is no row of data. */
  reader(count: number): (line: Line, settings: Settings) => Cells | undefined;
  /** Takes note of the header as it is drawn now, and gives the numbers of the columns that are. */
  survey(settings: Settings): number[];
  layout(): Layout;
  /** How many rows of data the page says there are. */
  total(): number | undefined;
}

/** The settings around rows, for one reading. */
export class Settings {
  private readonly known = new Map<Element | null, Setting>();
  private readonly page = pageSetting();

  /** `origin` is the corner of a scroller's content. Grids clip the rows that they draw ahead of it, until it scrolls. */
  constructor(
    readonly privates: string[] = [],
    private readonly origin?: { left: number; top: number },
  ) {}

  around(element: Element): Setting {
    const parent = parentOf(element);
    let setting = this.known.get(parent);
    if (!setting) {
      setting = settingAround(element, this.page);
      const { left, right, top, bottom } = setting.reach;
      if (this.origin && right - left > 1 && bottom - top > 1) {
        const corner = { left: Math.min(left, this.origin.left), top: Math.min(top, this.origin.top) };
        const reach = { ...corner, right: Infinity, bottom: Infinity };
        setting = { ...setting, reach, placed: { ...setting.placed, reach } };
      }
      this.known.set(parent, setting);
    }
    return setting;
  }
}

export function numberIn(element: Element, attribute: string): number | undefined {
  const value = element.getAttribute(attribute);
  return value && /^\d{1,9}$/.test(value) ? Number(value) : undefined;
}
