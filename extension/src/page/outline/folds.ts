// What a look at the screen leaves unread, and the ways of leaving it unread without losing anything that shows.
import { type Box, boxOf, hasArea, overlaps } from "../dom/boxes";
import { styleOf } from "../dom/contrast";
import type { Setting } from "../dom/setting";
import { lineage, shadowRootOf } from "../dom/tree";

/** Siblings that are off screen, from `first` to `last`. */
export interface Fold {
  first: Node;
  last: Node;
  around: Setting;
}

export const LONG_LIST = 100;
const SAMPLES = 12;
const MEASURED = 120;
const SEARCHED = 2_500;
const EACH_END = 40;

/** Whether nothing of the element can show in `view`, short of descendants that are placed elsewhere. */
export function isOffScreen(element: Element, view: Box): boolean {
  const box = boxOf(element);
  if (overlaps(box, view) || !hasArea(box)) return false;
  if (box.top >= view.bottom - 1) return true;
  // Content may spill out of its box, downwards and sideways.
  const bottom = Math.max(box.bottom, box.top + element.scrollHeight);
  return !overlaps({ ...box, bottom, right: Math.max(box.right, box.left + element.scrollWidth) }, view);
}

/** The children just before and after those in view, if the list runs down the page. Found by bisection. */
export function stretchInView(parent: ParentNode, view: Box): [Element | null, Element | null] | undefined {
  const { children } = parent;
  const count = children.length;
  const drawnFrom = (index: number) => {
    let child = children[index] ?? null;
    while (child && !isInFlow(child)) child = child.nextElementSibling;
    return child && boxOf(child);
  };
  const samples = Array.from({ length: SAMPLES }, (_, at) => Math.floor((at * (count - 1)) / (SAMPLES - 1)));
  const tops = samples.flatMap((index) => drawnFrom(index)?.top ?? []);
  if (tops.length < SAMPLES / 2 || tops.some((top, at) => top < (tops[at - 1] ?? top))) return undefined;
  const firstWhere = (holds: (box: Box) => boolean) => {
    let [low, high] = [0, count];
    while (low < high) {
      const middle = (low + high) >> 1;
      const box = drawnFrom(middle);
      if (!box || holds(box)) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  // The margin is for neighbours of unequal height in one row of a grid.
  const [from, to] = [firstWhere((box) => box.bottom > view.top), firstWhere((box) => box.top >= view.bottom)];
  return [children[from - SAMPLES] ?? null, children[Math.max(from, to) + SAMPLES] ?? null];
}

function isInFlow(element: Element): boolean {
  return element.checkVisibility() && /static|relative/.test(styleOf(element).position);
}

/**
 * Elements that are on screen although they live in a fold, such as a fixed button in the footer. The folds are
 * searched from the top down; where they are too large for that, the browser is asked what lies at a few points.
 */
export function straysIn(folds: Fold[], screen: Box): Element[] {
  const strays: Element[] = [];
  const queue: Element[] = [];
  let complete = true;
  const enqueue = (first: Element | null, last: Node | null) => {
    let [at, taken] = [first, 0];
    for (; at && taken < EACH_END * 10; at = at === last ? null : at.nextElementSibling, taken++) queue.push(at);
    if (!at) return;
    complete = false;
    queue.length -= taken - EACH_END;
    let end = (last ?? at.parentNode?.lastChild) as ChildNode | null;
    for (taken = 0; end && end !== at && taken < EACH_END; end = end.previousSibling) {
      if (end instanceof Element) taken += Math.sign(queue.push(end));
    }
  };
  for (const { first, last } of folds) {
    if (first instanceof Element) enqueue(first, last);
    else if (first !== last) enqueue((first as Text).nextElementSibling, last);
  }
  for (const [index, element] of queue.entries()) {
    // What is fixed or not drawn has no offset parent, which is far quicker to ask than its style or box.
    const loose = (element as HTMLElement).offsetParent === null;
    if (element instanceof SVGElement || (loose && styleOf(element).display === "none")) continue;
    const placed = loose || (index < MEASURED && styleOf(element).position === "absolute");
    if (placed && overlaps(boxOf(element), screen)) strays.push(element);
    else if (queue.length > SEARCHED) complete &&= !element.firstElementChild;
    else enqueue(((element.localName.includes("-") && shadowRootOf(element)) || element).firstElementChild, null);
  }
  return complete ? strays : [...strays, ...fixedAtPoints(screen)];
}

function fixedAtPoints({ left, top, right, bottom }: Box): Element[] {
  const [middleX, inset] = [(left + right) / 2, 44];
  const points = [left + inset, middleX, right - inset].flatMap((x) =>
    [top + inset, bottom - inset].map((y) => [x, y]),
  );
  return [...points, [middleX, (top + bottom) / 2]].flatMap(([x = 0, y = 0]) => {
    const hit = document.elementFromPoint(x, y);
    return (hit && [...lineage(hit)].findLast((at) => styleOf(at).position === "fixed")) ?? [];
  });
}
