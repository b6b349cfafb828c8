// Finds a point where the pointer reaches an element, scrolling if need be, or says why there is none.
import type { Point } from "../../protocol.generated";
import type { Failure } from "../../rpc";
import { labelsOf } from "../dom/labels";
import { describe } from "../dom/names";
import { FIELD_ROLES, roleOf, TOGGLE_ROLES } from "../dom/roles";
import { isOmitted } from "../dom/sensitive";
import { closest, contains, lineage, parentOf, shadowRootOf } from "../dom/tree";
import { isVisible } from "../dom/visible";
import { controlAt, isControl, isProxy, kindOf, within } from "./controls";
import { refusal } from "./refusal";

export interface Reach {
  point: Point;
  hit: Element;
}

const SPOTS = [0.5, 0.15, 0.85, 0.03, 0.97];
const MOST_BOXES = 6;
const WIDGET_DEPTH = 4;
const WIDGET_MARGIN = 48;
const MODAL = 'dialog:modal, [aria-modal="true"]';

export function elementAt({ x, y }: Point): Element | null {
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const inner = shadowRootOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || inner.getRootNode() !== shadowRootOf(hit)) break;
    hit = inner;
  }
  return (hit && slotAt(hit, x, y)) ?? hit;
}

/** Slotted text is reported as its host, although real events start at its slot, inside the host's own control. */
function slotAt(host: Element, x: number, y: number): Element | null {
  if (!shadowRootOf(host)) return null;
  const range = new Range();
  const text = [...host.childNodes].find((child) => {
    if (!(child instanceof Text)) return false;
    range.selectNodeContents(child);
    return [...range.getClientRects()].some(
      (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
    );
  });
  const inner = shadowRootOf(host)
    ?.elementsFromPoint(x, y)
    .find((each) => each.getRootNode() === shadowRootOf(host));
  return text ? parentOf(text) : (inner ?? null);
}

/** Whether a click on `hit` is, for a person, a click on `target`. */
export function belongsTo(target: Element, hit: Element): boolean {
  if (contains(target, hit) || controlAt(hit) === target) return true;
  if (!isControl(target)) {
    const control = controlAt(target);
    if (control) return contains(control, hit);
    if (kindOf(target) !== "editor") return contains(hit, target) && getComputedStyle(target).pointerEvents === "none";
  }
  const role = roleOf(target);
  if (!FIELD_ROLES.has(role) && !TOGGLE_ROLES.has(role)) return false;
  // Fields are often drawn by their neighbours: a placeholder, a floating label, a styled box.
  const widget = widgetAround(target);
  const other = controlAt(hit);
  return contains(widget, hit) && (!other || contains(other, target));
}

/** The outermost wrapper that is hardly taller than the field, and holds no other field. */
export function widgetAround(field: Element): Element {
  const own = field.getBoundingClientRect();
  let widget = field;
  for (const at of [...lineage(field)].slice(1, 1 + WIDGET_DEPTH)) {
    if (at === document.body || at.querySelectorAll("input:not([type=hidden], [aria-hidden]), textarea").length > 1)
      break;
    const { height } = at.getBoundingClientRect();
    if (height > own.height + WIDGET_MARGIN) return isProxy(field) ? at : widget;
    widget = at;
  }
  return widget;
}

/** What is drawn for the element: itself, or else its labels or its wrapper. */
function facesOf(target: Element): Element[] {
  const field = FIELD_ROLES.has(roleOf(target)) || TOGGLE_ROLES.has(roleOf(target));
  const labels = field ? labelsOf(target).filter((label) => label instanceof HTMLLabelElement) : [];
  const wrapper = field && isVisible(target) ? [widgetAround(target)] : [];
  const { width, height } = target.getBoundingClientRect();
  const parts = width && height ? [] : within(target).slice(1, 20);
  return [target, ...parts, ...labels, ...wrapper].filter(isVisible);
}

function boxesOf(face: Element): DOMRect[] {
  const range = new Range();
  range.selectNodeContents(face);
  const boxes = getComputedStyle(face).display === "contents" ? range.getClientRects() : face.getClientRects();
  return [...boxes].filter((box) => box.width >= 1 && box.height >= 1).slice(0, MOST_BOXES);
}

function* pointsOn(face: Element): Generator<Point> {
  for (const box of boxesOf(face)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const down of SPOTS) for (const across of SPOTS) yield { x: left + width * across, y: top + height * down };
  }
}

