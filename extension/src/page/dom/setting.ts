// What an element inherits from those around it, as far as that decides what a person can see of it.
import { type Box, boxOf, intersection, NOWHERE, overlaps, viewport } from "./boxes";
import { blendsIn, styleOf } from "./contrast";
import { perReading } from "./memo";
import { regionStartingAt } from "./sensitive";
import { lineage } from "./tree";

interface Clip {
  /** What is on screen. */
  view: Box;
  /** What scrolling can bring on screen. */
  reach: Box;
}

export interface Setting extends Clip {
  element: Element;
  style: CSSStyleDeclaration;
  display: string;
  /** The clip of the element's own box. */
  own: Clip;
  /** The clip of absolutely positioned descendants, which escape the elements that are not positioned. */
  placed: Clip;
  screen: Box;
  opacity: number;
  private: boolean;
  scrolls: boolean;
  /** All that it holds in its flow is known to be in view. */
  inView: boolean;
}

const FAINTEST = 0.05;
const LEAST_TEXT_HEIGHT = 4;
const SCROLLS = /auto|scroll/;
const OPACITY_FILTER = /opacity\(([\d.e-]+)\)/;
const CLIPPED_AWAY = /^(inset\((50%\)|100%)|circle\(0(px|%)?[ )])/;

/** The setting around the root element. `screen` is the part of the viewport that shows. */
export function pageSetting(screen?: Box): Setting {
  return screen ? settingWithin(screen) : wholePage(document);
}

const wholePage = perReading((_: Document) => settingWithin(viewport()));

function settingWithin(screen: Box): Setting {
  const element = document.documentElement;
  const style = styleOf(element);
  const scroller = document.scrollingElement ?? element;
  const clip = { view: screen, reach: extentOf(scroller, viewport(), styleOf(document.body ?? element)) };
  const plain = { display: "block", opacity: 1, private: false, scrolls: false, inView: false };
  return { ...clip, ...plain, element, style, own: clip, placed: clip, screen };
}

/** The setting that the element's parent gives it. */
export function settingAround(element: Element, page: Setting): Setting {
  const known = settingsUnder(page);
  return [...lineage(element)].slice(1).reduceRight((outer, at) => {
    const setting = known.get(at) ?? settingIn(at, outer);
    known.set(at, setting);
    return setting;
  }, page);
}

const settingsUnder = perReading((_: Setting) => new Map<Element, Setting>());

export function settingIn(element: Element, outer: Setting): Setting {
  const style = styleOf(element);
  const { display, position } = style;
  const own = clipOf(element, position, outer);
  const boxless = display === "inline" || display === "contents";
  const overflow = boxless || passesOverflowOn(element) ? "visible" : style.overflow;
  let inner = overflow === "visible" ? own : clipByOverflow(element, style, own);
  if (!boxless && isClippedAway(style, position)) inner = { view: NOWHERE, reach: NOWHERE };
  const holdsPlaced = position !== "static" || (inner !== own && style.transform !== "none");
  return {
    element,
    style,
    display,
    own,
    view: inner.view,
    reach: inner.reach,
    placed: holdsPlaced ? inner : outer.placed,
    screen: outer.screen,
    opacity: (isInTopLayer(element, position) ? 1 : outer.opacity) * opacityOf(element, style),
    private: outer.private || regionStartingAt(element) !== undefined,
    scrolls: inner !== own && SCROLLS.test(overflow),
    inView: outer.inView && own === outer && inner === own,
  };
}

/** What is fading in counts as there. */
function opacityOf(element: Element, style: CSSStyleDeclaration): number {
  const opacity = Number(style.opacity) * Number(OPACITY_FILTER.exec(style.filter)?.[1] ?? 1);
  if (opacity >= FAINTEST) return opacity;
  const fadesIn = ({ effect, playState }: Animation) =>
    playState === "running" &&
    effect instanceof KeyframeEffect &&
    Number(effect.getComputedTiming().endTime) <= 2_000 &&
    Number(effect.getKeyframes().at(-1)?.opacity) > 0.5;
  return element.getAnimations().some(fadesIn) ? 1 : opacity;
}

function isInTopLayer(element: Element, position: string): boolean {
  return (position === "fixed" || position === "absolute") && element.matches(":modal, :popover-open");
}

function clipOf(element: Element, position: string, outer: Setting): Clip {
  if (position !== "fixed" && position !== "absolute") return outer;
  // A transformed ancestor holds on to a fixed element, and is then its offset parent.
  const held = position === "absolute" || (element instanceof HTMLElement && element.offsetParent);
  return held && !isInTopLayer(element, position) ? outer.placed : { view: outer.screen, reach: viewport() };
}

/** The root's overflow is the viewport's, and so is the body's unless the root has its own. */
function passesOverflowOn(element: Element): boolean {
  const tag = element.localName;
  return tag === "html" || (tag === "body" && styleOf(document.documentElement).overflow === "visible");
}

function isClippedAway(style: CSSStyleDeclaration, position: string): boolean {
  if (CLIPPED_AWAY.test(style.clipPath)) return true;
  if (position !== "absolute" && position !== "fixed") return false;
  const [top = 0, right = 2, bottom = 2, left = 0] = style.clip.match(/-?[\d.]+|auto/g)?.map(Number) ?? [];
  return right - left <= 1 || bottom - top <= 1;
}

function clipByOverflow(element: Element, style: CSSStyleDeclaration, outer: Clip): Clip {
  const box = { ...boxOf(element) };
  const { overflowX, overflowY } = style;
  if (overflowX === "visible") Object.assign(box, { left: -Infinity, right: Infinity });
  if (overflowY === "visible") Object.assign(box, { top: -Infinity, bottom: Infinity });
  const reach = intersection(box, outer.reach);
  const [across, down] = [SCROLLS.test(overflowX) || element.scrollLeft, SCROLLS.test(overflowY) || element.scrollTop];
  if ((across || down) && overlaps(box, outer.reach)) {
    const { left, top, right, bottom } = extentOf(element, box, style);
    if (across) Object.assign(reach, { left, right });
    if (down) Object.assign(reach, { top, bottom });
  }
  return { view: intersection(box, outer.view), reach };
}

/** All that a scroller holds. One that starts from the right or the bottom counts its position down from zero. */
export function extentOf(scroller: Element, box: Box, style: CSSStyleDeclaration): Box {
  const { scrollLeft, scrollTop } = scroller;
  const [spareX, spareY] = [scroller.scrollWidth - scroller.clientWidth, scroller.scrollHeight - scroller.clientHeight];
  const flow = spareX || spareY ? `${style.direction} ${style.writingMode} ${style.flexDirection}` : "";
  const before = /rtl|-rl|row-reverse/.test(flow) && scrollLeft <= 0 ? spareX + scrollLeft : scrollLeft;
  const above = flow.includes("column-reverse") && scrollTop <= 0 ? spareY + scrollTop : scrollTop;
  return {
    left: box.left - before,
    top: box.top - above,
    right: box.right + spareX - before,
    bottom: box.bottom + spareY - above,
  };
}

export function isTransparent(setting: Setting): boolean {
  return setting.opacity < FAINTEST;
}

/** Whether a person could read text that is drawn in `box`, once they had scrolled to it. */
export function isLegible(box: Box, setting: Setting): boolean {
  if (isTransparent(setting) || box.bottom - box.top < LEAST_TEXT_HEIGHT) return false;
  return overlaps(box, setting.reach) && !blendsIn(setting.element, box);
}
