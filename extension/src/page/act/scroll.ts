import type { Scroll, Scrolled } from "../../protocol.generated";
import { closest } from "../dom/tree";
import { attempt, begin } from "./attempt";
import { placed } from "./mouse";
import { elementAt } from "./reach";
import { watchEffects } from "./settle";

const OF_A_VIEW = 0.85; // what was at the edge, or under a sticky header, stays in sight
const PROBES = [0.5, 0.75, 0.25];
const FAR = 1e7;

function room(element: Element, across: boolean): number {
  return across ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
}

export function nearestScroller(from: Element, across: boolean): Element | null {
  const page = document.scrollingElement ?? document.documentElement;
  const overflow = (at: Element) => getComputedStyle(at)[across ? "overflowX" : "overflowY"];
  // The body's overflow is the viewport's, unless the root has one of its own.
  const own = (at: Element) =>
    at !== document.documentElement && (at !== document.body || overflow(document.documentElement) !== "visible");
  const inner = closest(from, (at) => own(at) && room(at, across) > 1 && /auto|scroll/.test(overflow(at)));
  return inner ?? (room(page, across) > 1 ? page : null);
}

/** That of an open modal dialog, else the page itself, else the largest one on screen. */
function mainScroller(across: boolean): Element | null {
  const hits = PROBES.flatMap((x) => PROBES.flatMap((y) => elementAt({ x: innerWidth * x, y: innerHeight * y }) ?? []));
  const modal = hits.filter((hit) => closest(hit, 'dialog:modal, [aria-modal="true"]'));
  const page = nearestScroller(document.documentElement, across);
  if (page && !modal.length) return page;
  const found = (modal.length ? modal : hits).flatMap((hit) => nearestScroller(hit, across) ?? []);
  const area = (each: Element) => (each === page ? 0 : each.clientWidth * each.clientHeight);
  return found.sort((one, other) => area(other) - area(one))[0] ?? null;
}

export function scroll({ direction }: Scroll, aimed: Element | undefined): Scrolled {
  const across = direction === "left" || direction === "right";
  const sign = /up|left|top/.test(direction) ? -1 : 1;
  const target = aimed ?? elementAt({ x: innerWidth / 2, y: innerHeight / 2 }) ?? document.documentElement;
  begin({ target, ref: attempt?.ref ?? "", accepts: () => false });
  watchEffects(target);
  const scroller = aimed ? nearestScroller(aimed, across) : mainScroller(across);
  const frame = scroller ?? document.documentElement;
  const view = across ? Math.min(frame.clientWidth, innerWidth) : Math.min(frame.clientHeight, innerHeight);
  const by = sign * (/top|bottom/.test(direction) ? FAR : view * OF_A_VIEW);
  // Maps, code editors and some grids move their content themselves, in answer to the wheel.
  if ((!scroller || (aimed && scroller === document.scrollingElement)) && turnWheel(target, across, by)) {
    return { moved: true, percent: null };
  }
  if (!scroller) return { moved: false, percent: null };
  const position = () => (across ? scroller.scrollLeft : scroller.scrollTop);
  const before = position();
  scroller.scrollBy({ [across ? "left" : "top"]: by, behavior: "instant" });
  if (document.hidden)
    (scroller === document.scrollingElement ? document : scroller).dispatchEvent(
      new Event("scroll", { bubbles: scroller === document.scrollingElement }),
    );
  return { moved: position() !== before, percent: Math.round((100 * Math.abs(position())) / room(scroller, across)) };
}

/** Gives whether the page took it. */
function turnWheel(target: Element, across: boolean, by: number): boolean {
  const { left, top, width, height } = target.getBoundingClientRect();
  const point = { x: left + width / 2, y: top + height / 2 };
  const hit = elementAt(point);
  const wheel = new WheelEvent("wheel", { ...placed(point), [across ? "deltaX" : "deltaY"]: by });
  return !(hit && target.contains(hit) ? hit : target).dispatchEvent(wheel);
}
