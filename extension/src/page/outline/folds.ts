// What a look at the screen leaves unread, and the ways of leaving it unread without losing anything that shows.
import { type Box, boxOf, hasArea, isWithin, overlaps } from "../dom/boxes";
import { styleOf } from "../dom/contrast";
import type { Setting } from "../dom/setting";
import { standingNotes } from "../dom/standing";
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
const MOST_SIBLINGS = 400;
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

export function isAllInView(element: Element, view: Box): boolean {
  const box = boxOf(element);
  if (!hasArea(box) || !isWithin(box, view)) return false;
  return box.top + element.scrollHeight <= view.bottom + 1 && box.left + element.scrollWidth <= view.right + 1;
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

/** The headings of a long list that stick in view while their own places have scrolled away. */
export function stuckBefore(member: Element, view: Box): Element[] {
  const likeness = (at: Element) => `${at.localName} ${at.getAttribute("class")} ${at.hasAttribute("style")}`;
  const siblings = new Set([member.parentNode?.firstElementChild ?? member]);
  const sticks = new Map<string, boolean>();
  let at: Element | null = member;
  for (; at && siblings.size < SEARCHED; at = at.previousElementSibling) siblings.add(at);
  const stuck = [...siblings].filter((sibling) => {
    const kind = likeness(sibling);
    if (!sticks.has(kind)) sticks.set(kind, styleOf(sibling).position === "sticky");
    return sticks.get(kind) && overlaps(boxOf(sibling), view);
  });
  // Of several that stick in one place, the last covers the others.
  const inOrder = stuck.sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  return [...new Map(inOrder.map((each) => [boxOf(each).top, each])).values()];
}

function isInFlow(element: Element): boolean {
  return element.checkVisibility() && /static|relative/.test(styleOf(element).position);
}

/** What a search of a subtree found that may be drawn somewhere else. */
interface Search {
  loose: Element[];
  complete: boolean;
  width: number;
}

/**
 * Elements that are on screen although they live in a fold, such as a fixed button in the footer. The folds are
 * searched from the top down; where they are too large for that, the browser is asked what lies at a few points.
 */
export function straysIn(folds: Fold[], screen: Box): Element[] {
  const notes = standingNotes<Search>();
  const roots = folds.map(({ first, last }) => siblingsToSearch(first, last));
  const elements = roots.flatMap(({ elements }) => elements);
  const width = innerWidth;
  const searches = elements.map((root) => (notes.get(root)?.width === width ? notes.get(root) : undefined));
  const queue = elements.flatMap((root, at): [Element, Search][] => {
    if (searches[at]) return [];
    const search = { loose: [], complete: true, width };
    searches[at] = search;
    if (root.firstElementChild && root.getRootNode() === document) notes.set(root, search);
    return [[root, search]];
  });
  searchDown(queue);
  const loose = searches.flatMap((search) => search?.loose ?? []);
  const strays = loose.filter((element) => element.checkVisibility() && overlaps(boxOf(element), screen));
  const complete = [...roots, ...searches].every((each) => each?.complete);
  return complete ? strays : [...strays, ...fixedAtPoints(screen)];
}

function searchDown(queue: [Element, Search][]): void {
  for (const [index, [element, search]] of queue.entries()) {
    // What is fixed or not drawn has no offset parent, which is far quicker to ask than its style or box.
    const parent = (element as HTMLElement).offsetParent;
    if (parent === undefined) continue;
    if (!parent || (index < MEASURED && styleOf(element).position === "absolute")) search.loose.push(element);
    if (!parent && styleOf(element).display === "none") continue;
    const inside = (element.localName.includes("-") && shadowRootOf(element)) || element;
    const first = inside.firstElementChild;
    if (!first) continue;
    const children = queue.length < SEARCHED ? siblingsToSearch(first, null) : { elements: [], complete: false };
    search.complete &&= children.complete;
    for (const child of children.elements) queue.push([child, search]);
  }
}

/** Of a very long run of siblings, those at its two ends. */
function siblingsToSearch(first: Node, last: Node | null): { elements: Element[]; complete: boolean } {
  if (first === last) return { elements: first instanceof Element ? [first] : [], complete: true };
  const elements: Element[] = [];
  let at = first as Element | null;
  for (; at && elements.length < MOST_SIBLINGS; at = at === last ? null : at.nextElementSibling) elements.push(at);
  if (!at) return { elements, complete: true };
  elements.length = EACH_END;
  let end = (last ?? at.parentNode?.lastChild) as ChildNode | null;
  for (; end && elements.length < 2 * EACH_END; end = end.previousSibling) {
    if (end instanceof Element) elements.push(end);
  }
  return { elements, complete: false };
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
