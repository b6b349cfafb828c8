// A document's part in a capture: where things are, and scrolling there and back.
import type { Box, FrameBox, Layout, Mark, Measure } from "../protocol.generated";
import { hideCursor } from "./act/cursor";
import { locate } from "./dom/locate";
import { rectsToMask } from "./dom/masks";
import { shownRefs } from "./dom/refs";
import { closest, contains, lineage, queryAll } from "./dom/tree";
import { IN_FIREFOX } from "./firefox";
import { frameElement, frameKey } from "./frames";
import type { PageHandlers, Visit } from "./visit";

const EMBEDDERS = "iframe, frame, object, embed, fencedframe";
const PAINT_MS = 150; // a hidden tab may paint nothing
const TALLEST_BAR = 1 / 3; // of the view

const wayBack = new Map<Element, { left: number; top: number }>();

const boxOf = ({ x, y, width, height }: Box): Box => ({ x, y, width, height });
const pageScroller = (): Element => document.scrollingElement ?? document.documentElement;

function inView({ x, y, width, height }: Box): boolean {
  return width > 0 && height > 0 && x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
}

function measure({ ref, marks, bars }: Measure, visit: Visit): Layout {
  hideCursor();
  const { offsetLeft = 0, offsetTop = 0, scale = 1 } = visualViewport ?? {};
  return {
    view: { x: offsetLeft, y: offsetTop, width: innerWidth / scale, height: innerHeight / scale },
    density: devicePixelRatio * scale,
    scrolled: scrollY,
    page_height: pageScroller().scrollHeight,
    top_bar: bars ? (barAt(1)?.bottom ?? 0) : 0,
    bottom_bar: bars ? innerHeight - (barAt(pageScroller().clientHeight - 2)?.top ?? innerHeight) : 0,
    target: ref ? drawnBox(locate({ ref }, visit)) : null,
    masks: rectsToMask(visit).filter(inView).map(boxOf),
    marks: marks ? shownRefs(visit).flatMap(markOf) : [],
    // The browser shows a PDF through an element of its own making.
    frames: document.contentType === "application/pdf" ? [] : queryAll(EMBEDDERS).flatMap(frameBoxOf),
  };
}

function barAt(y: number): DOMRect | undefined {
  const hit = document.elementFromPoint(innerWidth / 2, y);
  const bar = hit && closest(hit, (element) => /fixed|sticky/.test(getComputedStyle(element).position));
  const box = bar?.getBoundingClientRect();
  return box && box.height < innerHeight * TALLEST_BAR ? box : undefined;
}

/** Less what the scrollers around it cut off. */
function drawnBox(element: Element): Box {
  let { left, top, right, bottom } = element.getBoundingClientRect();
  for (const around of lineage(element)) {
    if (around === document.body || around === document.documentElement) break;
    const { overflowY, position } = getComputedStyle(around);
    if (around !== element && /auto|scroll/.test(overflowY)) {
      const edge = around.getBoundingClientRect();
      [left, top] = [Math.max(left, edge.left), Math.max(top, edge.top)];
      [right, bottom] = [Math.min(right, edge.right), Math.min(bottom, edge.bottom)];
    }
    if (position === "fixed") break;
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

function markOf([ref, element]: [string, Element]): Mark[] {
  const box = drawnBox(element);
  if (!inView(box)) return [];
  // A label on something that is covered would seem to name the cover.
  const { x, y, width, height } = element.getClientRects()[0] ?? box;
  const hit = (element.getRootNode() as Document | ShadowRoot).elementFromPoint(x + width / 2, y + height / 2);
  const covered = hit && !contains(element, hit) && !contains(hit, element) && !hit.closest("label");
  return covered ? [] : [{ ref, box }];
}

function frameBoxOf(element: Element): FrameBox[] {
  const outer = element.getBoundingClientRect();
  const drawn = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  if (!(element instanceof HTMLElement && drawn && inView(outer))) return [];
  const key = frameKey(element as HTMLIFrameElement);
  if (closest(element, isTurned) || isMisdrawn(element)) return [{ key, box: boxOf(outer), upright: false }];
  const style = getComputedStyle(element);
  const edge = (side: string) =>
    Number.parseFloat(style.getPropertyValue(`border-${side}-width`)) +
    Number.parseFloat(style.getPropertyValue(`padding-${side}`));
  const [across, down] = [outer.width / (element.offsetWidth || 1), outer.height / (element.offsetHeight || 1)];
  const box = {
    x: outer.x + edge("left") * across,
    y: outer.y + edge("top") * down,
    width: outer.width - (edge("left") + edge("right")) * across,
    height: outer.height - (edge("top") + edge("bottom")) * down,
  };
  return [{ key, box, upright: true }];
}

/** Firefox's capture does not draw a zoomed frame's content where that frame says it is. */
function isMisdrawn(frame: HTMLElement): boolean {
  const foreign = !(frame as HTMLIFrameElement).contentDocument;
  return IN_FIREFOX && (frame.currentCSSZoom !== 1 || (foreign && devicePixelRatio !== 1));
}

function isTurned(element: Element): boolean {
  const { transform, rotate, scale, offsetPath } = getComputedStyle(element);
  const { is2D, a, b, c, d } = new DOMMatrix(transform);
  return !is2D || a < 0 || d < 0 || b !== 0 || c !== 0 || rotate !== "none" || /-/.test(scale) || offsetPath !== "none";
}

function painted(): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, PAINT_MS);
    requestAnimationFrame(() => requestAnimationFrame(resolve));
  });
}

export const measureHandlers = {
  "page.measure": measure,

  "page.aim": async ({ ref, frame, top }, visit) => {
    const element = ref ? locate({ ref }, visit) : frame ? frameElement(frame) : undefined;
    for (const scroller of [...(element ? lineage(element) : []), pageScroller()]) {
      if (!wayBack.has(scroller)) wayBack.set(scroller, { left: scroller.scrollLeft, top: scroller.scrollTop });
    }
    if (element) {
      const [whole, drawn] = [element.getBoundingClientRect(), drawnBox(element)];
      const clear = whole.top >= 0 && whole.bottom <= innerHeight && drawn.height >= whole.height - 1;
      // The middle of the view is the place least likely to be under a bar.
      element.scrollIntoView({ block: clear ? "nearest" : "center", inline: "nearest", behavior: "instant" });
    } else if (typeof top === "number") {
      scrollTo({ top, behavior: "instant" });
    }
    await painted();
    return {};
  },

  "page.scroll_back": () => {
    for (const [scroller, place] of wayBack) scroller.scrollTo({ ...place, behavior: "instant" });
    wayBack.clear();
    return {};
  },
} satisfies PageHandlers;
