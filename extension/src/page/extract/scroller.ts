// Scrolls an element, or the page, along one axis.
import { closest } from "./engine";

const roomIn = (element: Element, across: boolean) =>
  across ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;

function scrolls(element: Element, across: boolean): boolean {
  if (element === document.documentElement || roomIn(element, across) <= 1) return false;
  const overflow = (at: Element) => getComputedStyle(at)[across ? "overflowX" : "overflowY"];
  if (element === document.body && overflow(document.documentElement) === "visible") return false;
  return /auto|scroll/.test(overflow(element));
}

export class Scroller {
  readonly home: number;
  /** Right-to-left content counts down from zero. */
  private readonly sign: number;

  private constructor(
    readonly element: Element,
    private readonly across: boolean,
  ) {
    this.sign = across && getComputedStyle(element).direction === "rtl" ? -1 : 1;
    this.home = this.position;
  }

  /** The one around a row. Some grids keep theirs beside the rows, and move those to match. */
  static of(row: Element, root: Element, across: boolean): Scroller {
    const around = closest(row, (at) => scrolls(at, across));
    const beside = () =>
      [...root.querySelectorAll("div:not([role=row] *, tr *)")].find((each) => scrolls(each, across));
    const apart = root.hasAttribute("aria-rowcount") && !(around && root.contains(around)) ? beside() : undefined;
    return new Scroller(apart ?? around ?? document.scrollingElement ?? document.documentElement, across);
  }

  get isPage(): boolean {
    return this.element === (document.scrollingElement ?? document.documentElement);
  }

  get position(): number {
    return this.sign * (this.across ? this.element.scrollLeft : this.element.scrollTop);
  }

  get room(): number {
    return roomIn(this.element, this.across);
  }

  get view(): number {
    return this.across ? this.element.clientWidth : this.element.clientHeight;
  }

  /** Where its content begins, in the viewport. */
  get origin(): number {
    const { left, top } = this.isPage ? { left: 0, top: 0 } : this.element.getBoundingClientRect();
    return this.across ? left - (this.sign < 0 ? this.room : this.position) : top - this.position;
  }

  /** Gives whether it moved. */
  moveTo(position: number): boolean {
    const before = this.position;
    this.element.scrollTo({ [this.across ? "left" : "top"]: this.sign * position, behavior: "instant" });
    if (this.position === before) return false;
    // The browser's own event waits for the next frame, which a hidden tab never draws.
    (this.isPage ? document : this.element).dispatchEvent(new Event("scroll", { bubbles: this.isPage }));
    return true;
  }

  restore(): void {
    this.moveTo(this.home);
  }
}