/** A point on a control inside the target, such as a link in a label, is taken only if there is no other. */
function search(target: Element, faces: Element[]): Reach | undefined {
  let nested: Reach | undefined;
  for (const face of faces) {
    for (const point of pointsOn(face)) {
      const hit = elementAt(point);
      if (!hit || !belongsTo(target, hit)) continue;
      const control = controlAt(hit);
      if (!control || contains(control, target) || !contains(target, control)) return { point, hit };
      nested ??= { point, hit };
    }
  }
  return nested;
}

export function bringIntoView(target: Element, block: ScrollLogicalPosition = "center"): void {
  const face = facesOf(target).find((each) => boxesOf(each).length) ?? target;
  face.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
}

export function checkShown(target: Element): void {
  if (facesOf(target).some((face) => boxesOf(face).length)) return;
  throw refusal("hidden", "It is not shown. Open or hover over what holds it first.");
}

export function reach(target: Element): Reach {
  checkShown(target);
  const faces = facesOf(target);
  let found = search(target, faces);
  // A sticky header or footer may cover any one of these places.
  for (const block of ["center", "end", "start"] as const) {
    if (found) break;
    bringIntoView(target, block);
    found = search(target, faces);
  }
  if (found) return found;
  bringIntoView(target);
  throw obstacle(target, faces.flatMap((face) => [...pointsOn(face)].slice(0, 1))[0]);
}

export function obstacle(target: Element, point: Point | undefined): Failure {
  const hit = point && elementAt(point);
  const outOfView = refusal("out_of_view", "No scrolling brings it into view. Open or move what holds it first.");
  if (!hit) return outOfView;
  const modal = closest(hit, MODAL) ?? [...document.querySelectorAll(MODAL)].findLast(isVisible);
  if (modal && !contains(modal, target)) {
    return refusal("covered", "It is behind a modal dialog. Answer or close that first.", describe(modal));
  }
  if (closest(target, "[inert]")) return refusal("inert", "The page has made it inert. Finish what is open first.");
  if (contains(hit, target) && getComputedStyle(target).pointerEvents === "none") {
    return refusal("disabled", "It takes no clicks now. Do first what the page asks for.");
  }
  if (contains(hit, target) && isClipped(target, point)) return outOfView;
  const where = window === window.top ? "the page" : "the frame";
  const advice = `Something else in ${where} would be hit. Close it or wait for it to go, then try again.`;
  const cover = controlAt(hit) ?? hit;
  return refusal("covered", advice, isOmitted(cover) ? "" : `${describe(cover)} in ${where} at ${location.origin}`);
}

function isClipped(target: Element, { x, y }: Point): boolean {
  return [...lineage(parentOf(target) ?? target)].some((at) => {
    const { left, right, top, bottom } = at.getBoundingClientRect();
    return getComputedStyle(at).overflow !== "visible" && (x < left || x > right || y < top || y > bottom);
  });
}

/** Converts between a frame's own coordinates and its parent's. */
export function frameSpace(frame: HTMLElement): { outward(point: Point): Point; inward(point: Point): Point } {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const [across, down] = [box.width / frame.offsetWidth || 1, box.height / frame.offsetHeight || 1];
  const left = box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * across;
  const top = box.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * down;
  return {
    outward: ({ x, y }) => ({ x: left + x * across, y: top + y * down }),
    inward: ({ x, y }) => ({ x: (x - left) / across, y: (y - top) / down }),
  };
}
